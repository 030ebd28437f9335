// @ts-check
// The pieces that all views are made of.
/** @import {Ref} from "../../types/api.js" */
/** @import {Query} from "../../types/view.js" */
/** @import {Content} from "../lib/dom.js" */

import { h } from "../lib/dom.js";
import { instant, relative } from "../lib/format.js";
import { tokens } from "../lib/json.js";
import { link, refQuery } from "../lib/route.js";

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/**
 * @param {string} title
 * @param {string} about
 */
export const heading = (title, about) => h("header.heading", {}, h("h1", {}, title), h("p", {}, about));

/**
 * @param {string} title
 * @param {Content} aside
 * @param {Content[]} content
 */
export function card(title, aside, ...content) {
  return h("section.card", { key: title }, h("header", {}, h("h2", {}, title), h("div.aside", {}, aside)), content);
}

/**
 * @param {Tone} tone
 * @param {Content} text
 */
export const badge = (tone, text) => h("span.badge", { class: tone }, text);

/**
 * A table whose rows stack on a narrow screen, where each cell shows its column's title.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} key
 * @param {{title: string, head?: Content, class?: string, cell: (item: T) => Content}[]} columns
 */
export function table(items, key, columns) {
  const row = (/** @type {T} */ item) =>
    h(
      "tr",
      { key: key(item) },
      columns.map((c) => h("td", { class: c.class, "data-title": c.title }, h("div", {}, c.cell(item)))),
    );
  return h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        columns.map((c) => h("th", { class: c.class, scope: "col" }, c.head ?? c.title)),
      ),
    ),
    h("tbody", {}, items.map(row)),
  );
}

/**
 * Leaves out the facts that have no value.
 * @param {Record<string, Content>} values
 */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    {},
    known.map(([name, value]) => h("div", { key: name }, h("dt", {}, name), h("dd", {}, value))),
  );
}

/** @param {string} time */
export function when(time) {
  return h("time", { datetime: time, title: instant(new Date(time)) }, relative(new Date(time)));
}

/** @param {Ref} ref */
export function refLink(ref) {
  const query = refQuery(ref);
  return h(
    "span.ref",
    {},
    h("a", { href: link("aggregate", query) }, ref.id),
    " ",
    h("span.muted", {}, query.aggregate, query.tenant && ` in ${query.tenant}`),
  );
}

/**
 * Leads to an aggregate's timeline, opened at one commit.
 * @param {Ref} ref
 * @param {number} version
 */
export const versionLink = (ref, version) =>
  h("a.version", { href: link("aggregate", { ...refQuery(ref), version: String(version) }) }, `version ${version}`);

/** @param {unknown} value */
export function json(value) {
  return h(
    "pre.json",
    {},
    tokens(value).map(({ kind, text }) => (kind ? h("span", { class: kind }, text) : text)),
  );
}

/**
 * @param {string} view
 * @param {Query} query
 * @param {string | undefined} next
 */
export function pager(view, query, next) {
  return (
    (query.after || next) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      query.after && h("a.button", { href: link(view, { ...query, after: undefined }) }, "First page"),
      next && h("a.button", { href: link(view, { ...query, after: next }) }, "Next page"),
    )
  );
}
