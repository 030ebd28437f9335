// @ts-check
/** @import {NodeStats, Subscription} from "../../types/api.js" */
/** @import {Rates} from "./rates.js" */

import * as api from "./api.js";
import { rates, sum } from "./rates.js";
import { Resource } from "./resource.js";

/**
 * @template T
 * @typedef {{time: number, value: T}} Sample
 */

/** How long the samples are kept, in milliseconds. */
const memory = 5 * 60_000;

/** Follows the service whichever view is open, so that the charts have a past. The nodes keep none. */
export class Monitor {
  /** @type {Sample<Rates>[]} */
  rates = [];
  /** @type {Sample<Subscription[]>[]} */
  lags = [];
  /** @type {NodeStats[]} */
  #lastReading = [];

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.service = new Resource(api.service, signal);
    this.stats = new Resource((signal) => this.#readStats(signal), signal);
    this.subscriptions = new Resource((signal) => this.#readSubscriptions(signal), signal);
    /** This is the store's cheapest read, so it also tells whether the store is up. */
    this.cluster = new Resource(api.cluster, signal);
  }

  /** How many aggregates are parked, and whether there are more than were counted. */
  get parked() {
    const all = this.subscriptions.value ?? [];
    return { total: sum(all.map((s) => s.parked)), more: all.some((s) => s.moreParked) };
  }

  /** @param {AbortSignal} signal */
  async #readStats(signal) {
    const stats = await api.stats(signal);
    const since = rates(this.#lastReading, stats.nodes);
    if (since) this.rates = remember(this.rates, since);
    this.#lastReading = stats.nodes;
    return stats;
  }

  /** @param {AbortSignal} signal */
  async #readSubscriptions(signal) {
    const { items } = await api.subscriptions(signal);
    this.lags = remember(this.lags, items);
    return items;
  }
}

/**
 * @template T
 * @param {Sample<T>[]} samples
 * @param {T} value
 */
function remember(samples, value) {
  const time = Date.now();
  return [...samples.filter((sample) => sample.time > time - memory), { time, value }];
}
