// @ts-check
/** @import {Timer} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { instant } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link, refQuery } from "../lib/route.js";
import { badge, heading, pager, refLink, table, when } from "../parts/basics.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function timers({ query, signal }) {
  const page = new Resource(() => api.timers(query.after), signal);
  return () => [
    heading("Timers", "Commands that are set to come later, the earliest first."),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) =>
        items.length
          ? list(items)
          : empty("clock", "No timer is pending", "A timer is listed from when it is set until it fires."),
      ),
    ),
    pager("timers", query, page.value?.next),
  ];
}

/** @param {Timer[]} items */
const list = (items) =>
  table(items, ({ ref, name }) => JSON.stringify([ref, name]), [
    { title: "Aggregate", cell: (timer) => refLink(timer.ref) },
    { title: "Timer", cell: (timer) => timer.name },
    { title: "Due", cell: ({ due }) => [when(due), " ", Date.parse(due) < Date.now() && badge("warn", "overdue")] },
    { title: "At", cell: (timer) => h("span.muted", {}, instant(new Date(timer.due))) },
    {
      title: "Set by",
      class: "tight",
      cell: ({ ref, version }) =>
        h("a", { href: link("request", { ...refQuery(ref), version: String(version) }) }, `version ${version}`),
    },
  ]);
