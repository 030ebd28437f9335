// @ts-check
// Turns two readings of the nodes' counters into what happened between them.
/** @import {Counts, Histogram, NodeStats} from "../../types/api.js" */

/**
 * Commands a second, and latencies in milliseconds, which are absent if no command was timed or most fail.
 * @typedef {object} Rates
 * @property {Map<string, number>} byNode
 * @property {number} committed Repeats too.
 * @property {number} rejected
 * @property {number} failed Those that were turned away too.
 * @property {boolean} failing Most fail. A failure is quick, so the latencies would look better than ever.
 * @property {number} [median]
 * @property {number} [p99]
 */

/** Fewer a second are no outage, even in a service that does nothing else. */
const leastFailures = 2;

/**
 * Leaves out a node that is new, has restarted or gave no figures. If that is all of them, nothing is known.
 * @param {NodeStats[]} earlier
 * @param {NodeStats[]} later
 * @returns {Rates | undefined}
 */
export function rates(earlier, later) {
  const spans = later.flatMap((to) => {
    const from = earlier.find(({ node, started }) => node === to.node && started === to.started);
    const seconds = (Date.parse(to.time ?? "") - Date.parse(from?.time ?? "")) / 1000;
    return from && seconds > 0 ? [{ from, to, seconds }] : [];
  });
  if (!spans.length) return undefined;

  /** @type {(outcomes: (keyof Counts)[], over?: typeof spans) => number} */
  const rate = (outcomes, over = spans) =>
    sum(over.flatMap(({ from, to, seconds }) => outcomes.map((o) => (to.commands[o] - from.commands[o]) / seconds)));
  const { bounds } = spans[0].to.latency;
  const counts = bounds.map((_, i) => sum(spans.map(({ from, to }) => to.latency.counts[i] - from.latency.counts[i])));
  const failures = rate(["failed"]);
  const failing = failures >= leastFailures && failures > rate(["committed", "duplicate", "rejected"]);
  return {
    byNode: new Map(spans.map((span) => [span.to.node, rate(["committed", "duplicate", "rejected", "failed", "busy"], [span])])),
    committed: rate(["committed", "duplicate"]),
    rejected: rate(["rejected"]),
    failed: rate(["failed", "busy"]),
    failing,
    median: failing ? undefined : quantile({ bounds, counts }, 0.5),
    p99: failing ? undefined : quantile({ bounds, counts }, 0.99),
  };
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/**
 * @param {Histogram} histogram
 * @param {number} share
 */
function quantile({ bounds, counts }, share) {
  let rank = share * sum(counts);
  for (const [i, count] of counts.entries()) {
    const lower = bounds[i - 1] ?? 0;
    if (count > 0 && rank <= count) return 1000 * (lower + ((bounds[i] - lower) * rank) / count);
    rank -= count;
  }
  return undefined;
}
