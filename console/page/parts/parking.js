// @ts-check
// Shows why an aggregate is parked, and resumes or skips it, in whichever view it turns up.
/** @import {Parked, Refusal, Selection} from "../../types/api.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { badge, when } from "./basics.js";
import { ask, tell } from "./feedback.js";
import { notice } from "./states.js";

/**
 * What a pair of buttons acts on.
 * @typedef {{name: string, selections: Selection[]}} Target
 */

const refusalsShown = 5;
const skipFailed = "Skip the one that failed";
const skipAllHeld = "Skip all that are held";

/**
 * @param {Parked[]} items
 * @returns {Target}
 */
export function these(items) {
  const bySubscription = [...Map.groupBy(items, (item) => item.subscription)];
  return {
    name: items.length === 1 ? items[0].ref.id : plural(items.length, "aggregate"),
    selections: bySubscription.map(([subscription, group]) => ({ subscription, refs: group.map((item) => item.ref) })),
  };
}

/**
 * @param {Target} target
 * @param {() => void} changed Is called after either action, whatever came of it.
 * @param {{suffix?: string, primary?: boolean}} look
 */
export function buttons(target, changed, { suffix = "", primary = false } = {}) {
  const resume = () => change("resume", target).then(changed);
  const skip = async () => {
    const warning =
      "A commit that is skipped will never be handled, and what is half done stays so. This cannot be undone. " +
      "The commits that are held behind it are then handled, unless you skip them too.";
    const verb = await ask(`Skip ${target.name}?`, warning, skipFailed, skipAllHeld);
    const selections = target.selections.map((selection) => ({ ...selection, allHeld: verb === skipAllHeld }));
    if (verb) await change("skip", { ...target, selections }).then(changed);
  };
  return [
    h("button", { class: primary && "primary", "aria-label": `Resume ${target.name}`, onclick: resume }, "Resume", suffix),
    h("button.quiet", { "aria-label": `Skip ${target.name}`, onclick: skip }, "Skip", suffix),
  ];
}

/**
 * @param {"resume" | "skip"} verb
 * @param {Target} target
 */
async function change(verb, { selections }) {
  let changed = 0;
  /** @type {Refusal[]} */
  const refused = [];
  const summary = () => `${verb === "resume" ? "Resuming" : "Skipped"} ${plural(changed, "aggregate")}.`;
  try {
    for (const selection of selections) {
      /** @type {string | undefined} */
      let after;
      do {
        const some = await api.change(verb, { ...selection, after });
        changed += some.changed;
        refused.push(...some.refused);
        after = some.next;
      } while (after);
    }
  } catch (thrown) {
    return tell("bad", [
      changed > 0 && h("p", {}, summary()),
      `The ${verb} was not confirmed: ${api.Failure.from(thrown).message}`,
    ]);
  }
  tell(refused.length ? "bad" : "good", [
    summary(),
    refused.slice(0, refusalsShown).map(({ ref, reason }) => h("p", {}, `${ref.id}: ${reason}`)),
    refused.length > refusalsShown && h("p", {}, `${count(refused.length - refusalsShown)} more were refused.`),
  ]);
}

/** @param {Parked} parked */
export const reason = (parked) => h("p.reason", {}, parked.reason);

/** @param {Parked} parked */
export const held = (parked) => `${plural(parked.held, parked.subscription === "wow/timers" ? "timer" : "commit")} held`;

/**
 * Says what will happen if nobody does anything.
 * @param {Parked} parked
 */
export function outlook({ resuming, awaits, nextRetry }) {
  if (resuming) return badge("info", "Resuming");
  if (awaits) return `Waits for ${awaits}`;
  return nextRetry ? ["Retry ", when(nextRetry)] : "Waits for you";
}

/**
 * @param {Parked} parked
 * @param {() => void} changed
 */
export function parkedNotice(parked, changed) {
  return h(
    "div",
    { key: parked.subscription },
    notice(
      "warn",
      [
        h("strong", {}, `Parked by ${parked.subscription} at version ${parked.version}`),
        reason(parked),
        h("p.muted", {}, h("code", {}, parked.code), " · ", held(parked), " · ", when(parked.since), " · ", outlook(parked)),
      ],
      buttons(these([parked]), changed, { primary: true }),
    ),
  );
}
