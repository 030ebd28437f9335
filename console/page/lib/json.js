// @ts-check
// JSON whose numbers keep their digits. A JavaScript number would turn 9007199254740993 into ...992, and 2.50 into 2.5.

/**
 * Parses an answer. A number that would not be written back as it came stays raw JSON.
 * @param {string} text
 * @returns {unknown}
 */
export function parse(text) {
  return JSON.parse(text, (_key, value, { source }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  );
}

/** A longer text stays in one piece, since an element for each token would slow the page down. */
const mostToCut = 10_000;

const token = /(?<key>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<literal>[-\w.+]+)|[^-\w"]+/g;

/**
 * Lays a value out, and cuts the text into keys, strings, literals and the punctuation between them, which has no kind.
 * @param {unknown} value
 * @returns {{text: string, kind?: string}[]}
 */
export function tokens(value) {
  const line = JSON.stringify(value, null, 1).replace(/\n */g, " ");
  const text = line.length <= 72 ? line : JSON.stringify(value, null, 2);
  if (text.length > mostToCut) return [{ text, kind: "whole" }];
  return [...text.matchAll(token)].map(({ 0: text, groups = {} }) => ({
    text,
    kind: Object.keys(groups).find((kind) => groups[kind]),
  }));
}
