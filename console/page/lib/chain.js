// @ts-check
// The chain of commands that a request caused, which a search may find in several parts.
/** @import {Effect, Tree} from "../../types/api.js" */
/** @import {Query} from "../../types/view.js" */

import { parseTime } from "./times.js";

/** @type {(effects: Effect[]) => Effect[]} */
export const flatten = (effects) => effects.flatMap((effect) => [effect, ...flatten(effect.caused)]);

/**
 * Puts each root of some parts under its cause, if another part has that.
 * @param {Tree[]} parts
 * @param {boolean} ofRequest The first root is then the request. Unless that began the chain, the rest of the chain is left out.
 * @returns {Effect[]}
 */
export function join(parts, ofRequest) {
  const keyOf = (/** @type {Effect} */ effect) => JSON.stringify([effect.ref, effect.requestId]);
  const found = parts.flatMap((part) => flatten(part.roots));
  const all = [...new Map(found.map((effect) => [keyOf(effect), effect])).values()];
  const request = ofRequest ? all.shift() : undefined;
  all.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  const byCause = Map.groupBy(all, (effect) => effect.origin.causationId);
  /** @type {(effect: Effect) => Effect} */
  const grow = (effect) => ({ ...effect, caused: ((effect.causeId && byCause.get(effect.causeId)) || []).map(grow) });
  if (request?.origin.correlationId) return [grow(request)];
  const causes = new Set(found.flatMap((effect) => effect.causeId ?? []));
  return [...(request ? [request] : []), ...all.filter((effect) => !causes.has(effect.origin.causationId ?? ""))].map(grow);
}

/**
 * Returns the one value that finds a chain in any service.
 * @param {Tree} tree
 */
export const reference = ({ correlationId, since }) => (since ? `${correlationId}@${since}` : correlationId);

/**
 * Takes apart what was entered as a correlation id, which may be such a reference.
 * @param {Query} query
 * @returns {Query}
 */
export function causeOf(query) {
  const [, correlationId = query.correlationId, began] = /^(.+)@(\d{4}-\d\d-\d\dT[\d:.]+Z)$/.exec(query.correlationId ?? "") ?? [];
  return { ...query, correlationId, since: query.since ? parseTime(query.since) : began };
}
