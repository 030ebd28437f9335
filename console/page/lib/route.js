// @ts-check
// All that picks what a view shows is in the URL's fragment, so any view can be shared: "#/parked?code=http.403".
/** @import {Ref, Kind} from "../../types/api.js" */
/** @import {Query} from "../../types/view.js" */

/**
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/**
 * @param {string} view
 * @param {Query} query
 */
export const link = (view, query = {}) => withQuery(`#/${view}`, query);

/** @returns {{view: string, query: Query}} */
export function current() {
  const [view, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, query: Object.fromEntries([...new URLSearchParams(query.join("?"))].filter(([, value]) => value)) };
}

export const defaultTenant = "(0)";

/**
 * Drops it from the references in one of the node's own texts, such as "sales.order/(0)/17".
 * @param {string} text
 */
export const withoutDefaultTenant = (text) => text.replaceAll(`/${defaultTenant}/`, "/");

/** @param {Kind} kind */
export const kindName = (kind) => `${kind.context}/${kind.name}`;

/**
 * Names an aggregate in a URL. The default tenant goes without saying.
 * @param {Ref} ref
 */
export function refQuery(ref) {
  return { aggregate: kindName(ref.type), id: ref.id, tenant: ref.tenantId === defaultTenant ? undefined : ref.tenantId };
}
