// @ts-check

import { Failure } from "./api.js";
import { redraw } from "./screen.js";

const pause = 2000;

/**
 * Something that is loaded, and loaded again after each pause while the tab is in sight. A failure leaves the last value
 * in place. Of loads that overlap, only the latest counts.
 * @template T
 */
export class Resource {
  /** @type {T | undefined} */
  value;
  /** @type {Failure | undefined} */
  failure;
  loading = false;

  #load;
  #signal;
  #again;
  #turn = 0;

  /**
   * @param {() => Promise<T>} load
   * @param {AbortSignal} signal Ends the loading.
   * @param {(value: T | undefined) => boolean} again Says whether another load is worth its cost.
   */
  constructor(load, signal, again = () => true) {
    this.#load = load;
    this.#signal = signal;
    this.#again = again;
    void this.refresh();
  }

  async refresh() {
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn && !this.#signal.aborted;
    this.loading = true;
    const outcome = await this.#load().then(
      (value) => ({ value, failure: undefined }),
      (thrown) => ({ value: this.value, failure: Failure.from(thrown) }),
    );
    if (!isCurrent()) return;
    Object.assign(this, outcome, { loading: false });
    // A hidden tab gets no animation frames.
    if (this.#again(this.value)) setTimeout(() => requestAnimationFrame(() => isCurrent() && this.refresh()), pause);
    redraw();
  }
}
