// @ts-check
/** @import {Erasure} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Resource } from "../lib/resource.js";
import { defaultTenant } from "../lib/route.js";
import { heading, pager, refLink, table, when } from "../parts/basics.js";
import { actions, stage } from "../parts/erasure.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function erasures({ query, signal }) {
  const page = new Resource((signal) => api.erasures(query.after, signal), signal);
  return () => [
    heading("Erasures", "Aggregates and tenants that were forgotten or deleted, and whether their values are gone yet."),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) =>
        items.length ? list(items) : empty("bin", "Nothing was erased", "troupe forget, delete and delete-tenant begin an erasure."),
      ),
    ),
    pager("erasures", query, page.value?.next),
  ];
}

/** @param {Erasure} erasure */
function subject({ ref }) {
  if (ref.id) return refLink(ref);
  return h("strong", {}, ref.tenantId === defaultTenant ? "The default tenant" : `Tenant ${ref.tenantId}`);
}

/** @param {Erasure[]} items */
const list = (items) =>
  table(items, ({ ref }) => JSON.stringify(ref), [
    { title: "Subject", cell: subject },
    { title: "Action", cell: (e) => actions[e.action] },
    { title: "Stage", cell: stage },
    { title: "Asked", class: "tight", cell: (e) => when(e.requested) },
    { title: "Completed", class: "tight", cell: (e) => (e.completed ? when(e.completed) : "–") },
  ]);
