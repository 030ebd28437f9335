// @ts-check
/** @import {Effect, Tree} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */
/** @import {Content} from "../lib/dom.js" */

import * as api from "../lib/api.js";
import { causeOf, flatten, join, reference } from "../lib/chain.js";
import { h } from "../lib/dom.js";
import { duration, instant, plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { redraw } from "../lib/screen.js";
import { card, facts, heading, refLink, when } from "../parts/basics.js";
import { decisionItem } from "../parts/decision.js";
import { tell } from "../parts/feedback.js";
import { field, refFields, search } from "../parts/form.js";
import { parkedNotice } from "../parts/parking.js";
import { empty, loaded, notice } from "../parts/states.js";

/**
 * A search reads the logs, so it is repeated unasked only while a resume is under way.
 * @param {Tree[]} parts
 */
const isResuming = (parts = []) =>
  flatten(parts.at(-1)?.roots ?? []).some((effect) => effect.parked.some((parked) => parked.resuming));

/** @type {View} */
export function request({ query, signal, service }) {
  const top = heading("Requests", "All that one request caused here. Its correlation id finds the rest in other services.");
  if (!query.correlationId && !(query.aggregate && query.id)) {
    return () => [
      top,
      card(
        "By request id",
        "as its sender gave it",
        search("request", "Find", refFields(service, query, { required: true }), field("Request id", "requestId", query, { required: true })),
      ),
      card(
        "By correlation id",
        "also for a chain that began in another service",
        search(
          "request",
          "Find",
          field("Correlation id", "correlationId", query, { required: true }),
          field("Since", "since", query, { placeholder: "Optional, such as 2026-01-31 22:00 or 3 h ago" }),
        ),
      ),
    ];
  }

  const cause = causeOf(query);
  /** @type {Tree[]} The parts of the search that the next load keeps, and goes on from. */
  let kept = [];
  const tree = new Resource(
    async (signal) => [...kept, await api.caused({ ...cause, after: kept.at(-1)?.next }, signal)],
    signal,
    isResuming,
  );
  const searchFrom = (/** @type {Tree[]} */ parts) => {
    kept = parts;
    const done = tree.refresh();
    redraw();
    return done;
  };
  const refresh = () => searchFrom([]);

  /** @type {(effects: Effect[], began?: string) => Content} */
  const branch = (effects, began) =>
    effects.length > 0 &&
    h(
      "ol.decisions.tree",
      {},
      effects.map((effect) =>
        decisionItem(effect, {
          subject: refLink(effect.ref),
          aside: began ? `+${duration(Math.max(0, Date.parse(effect.time) - Date.parse(began)))}` : when(effect.time),
          notices: effect.parked.map((parked) => parkedNotice(parked, refresh)),
          caused: branch(effect.caused, began ?? effect.time),
        }),
      ),
    );

  /** @param {Tree[]} parts */
  function found(parts) {
    const roots = join(parts, !cause.correlationId);
    const { cutShort } = parts[parts.length - 1];
    const further = h("button.primary", { onclick: () => tree.loading || searchFrom(parts) }, tree.loading ? "Searching…" : "Search further");
    return [
      cutShort && notice("info", [h("strong", {}, "There may be more"), h("p", {}, `The search was cut short: ${cutShort}.`)], further),
      card(
        plural(flatten(roots).length, "command"),
        h("button", { onclick: refresh }, tree.loading ? "Searching…" : "Search again"),
        branch(roots) ||
          empty("tree", cutShort ? "Nothing was found so far" : "Nothing was found", "No command of this chain was decided here in that time."),
        footer(parts),
      ),
    ];
  }

  return () => [top, loaded(tree, found)];
}

/** @param {Tree[]} parts */
function footer(parts) {
  const dated = parts.find((part) => part.since) ?? parts[0];
  const value = reference(dated);
  const copy = () =>
    navigator.clipboard.writeText(value).then(
      () => tell("good", "Copied. Paste it as the correlation id in the other service's console."),
      () => tell("bad", "The browser did not allow that. Click the value and copy it yourself."),
    );
  return h(
    "footer",
    {},
    facts({
      "Correlation id": h("a", { href: link("request", { correlationId: dated.correlationId, since: dated.since }) }, dated.correlationId),
      "Searched from": instant(new Date(Math.min(...parts.map((part) => Date.parse(part.from))))),
      Until: instant(new Date(Math.max(...parts.map((part) => Date.parse(part.until))))),
      // A page that is not served securely has no clipboard.
      "To follow it in another service": [h("code.reference", {}, value), " ", isSecureContext && h("button", { onclick: copy }, "Copy")],
    }),
  );
}
