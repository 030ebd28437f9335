// @ts-check
/** @import {Skipped} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { withoutDefaultTenant } from "../lib/route.js";
import { heading, pager, refLink, table, versionLink, when } from "../parts/basics.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function skips({ query, signal }) {
  const page = new Resource((signal) => api.skips(query.after, signal), signal);
  return () => [
    heading("Skips", "Commits and timers that were dropped for good, by aggregate."),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) =>
        items.length ? list(items) : empty("check", "Nothing was skipped", "A skip of a parked aggregate is listed here."),
      ),
    ),
    pager("skips", query, page.value?.next),
  ];
}

/** @param {Skipped} skip */
const dropped = ({ subscription, ref, version, commits }) => [
  subscription === "wow/timers" ? "A timer set at " : `${subscription} at `,
  versionLink(ref, version),
  commits > 1 && `, with ${plural(commits - 1, "commit")} behind it`,
];

/** @param {Skipped[]} items */
const list = (items) =>
  table(items, ({ ref, version, subscription }) => JSON.stringify([ref, version, subscription]), [
    { title: "Aggregate", class: "name", cell: (s) => [refLink(s.ref), h("p.muted", {}, dropped(s))] },
    { title: "Had failed with", cell: (s) => [h("p.reason", {}, withoutDefaultTenant(s.reason)), h("span.code", {}, s.code)] },
    { title: "Skipped", class: "tight", cell: (s) => [when(s.time), h("p.muted", {}, `by ${s.by}`)] },
  ]);
