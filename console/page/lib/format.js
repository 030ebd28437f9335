// @ts-check
// Figures and times, as people read them.

const whole = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => whole.format(n);

/** @param {number} n */
export const compact = (n) => short.format(n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @type {[string, number][]} */
export const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
];

/** @param {number} ms */
const unitOf = (ms) => units.find(([, size]) => ms >= size) ?? ["ms", 1];

/**
 * A span to three digits: "4.25 ms".
 * @param {number} ms
 */
export function duration(ms) {
  const [unit, size] = unitOf(ms);
  return `${Number((ms / size).toPrecision(3))} ${unit}`;
}

/**
 * A time as seen from now: "3 min ago" or "in 1 h 59 min". Hours and days are too coarse to stand alone.
 * @param {Date} time
 */
export function relative(time) {
  const ahead = time.getTime() - Date.now();
  if (Math.abs(ahead) < 1000) return "now";
  const [unit, size] = unitOf(Math.abs(ahead));
  const [finer, finerSize] = unitOf(size - 1);
  const rest = size > 60_000 ? Math.floor((Math.abs(ahead) % size) / finerSize) : 0;
  const span = `${Math.floor(Math.abs(ahead) / size)} ${unit}${rest ? ` ${rest} ${finer}` : ""}`;
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}

/** @param {Date} time */
export const clock = (time) => time.toLocaleTimeString("en-GB");

/**
 * A local time in a form that can be read back: "2026-01-31 23:00:00 +01:00".
 * @param {Date} time
 */
export function instant(time) {
  const offset = -time.getTimezoneOffset();
  const iso = (/** @type {number} */ ms) => new Date(ms).toISOString();
  const zone = offset ? `${offset < 0 ? "-" : "+"}${iso(60_000 * Math.abs(offset)).slice(11, 16)}` : "UTC";
  const local = iso(time.getTime() + 60_000 * offset);
  return `${local.slice(0, 10)} ${local.slice(11, 19)} ${zone}`;
}
