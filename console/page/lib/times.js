// @ts-check
// Reads a time in any form in which the page prints one, and in RFC 3339.

import { units } from "./format.js";

const dated = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]\d\d:\d\d)?)?$/;
const clock = /^(\d\d?):(\d\d)(?::(\d\d))?$/;
const ago = /^(?:\d+ (?:d|h|min|s) )+ago$/;

/**
 * Returns the time in RFC 3339, or else the text as it is, for the node to refuse.
 * @param {string} text
 */
export function parseTime(text) {
  const time = new Date(fromDate(text) ?? fromClock(text) ?? fromAge(text) ?? NaN);
  return isNaN(time.getTime()) ? text : time.toISOString();
}

/** @param {string} text */
function fromDate(text) {
  const [, day, time = "00:00", zone = ""] = dated.exec(text) ?? [];
  return day ? Date.parse(`${day}T${time}${zone.replace("UTC", "Z")}`) : undefined;
}

/**
 * Returns the last moment at which the clock read so.
 * @param {string} text
 */
function fromClock(text) {
  const [, hours, minutes, seconds = "0"] = clock.exec(text) ?? [];
  if (!hours || +hours > 23 || +minutes > 59 || +seconds > 59) return undefined;
  const time = new Date();
  if (time.setHours(+hours, +minutes, +seconds, 0) > Date.now()) time.setDate(time.getDate() - 1);
  return time.getTime();
}

/**
 * An age was rounded down, and was copied a while ago. So this goes back by another of its last unit, and a minute.
 * @param {string} text
 */
function fromAge(text) {
  if (!ago.test(text)) return undefined;
  const sizes = new Map(units);
  const parts = [...text.matchAll(/(\d+) (\w+)/g)].map(([, count, unit]) => ({ count: +count, size: sizes.get(unit) ?? 0 }));
  return parts.reduce((time, { count, size }) => time - count * size, Date.now() - 60_000 - (parts.at(-1)?.size ?? 0));
}
