// @ts-check
/** @import {Timer} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { instant } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { badge, heading, pager, refLink, table, versionLink, when } from "../parts/basics.js";
import { holdNotice } from "../parts/parking.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function timers({ query, signal, monitor }) {
  const page = new Resource((signal) => api.timers(query.after, signal), signal);
  const parked = () => monitor.subscriptions.value?.find((s) => s.kind === "timers" && s.parked > 0);
  const hold = () => {
    const subscription = parked();
    return subscription && holdNotice(subscription, "Their timers are due and have failed. They are not listed here.");
  };
  return () => [
    heading("Timers", "Commands that are set to come later, the earliest first."),
    hold(),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) =>
        items.length
          ? list(items)
          : empty("clock", parked() ? "No other timer is pending" : "No timer is pending", "A timer is listed from when it is set until it fires."),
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
    { title: "Set by", class: "tight", cell: ({ ref, version }) => versionLink(ref, version) },
  ]);
