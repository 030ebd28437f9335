// @ts-check
// Forms that only lead to a URL.
/** @import {Service} from "../../types/api.js" */
/** @import {Query} from "../../types/view.js" */
/** @import {Content, Props} from "../lib/dom.js" */

import { h } from "../lib/dom.js";
import { kindName, link } from "../lib/route.js";

/**
 * Returns a handler of a form's submission. Pasted values often bring spaces along, which no id has at its ends.
 * @param {(values: Query) => void} use
 */
export const submitted = (use) => (/** @type {Event} */ event) => {
  event.preventDefault();
  const data = new FormData(/** @type {HTMLFormElement} */ (event.target));
  use(Object.fromEntries([...data].map(([name, value]) => [name, String(value).trim()])));
};

/**
 * @param {string} view
 * @param {string} verb
 * @param {Content[]} fields
 */
export function search(view, verb, ...fields) {
  const onsubmit = submitted((query) => location.assign(link(view, query)));
  return h("form.search", { role: "search", onsubmit }, fields, h("button", {}, verb));
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Query} query
 * @param {Props} props
 */
export function field(label, name, query, props = {}) {
  return h("label", {}, label, h("input", { name, value: query[name], autocomplete: "off", spellcheck: "false", ...props }));
}

/**
 * Carries values of the URL through a form that does not show them.
 * @param {Query} query
 * @param {...string} names
 */
export const hidden = (query, ...names) => names.map((name) => h("input", { type: "hidden", name, value: query[name] }));

/**
 * An empty option stands for all. What the URL names is on offer too, so that the form never hides a filter.
 * @param {string} label
 * @param {string} name
 * @param {Query} query
 * @param {string[]} options
 */
export function choice(label, name, query, options) {
  const values = [...new Set([...options, query[name] ?? options[0]])];
  return h(
    "label",
    {},
    label,
    h(
      "select",
      { name },
      values.map((value) => h("option", { value, selected: value === query[name] }, value || "All")),
    ),
  );
}

/**
 * The fields that name an aggregate.
 * @param {Service} service
 * @param {Query} query
 * @param {Props} id Those of the id's field.
 */
export const refFields = (service, query, id) => [
  choice("Aggregate", "aggregate", query, service.aggregates.map(kindName)),
  field("Id", "id", query, id),
  field("Tenant", "tenant", query, { placeholder: "Optional" }),
];
