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
    response = await fetch(`api/${path}`, { signal: AbortSignal.timeout(patience), ...init, headers, cache: "no-store" });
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
 * @returns {Promise<T>}
 */
const get = (path, query = {}) => request(withQuery(path, query), {});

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
 * @returns {Promise<api.Page<T>>}
 */
async function getPage(path, query = {}) {
  /** @type {api.Page<T>} */
  const page = await get(path, query);
  return page.items.length || !page.next ? page : getPage(path, { ...query, after: page.next });
}

/** @param {string[]} segments */
const pathOf = (...segments) => segments.map(encodeURIComponent).join("/");

/** @param {Query} query */
const aggregatePath = ({ aggregate = "", id = "" }) => pathOf("aggregates", ...aggregate.split("/"), id);

/** @type {() => Promise<api.Service>} A node that is well answers this at once, whatever its store and its peers do. */
export const service = () => request("service", { signal: AbortSignal.timeout(patience / 6) });

/** @type {() => Promise<api.Cluster>} */
export const cluster = () => get("cluster");

/** @type {() => Promise<api.Stats>} */
export const stats = () => get("stats");

/** @type {() => Promise<api.Page<api.Subscription>>} */
export const subscriptions = () => get("subscriptions");

/** @type {(query: api.Filter & {after?: string}) => Promise<api.Page<api.Parked>>} */
export const parked = (query) => getPage("parked", query);

/** @type {(verb: "resume" | "skip", selection: api.Selection) => Promise<api.Changes>} */
export const change = (verb, selection) => post(`parked/${verb}`, selection);

/** @type {(after?: string) => Promise<api.Page<api.Timer>>} */
export const timers = (after) => getPage("timers", { after });

/** @type {() => Promise<api.Page<api.Projection>>} */
export const projections = () => get("projections");

/** @type {(name: string) => Promise<api.Projection>} */
export const rebuild = (name) => post(pathOf("projections", ...name.split("/"), "rebuild"));

/** @type {(query: Query) => Promise<api.Aggregate>} */
export const aggregate = (query) => get(aggregatePath(query), { tenant: query.tenant });

/** @type {(query: Query) => Promise<api.Page<api.Decision>>} */
export const history = (query) => getPage(`${aggregatePath(query)}/history`, { tenant: query.tenant, after: query.after });

/** @type {(query: Query) => Promise<api.Tree>} */
export function caused(query) {
  const { tenant, requestId, commandId, version, correlationId, since } = query;
  if (correlationId) return get("caused", { correlationId, since });
  return get(`${aggregatePath(query)}/caused`, { tenant, requestId, commandId, version });
}
