// @ts-check
// The question before an action that cannot be undone, and the word on what an action did.
/** @import {Content} from "../lib/dom.js" */

import { h } from "../lib/dom.js";
import { redraw } from "../lib/screen.js";
import { icon } from "./icon.js";

/** @type {{title: string, text: Content, verbs: string[], answer: (verb: string) => void} | undefined} */
let question;

/** @type {{tone: "good" | "bad", text: Content} | undefined} */
let news;

/**
 * @param {string} title
 * @param {Content} text
 * @param {...string} verbs
 * @returns {Promise<string>} The verb that was chosen, or "" for none.
 */
export function ask(title, text, ...verbs) {
  withdraw();
  return new Promise((answer) => {
    question = { title, text, verbs, answer };
    redraw();
    document.querySelector("dialog")?.showModal();
  });
}

/** Closes the question unanswered. What it asked about may no longer be in sight. */
export function withdraw() {
  if (!question) return;
  question.answer("");
  question = undefined;
  redraw();
}

/**
 * Good news goes away by itself, and bad news stays until it is dismissed.
 * @param {"good" | "bad"} tone
 * @param {Content} text
 */
export function tell(tone, text) {
  const told = (news = { tone, text });
  if (tone === "good") setTimeout(() => news === told && dismiss(), 8000);
  redraw();
}

function dismiss() {
  news = undefined;
  redraw();
}

/** @param {Event} event */
function closed(event) {
  question?.answer(/** @type {HTMLDialogElement} */ (event.target).returnValue);
  question = undefined;
  redraw();
}

export const feedback = () => [
  question &&
    h(
      "dialog",
      { "aria-labelledby": "question", onclose: closed },
      h("h2", { id: "question" }, question.title),
      h("div.question", {}, question.text),
      h(
        "form.actions",
        { method: "dialog" },
        h("button", { autofocus: true }, "Cancel"),
        question.verbs.map((verb) => h("button.danger", { value: verb }, verb)),
      ),
    ),
  h(
    "output",
    {},
    news &&
      h(
        "div.toast",
        { class: news.tone },
        icon(news.tone === "good" ? "check" : "alert"),
        h("div.text", {}, news.text),
        h("button.quiet", { "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
      ),
  ),
];
