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
  const focused = document.activeElement;
  const card = focused?.closest(".card");
  render(document.body, draw());
  // A control that is gone, as after a skip, must not send the keyboard back to the start of the page.
  if (focused && !focused.isConnected && document.activeElement === document.body) {
    const place = card?.isConnected ? card : document.querySelector("main");
    place?.setAttribute("tabindex", "-1");
    if (place instanceof HTMLElement) place.focus({ preventScroll: true });
  }
}
