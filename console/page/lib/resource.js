// @ts-check

import { Failure } from "./api.js";
import { redraw } from "./screen.js";

const pause = 2000;
/** A refresh that takes longer than this leaves the value out of date. */
const patience = 4000;

/**
 * Something that is loaded, and loaded again after each pause while the tab is in sight. A failure leaves the last value
 * in place. Of loads that overlap, only the latest counts.
 * @template T
 */
export class Resource {
  /** @type {T | undefined} */
  value;
  /** When the value came. */
  time = new Date();
  /** @type {Failure | undefined} */
  failure;
  loading = false;

  #load;
  #signal;
  #again;
  #turn = 0;

  /**
   * @param {(signal: AbortSignal) => Promise<T>} load
   * @param {AbortSignal} signal Ends the loading. A browser has few connections, so none may stay open for a view that was left.
   * @param {(value: T | undefined) => boolean} [again] Says whether another load is worth its cost. If given, a load may take long.
   */
  constructor(load, signal, again) {
    this.#load = load;
    this.#signal = signal;
    this.#again = again;
    void this.refresh();
  }

  async refresh() {
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn && !this.#signal.aborted;
    this.loading = true;
    const watchdog = setTimeout(() => {
      if (!isCurrent() || this.#again) return;
      this.failure ??= new Failure(504, `There was no answer within ${patience / 1000} s.`);
      redraw();
    }, patience);
    const outcome = await this.#load(this.#signal).then(
      (value) => ({ value, time: new Date(), failure: undefined }),
      (thrown) => ({ failure: Failure.from(thrown) }),
    );
    clearTimeout(watchdog);
    if (!isCurrent()) return;
    Object.assign(this, outcome, { loading: false });
    // A hidden tab gets no animation frames.
    if (this.#again?.(this.value) ?? true) setTimeout(() => requestAnimationFrame(() => isCurrent() && this.refresh()), pause);
    redraw();
  }
}
