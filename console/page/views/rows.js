// @ts-check
/** @import {Index, Row} from "../../types/api.js" */
/** @import {Query, View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Resource } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { parseTime } from "../lib/times.js";
import { heading, json, pager, table } from "../parts/basics.js";
import { field, hidden, search } from "../parts/form.js";
import { projectionHolds } from "../parts/parking.js";
import { empty, loaded } from "../parts/states.js";

/** The conditions that the form offers for each kind of field, by their names in a URL. */
const operators = {
  text: { eq: "is", prefix: "starts with" },
  number: { eq: "is", gte: "at least", lte: "at most" },
  time: { gte: "from", lt: "before" },
  boolean: { eq: "is" },
};

/** @type {View} */
export function rows({ query, signal, service, monitor }) {
  const { projection: name = "", ...selection } = query;
  const indexes = service.projections.find((p) => p.name === name)?.indexes ?? [];
  const index = indexes.find((x) => x.name === query.index);
  const page = new Resource((signal) => api.rows(name, withTimes(selection, index), signal), signal);

  const tab = (/** @type {string | undefined} */ by) =>
    h(
      "a.button",
      { href: link("rows", { projection: name, tenant: query.tenant, index: by }), "aria-current": by === query.index && "page" },
      by ?? "By key",
    );

  return () => [
    heading(name || "Rows", "The rows that this projection serves."),
    projectionHolds(name, monitor),
    indexes.length > 0 && h("nav.tabs", { "aria-label": "Indexes" }, [undefined, ...indexes.map((x) => x.name)].map(tab)),
    search(
      "rows",
      "Find",
      hidden(query, "projection", "index", "order"),
      index ? conditions(index, query) : field("Key starts with", "prefix", query, { placeholder: "Any" }),
      field("Tenant", "tenant", query, { placeholder: "Default" }),
    ),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) => (items.length ? list(items, query) : empty("table", "No rows", "None matches in this tenant."))),
    ),
    pager("rows", query, page.value?.next),
  ];
}

/**
 * @param {Index} index
 * @param {Query} query
 */
const conditions = ({ fields }, query) =>
  fields.map(({ name, kind }, i) => {
    // A condition on a later field needs this one to equal a value.
    const offered = { ...(i < fields.length - 1 && { eq: "is" }), ...operators[kind] };
    const placeholder = kind === "boolean" ? "true or false" : "Any";
    return Object.entries(offered).map(([operator, words]) => field(`${name} ${words}`, `${name}.${operator}`, query, { placeholder }));
  });

/**
 * Accepts a time as the page prints it. One in RFC 3339 stays as it is, since it may be finer than a millisecond.
 * @param {Query} selection
 * @param {Index | undefined} index
 */
function withTimes(selection, index) {
  const isTime = (/** @type {string} */ name) => index?.fields.some((f) => f.kind === "time" && name.startsWith(`${f.name}.`));
  return Object.fromEntries(
    Object.entries(selection).map(([name, value = ""]) => [name, isTime(name) && !/\dT\d/.test(value) ? parseTime(value) : value]),
  );
}

/**
 * @param {Row[]} items
 * @param {Query} query
 */
function list(items, query) {
  const descending = query.order === "desc";
  const reverse = link("rows", { ...query, after: undefined, order: descending ? undefined : "desc" });
  return [
    h("header", {}, h("h2", {}, descending ? "Descending" : "Ascending"), h("a.button", { href: reverse }, "Reverse")),
    table(items, (row) => row.key, [
      { title: "Key", class: "name", cell: (row) => h("strong", {}, row.key) },
      { title: "Row", cell: (row) => json(row.value) },
    ]),
  ];
}
