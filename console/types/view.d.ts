import type { Content } from "../page/lib/dom.js";
import type { Monitor } from "../page/lib/monitor.js";
import type { Service } from "./api.js";

/** The values in a URL. One that is empty is left out. */
export type Query = Record<string, string | undefined>;

/** A visit to one URL. Its signal aborts when the user leaves. */
export interface Visit {
  query: Query;
  signal: AbortSignal;
  service: Service;
  monitor: Monitor;
}

/** Starts to load what a visit needs, and returns the function that draws it as it is at any moment. */
export type View = (visit: Visit) => () => Content;
