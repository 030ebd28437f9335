// @ts-check
// The aggregates of a kind, for an operator who knows no id.
/** @import {Changed} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Resource } from "../lib/resource.js";
import { kindName } from "../lib/route.js";
import { card, heading, pager, refLink, table, versionLink, when } from "../parts/basics.js";
import { refFields, search } from "../parts/form.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function aggregates({ query, signal, service }) {
  const top = heading("Aggregates", "Look one up by its id, or leave that empty to list those of a kind.");
  const kind = query.aggregate ?? service.aggregates.map(kindName).at(0);
  if (!kind) return () => [top, h("section.card", {}, empty("box", "No aggregates", "This service declares none."))];

  // The list reads the logs, so it is refreshed on demand.
  const page = new Resource(
    (signal) => api.aggregates({ ...query, aggregate: kind }, signal),
    signal,
    () => false,
  );
  const nothing = (/** @type {string | undefined} */ next) =>
    next
      ? empty("box", "None in this part of the logs", "The next page goes further back.")
      : empty("box", query.after ? "There are no more" : `There is no ${kind}`);

  return () => [
    top,
    search("aggregate", "Look up", refFields(service, query, { placeholder: "Any" })),
    card(
      "The most recently changed first",
      h("button", { onclick: () => page.refresh() }, "Refresh"),
      loaded(page, ({ items, next }) => (items.length ? list(items) : nothing(next))),
    ),
    pager("aggregate", query, page.value?.next),
  ];
}

/** @param {Changed[]} items */
const list = (items) =>
  table(items, ({ ref }) => JSON.stringify(ref), [
    { title: "Aggregate", cell: (a) => refLink(a.ref) },
    { title: "Latest commit", cell: (a) => [a.command, ", ", versionLink(a.ref, a.version)] },
    { title: "Changed", class: "tight", cell: (a) => when(a.time) },
  ]);
