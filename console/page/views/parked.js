// @ts-check
/** @import {Parked} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { redraw } from "../lib/screen.js";
import { heading, pager, refLink, table, versionLink, when } from "../parts/basics.js";
import { choice, field, search } from "../parts/form.js";
import { buttons, held, outlook, reason, these } from "../parts/parking.js";
import { empty, loaded } from "../parts/states.js";

/** @param {Parked} parked */
const keyOf = ({ subscription, ref }) => JSON.stringify([subscription, ref]);

/** @type {(a: Parked, b: Parked) => number} So that new rows do not move the others. */
const oldestFirst = (a, b) => Date.parse(a.since) - Date.parse(b.since);

/** @type {View} */
export function parked({ query, signal, service, monitor }) {
  const filter = { subscription: query.subscription, code: query.code, id: query.id, search: query.search };
  const filtered = Object.values(filter).some(Boolean);
  const page = new Resource((signal) => api.parked({ ...filter, after: query.after }, signal), signal);
  /** @type {Set<string>} */
  const ticked = new Set();

  function changed() {
    ticked.clear();
    return Promise.all([page.refresh(), monitor.subscriptions.refresh()]);
  }

  /** Lists all that match. If they fit the page, those are the ones in sight. */
  async function matches() {
    if (page.value && !page.value.next && !query.after) return page.value.items;
    /** @type {Parked[]} */
    const all = [];
    /** @type {string | undefined} */
    let after;
    do {
      const some = await api.parked({ ...filter, after, limit: "1000" }, signal).catch((thrown) => {
        if (!signal.aborted) throw thrown;
      });
      if (!some || signal.aborted) return undefined;
      all.push(...some.items);
      after = some.next;
    } while (after);
    return all;
  }

  /**
   * @param {Parked[]} items
   * @param {string} label
   */
  function tickBox(items, label) {
    const checked = items.every((item) => ticked.has(keyOf(item)));
    const onchange = () => {
      for (const item of items) ticked[checked ? "delete" : "add"](keyOf(item));
      redraw();
    };
    return h("input", { type: "checkbox", "aria-label": label, checked, onchange });
  }

  /**
   * The buttons for all are others than those for a selection, which may empty itself under the pointer.
   * @param {Parked[]} items
   */
  function toolbar(items) {
    const chosen = items.filter((item) => ticked.has(keyOf(item)));
    const all = { name: filtered ? "all that match the filter" : "all that are parked", filter, list: matches };
    return h(
      "header",
      {},
      h(
        "div.actions",
        {},
        h("h2", {}, chosen.length ? `${count(chosen.length)} selected` : `${count(items.length)} on this page`),
        chosen.length > 0 && buttons(these(chosen), changed, { primary: true }),
      ),
      h("div.actions", {}, buttons(all, changed, { suffix: filtered ? " all matching" : " all", primary: !chosen.length })),
    );
  }

  /** @param {Parked[]} items */
  const list = (items) =>
    table(items.toSorted(oldestFirst), keyOf, [
      { title: "", class: "tick", head: tickBox(items, "Select this page"), cell: (p) => tickBox([p], `Select ${p.ref.id}`) },
      {
        title: "Aggregate",
        class: "name",
        cell: (p) => [refLink(p.ref), h("p.muted", {}, `${p.subscription} at `, versionLink(p.ref, p.version), `, ${held(p)}`)],
      },
      { title: "Reason", cell: (p) => [reason(p), h("a.code", { href: link("parked", { ...filter, code: p.code }) }, p.code)] },
      { title: "Parked", class: "tight", cell: (p) => [when(p.since), h("p.muted", {}, outlook(p))] },
      { title: "", class: "tight", cell: (p) => h("div.actions", {}, buttons(these([p]), changed)) },
    ]);

  const nothing = () =>
    filtered || query.after
      ? empty("check", "Nothing that is parked matches", h("a", { href: link("parked") }, "Show all"))
      : empty("check", "Nothing is parked", "An aggregate turns up here when a saga, projection or timer keeps failing on it.");

  return () => [
    heading("Parked", "Aggregates whose commits are held back because one kept failing. Fix the cause, then resume."),
    search(
      "parked",
      "Filter",
      choice("Subscription", "subscription", query, ["", ...service.subscriptions.map((s) => s.name.split("@")[0])]),
      field("Aggregate id", "id", query, { placeholder: "Any" }),
      field("Search", "search", query, { placeholder: "Code, reason or id" }),
      query.code && choice("Code", "code", query, [""]),
    ),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) => (items.length ? [toolbar(items), list(items)] : nothing())),
    ),
    pager("parked", query, page.value?.next),
  ];
}
