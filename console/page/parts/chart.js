// @ts-check
// A line chart of the last minutes. Its legend has the latest values, or those under the pointer.
/** @import {Sample} from "../lib/monitor.js" */

import { h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { redraw } from "../lib/screen.js";
import { card } from "./basics.js";
import { outOfDate } from "./states.js";

/**
 * @template T
 * @typedef {{name: string, colour: string, of: (value: T) => number | undefined}} Series
 */

const leastSpan = 30_000;
/** Samples that are further apart than this are not joined: nothing is known of the time between them. */
const gap = 15_000;

/** @type {number | undefined} Where the pointer is, from 0 to 1. All charts follow it. */
let pointer;

/** A chart that vanishes under the pointer is never told that the pointer has left. */
export function forgetPointer() {
  pointer = undefined;
}

addEventListener("blur", () => {
  forgetPointer();
  redraw();
});

/** @param {Event} event */
function point(event) {
  const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  pointer = event instanceof PointerEvent && event.type === "pointermove" ? (event.clientX - left) / width : undefined;
  redraw();
}

/**
 * Stale, if set, is since when nothing new is known.
 * @template T
 * @param {{title: string, about: string, samples: Sample<T>[], series: Series<T>[], format: (n: number) => string, stale?: Date}} spec
 */
export function chart({ title, about, samples, series, format, stale }) {
  const end = samples.at(-1)?.time ?? Date.now();
  const start = Math.min(samples[0]?.time ?? end, end - leastSpan);
  const top = roundUp(Math.max(1, ...samples.flatMap(({ value }) => series.map((s) => s.of(value) ?? 0))));
  const x = (/** @type {number} */ time) => (100 * (time - start)) / (end - start);
  const y = (/** @type {number} */ value) => 100 - (100 * value) / top;
  const distance = (/** @type {Sample<T>} */ sample) => Math.abs(x(sample.time) - 100 * (pointer ?? 1));
  const picked = samples.toSorted((a, b) => distance(a) - distance(b)).at(0);
  const cursor = pointer === undefined ? undefined : picked;

  const legend = series.map(({ name, colour, of }) => {
    const value = picked && of(picked.value);
    return h("div", { class: colour }, h("dt", {}, h("i.swatch"), name), h("dd", {}, value === undefined ? "–" : format(value)));
  });
  const lines = series.toReversed().map(({ colour, of }) =>
    h(
      "g",
      { class: colour },
      stretches(samples, of).map((stretch) => {
        const line = stretch.map(({ time, value }) => `${x(time).toFixed(2)},${y(value).toFixed(2)}`).join(" ");
        const floor = `V100H${x(stretch[0].time).toFixed(2)}z`;
        return [h("path.area", { d: `M${line}${floor}` }), h("path.line", { d: `M${line}h0` })];
      }),
    ),
  );

  return card(
    title,
    cursor ? clock(new Date(cursor.time)) : about,
    stale && outOfDate(stale),
    h("dl.legend", {}, legend),
    h(
      "div.chart",
      { "aria-hidden": "true" },
      h(
        "div.y",
        {},
        [format(top), format(top / 2), "0"].map((label) => h("span", {}, label)),
      ),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", onpointermove: point, onpointerleave: point },
        h("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
        lines,
        cursor && h("path.cursor", { d: `M${x(cursor.time)} 0V100` }),
      ),
      h(
        "div.x",
        {},
        [start, end].map((time) => h("span", {}, clock(new Date(time)))),
      ),
    ),
  );
}

/**
 * Cuts a series where it has no value, or the samples have a gap.
 * @template T
 * @param {Sample<T>[]} samples
 * @param {Series<T>["of"]} of
 */
function stretches(samples, of) {
  /** @type {Sample<number>[][]} */
  const all = [];
  for (const [i, { time, value: whole }] of samples.entries()) {
    const value = of(whole);
    if (value === undefined) continue;
    const before = samples[i - 1];
    if (!before || of(before.value) === undefined || time - before.time > gap) all.push([]);
    all.at(-1)?.push({ time, value });
  }
  return all;
}

/**
 * Returns the next number that is round, and whose half is too.
 * @param {number} n
 */
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= n) ?? 10);
}
