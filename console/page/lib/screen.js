// @ts-check
// The whole page is a function of what is known, and is drawn again whenever that changes.
/** @import {Content} from "./dom.js" */

import { render } from "./dom.js";

/** @type {() => Content} */
let draw = () => null;

/** @param {() => Content} page */
export function show(page) {
  draw = page;
  redraw();
}

export function redraw() {
  render(document.body, draw());
}
