// @ts-check
// What is shown in place of data, or above it, while it loads, when there is none and when it has failed.
/** @import {Content} from "../lib/dom.js" */
/** @import {Resource} from "../lib/resource.js" */
/** @import {Tone} from "./basics.js" */
/** @import {Icon} from "./icon.js" */

import { h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon } from "./icon.js";

/**
 * @param {Icon} symbol
 * @param {string} title
 * @param {Content[]} explanation
 */
export function empty(symbol, title, ...explanation) {
  return h(
    "div.empty",
    { key: title, class: symbol },
    icon(symbol),
    h("h3", {}, title),
    explanation.map((line) => h("p", {}, line)),
  );
}

/**
 * @param {Tone} tone
 * @param {Content} text
 * @param {Content} [actions]
 */
export function notice(tone, text, actions) {
  return h(
    "div.notice",
    { key: tone, class: tone, role: tone === "bad" && "alert" },
    icon(tone === "warn" ? "pause" : tone === "bad" ? "alert" : "clock"),
    h("div.text", {}, text),
    actions && h("div.actions", {}, actions),
  );
}

/**
 * Greys out all that follows it in its parent.
 * @param {Date} time
 * @param {string} [why]
 */
export const outOfDate = (time, why) =>
  h("p.stale", { key: "stale" }, h("strong", {}, `Out of date: as of ${clock(time)}`), why && ` (${why.replace(/\.$/, "")})`);

/**
 * Draws a resource's value, which after a failure is the last one known.
 * @template T
 * @param {Resource<T>} resource
 * @param {(value: T) => Content} draw
 * @returns {Content}
 */
export function loaded(resource, draw) {
  const { value, failure } = resource;
  if (value !== undefined) return [failure && outOfDate(resource.time, failure.message), draw(value)];
  if (!failure) return h("div.skeleton", { key: "loading", role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
  const retry = h("button", { onclick: () => resource.refresh() }, "Try again");
  return failure.status === 404
    ? empty("box", "Not found", failure.message)
    : empty("alert", "This could not be loaded", failure.message, retry);
}
