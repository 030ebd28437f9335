// @ts-check

import { h } from "../lib/dom.js";

/** Strokes on a grid of 16 by 16. */
const paths = {
  pulse: "M1.5 8h3l2-5 3 10 2-5h3",
  pause: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5M6.5 6v4M9.5 6v4",
  clock: "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5M8 4.75V8l2.25 1.5",
  table: "M2 3h12v10H2zM2 6.5h12M6 6.5V13",
  box: "M8 1.75 13.75 5v6L8 14.25 2.25 11V5zM2.25 5 8 8.25 13.75 5M8 8.25v6",
  tree: "M2 3h7M4 3v9.5h3M4 7.75h3M9.5 7.75H14M9.5 12.5H14",
  skip: "M3.5 3.5 10 8l-6.5 4.5zM12.5 3.5v9",
  layers: "M8 2.25 14 5.5 8 8.75 2 5.5zM2 8.25l6 3.25 6-3.25M2 11l6 3.25L14 11",
  bin: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.75 9h6.5l.75-9",
  check: "m3 8.5 3.5 3.5L13 4.5",
  alert: "M8 2.25 14.5 13.5h-13zM8 6.5v3M8 11.5v.01",
  close: "m4 4 8 8M12 4l-8 8",
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export const icon = (name) => h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: paths[name] }));
