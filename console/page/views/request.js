// @ts-check
/** @import {Effect, Tree} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */
/** @import {Content} from "../lib/dom.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, instant, plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { redraw } from "../lib/screen.js";
import { card, facts, heading, refLink, when } from "../parts/basics.js";
import { decisionItem } from "../parts/decision.js";
import { field, refFields, search } from "../parts/form.js";
import { parkedNotice } from "../parts/parking.js";
import { empty, loaded, notice } from "../parts/states.js";

/** @type {(effects: Effect[]) => Effect[]} */
const flatten = (effects) => effects.flatMap((effect) => [effect, ...flatten(effect.caused)]);

/**
 * A search reads the logs, so it is repeated unasked only while a resume is under way.
 * @param {Tree | undefined} tree
 */
const isResuming = (tree) => flatten(tree?.roots ?? []).some((effect) => effect.parked.some((parked) => parked.resuming));

/** @type {View} */
export function request({ query, signal, service }) {
  const top = heading("Requests", "All that one request caused here. Its correlation id finds the rest in other services.");
  if (!query.correlationId && !(query.aggregate && query.id)) {
    return () => [
      top,
      card(
        "By request id",
        "as its sender gave it",
        search("request", "Find", refFields(service, query), field("Request id", "requestId", query, { required: true })),
      ),
      card(
        "By correlation id",
        "also for a chain that began in another service",
        search(
          "request",
          "Find",
          field("Correlation id", "correlationId", query, { required: true }),
          field("Since", "since", query, { placeholder: "An hour ago, or a time like 2026-01-31T22:00:00Z" }),
        ),
      ),
    ];
  }

  const tree = new Resource(() => api.caused(query), signal, isResuming);
  const refresh = () => {
    void tree.refresh();
    redraw();
  };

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

  return () => [
    top,
    loaded(tree, ({ roots, correlationId, from, until, cutShort }) => [
      cutShort && notice("info", [h("strong", {}, "There may be more"), h("p", {}, cutShort)]),
      card(
        plural(flatten(roots).length, "command"),
        h("button", { onclick: refresh }, tree.loading ? "Searching…" : "Search again"),
        branch(roots) || empty("tree", "Nothing was found", "No command of this chain was decided here in that time."),
        h(
          "footer",
          {},
          facts({
            "Correlation id": h("a", { href: link("request", { correlationId, since: from }) }, correlationId),
            "Searched from": instant(new Date(from)),
            Until: instant(new Date(until)),
          }),
        ),
      ),
    ]),
  ];
}
