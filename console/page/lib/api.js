// @ts-check
// The admin API. Its paths are relative, so the console also works behind a proxy that adds a prefix.
/** @import * as api from "../../types/api.js" */
/** @import {Query} from "../../types/view.js" */

import { parse } from "./json.js";
import { withQuery } from "./route.js";

const patience = 60_000;
const tokenKey = "troupe-token";

/** The token lasts as long as the tab. */
export const token = {
  get: () => sessionStorage.getItem(tokenKey),
  set: (/** @type {string} */ value) => sessionStorage.setItem(tokenKey, value),
  forget: () => sessionStorage.removeItem(tokenKey),
};

/** Why a request did not succeed. The status is 0 if no answer came. */
export class Failure extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** @param {unknown} thrown */
  static from(thrown) {
    return thrown instanceof Failure ? thrown : new Failure(500, `The page cannot read the answer: ${thrown}`);
  }
}

/**
 * @template T
 * @param {string} path
 * @param {RequestInit} init
 * @returns {Promise<T>}
 */
async function request(path, init) {
  const headers = new Headers(init.headers);
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  let response, text;
  try {
    const signal = AbortSignal.any([AbortSignal.timeout(patience), ...(init.signal ? [init.signal] : [])]);
    response = await fetch(`api/${path}`, { ...init, signal, headers, cache: "no-store" });
    text = await response.text();
  } catch {
    throw new Failure(0, "The node does not answer.");
  }
  if (response.ok) return /** @type {T} */ (parse(text));
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  const problem = /** @type {{title?: string, detail?: string}} */ (isProblem ? parse(text) : {});
  throw new Failure(response.status, problem.detail || problem.title || `The answer has the status ${response.status}.`);
}

/**
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
const get = (path, query, signal) => request(withQuery(path, query), { signal });

/**
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
const post = (path, body) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/**
 * Gets the first page that has items: one of a filtered list may be empty, and still have a next.
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<api.Page<T>>}
 */
async function getPage(path, query, signal) {
  /** @type {api.Page<T>} */
  const page = await get(path, query, signal);
  return page.items.length || !page.next ? page : getPage(path, { ...query, after: page.next }, signal);
}

/** @param {string[]} segments */
const pathOf = (...segments) => segments.map(encodeURIComponent).join("/");

/** @param {Query} query */
const aggregatePath = ({ aggregate = "", id = "" }) => pathOf("aggregates", ...aggregate.split("/"), id);

/** @type {() => Promise<api.Service>} A node that is well answers this within a second, whatever its store and its peers do. */
export const service = () => get("service", {}, AbortSignal.timeout(patience / 6));

/** @type {(signal: AbortSignal) => Promise<api.Cluster>} */
export const cluster = (signal) => get("cluster", {}, signal);

/** @type {(signal: AbortSignal) => Promise<api.Stats>} */
export const stats = (signal) => get("stats", {}, signal);

/** @type {(signal: AbortSignal) => Promise<api.Page<api.Subscription>>} */
export const subscriptions = (signal) => get("subscriptions", {}, signal);

/** @type {(query: api.Filter & {after?: string, limit?: string}, signal: AbortSignal) => Promise<api.Page<api.Parked>>} */
export const parked = (query, signal) => getPage("parked", query, signal);

/** @type {(verb: "resume" | "skip", selection: api.Selection) => Promise<api.Changes>} */
export const change = (verb, selection) => post(`parked/${verb}`, selection);

/** @type {(after: string | undefined, signal: AbortSignal) => Promise<api.Page<api.Skipped>>} */
export const skips = (after, signal) => getPage("skips", { after }, signal);

/** @type {(after: string | undefined, signal: AbortSignal) => Promise<api.Page<api.Timer>>} */
export const timers = (after, signal) => getPage("timers", { after }, signal);

/** @type {(signal: AbortSignal) => Promise<api.Page<api.Projection>>} */
export const projections = (signal) => get("projections", {}, signal);

/** @type {(name: string) => Promise<api.Projection>} */
export const rebuild = (name) => post(pathOf("projections", ...name.split("/"), "rebuild"));

/** @type {(name: string, query: Query, signal: AbortSignal) => Promise<api.Page<api.Row>>} */
export const rows = (name, query, signal) => get(pathOf("projections", ...name.split("/"), "rows"), query, signal);

/** @type {(signal: AbortSignal) => Promise<api.Builds>} */
export const builds = (signal) => get("builds", {}, signal);

/** @type {(after: string | undefined, signal: AbortSignal) => Promise<api.Page<api.Erasure>>} */
export const erasures = (after, signal) => getPage("erasures", { after }, signal);

/** @type {(query: Query, signal: AbortSignal) => Promise<api.Erasure>} */
export const erasure = ({ aggregate, id, tenant }, signal) => get("erasure", { aggregate, id, tenant }, signal);

/** @type {(query: Query, signal: AbortSignal) => Promise<api.Page<api.Changed>>} */
export const aggregates = ({ aggregate = "", tenant, after }, signal) =>
  get(pathOf("aggregates", ...aggregate.split("/")), { tenant, after }, signal);

/** @type {(query: Query, signal: AbortSignal) => Promise<api.Aggregate>} */
export const aggregate = (query, signal) => get(aggregatePath(query), { tenant: query.tenant }, signal);

/** @type {(query: Query, signal: AbortSignal) => Promise<api.Page<api.Decision>>} */
export function history(query, signal) {
  const { tenant, version, after } = query;
  return getPage(`${aggregatePath(query)}/history`, { tenant, order: "desc", version, after }, signal);
}

/** @type {(query: Query, signal: AbortSignal) => Promise<api.Tree>} */
export function caused(query, signal) {
  const { tenant, requestId, commandId, version, correlationId, since, after } = query;
  if (correlationId) return get("caused", { correlationId, since, after }, signal);
  return get(`${aggregatePath(query)}/caused`, { tenant, requestId, commandId, version, after }, signal);
}
