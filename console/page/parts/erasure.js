// @ts-check
// How far an erasure has come, as its list and its aggregate show it.
/** @import {Erasure} from "../../types/api.js" */

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { link, withoutDefaultTenant } from "../lib/route.js";
import { badge } from "./basics.js";

export const actions = { forget: "Forget personal values", delete: "Delete", "delete-tenant": "Delete the tenant" };

/** @param {Erasure} erasure */
export function stage({ stage, done = 0, total, waitsFor = [] }) {
  if (stage === "complete") return badge("good", "Complete");
  return [
    badge(waitsFor.length ? "warn" : "info", waitsFor.length ? "Waiting" : "Under way"),
    h("span.muted", {}, ` at the stage “${stage}”`, total ? `, ${count(done)} of ${count(total)}` : ""),
    waitsFor.map(({ kind, name, why }) => {
      const isParked = why.startsWith("has parked");
      const subject = isParked ? h("a", { href: link("parked", { subscription: name.split("@")[0] }) }, name) : name;
      return h("p.reason", {}, `The ${kind} `, subject, ` ${withoutDefaultTenant(why)}`);
    }),
  ];
}
