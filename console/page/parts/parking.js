// @ts-check
// Shows why an aggregate is parked, and resumes or skips it, in whichever view it turns up.
/** @import {Filter, Parked, Refusal, Selection, Subscription} from "../../types/api.js" */
/** @import {Monitor} from "../lib/monitor.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, count, plural } from "../lib/format.js";
import { link, withoutDefaultTenant } from "../lib/route.js";
import { redraw } from "../lib/screen.js";
import { badge, versionLink, when } from "./basics.js";
import { ask, tell } from "./feedback.js";
import { notice } from "./states.js";

/**
 * What a pair of buttons acts on.
 * @typedef {object} Target
 * @property {string} name
 * @property {() => Promise<Parked[] | undefined>} list Says which aggregates those are, unless the view was left meanwhile.
 * @property {Filter} [filter] Is set for all that match it.
 * @property {boolean} [resuming]
 */

const refusalsShown = 5;
/** The most aggregates that one request may name. */
const mostRefs = 1000;
const skipFailed = "Skip the one that failed";
const skipAllHeld = "Skip all that are held";

/** An action is under way, or the view does not show its outcome yet. */
let busy = false;

/**
 * @param {Parked[]} items
 * @returns {Target}
 */
export const these = (items) => ({ name: nameOf(items), list: async () => items, resuming: items.every((item) => item.resuming) });

/** @param {Parked[]} items */
const nameOf = (items) => (items.length === 1 ? items[0].ref.id : plural(items.length, "aggregate"));

/**
 * Names each aggregate, so that none is taken that was parked since.
 * @param {Parked[]} items
 * @param {(some: Parked[]) => Selection} rest Gives the other members of the selection of some items.
 * @returns {Selection[]}
 */
function selectionsOf(items, rest = () => ({})) {
  return [...Map.groupBy(items, (item) => item.subscription)].flatMap(([subscription, group]) =>
    [...Map.groupBy(group, (_, i) => Math.floor(i / mostRefs)).values()].map((some) => ({
      ...rest(some),
      subscription,
      refs: some.map((item) => item.ref),
    })),
  );
}

/**
 * @param {Target} target
 * @param {() => Promise<unknown>} changed Is called after either action, whatever came of it, to load the view again.
 * @param {{suffix?: string, primary?: boolean}} look
 */
export function buttons(target, changed, { suffix = "", primary = false } = {}) {
  // Not "disabled", which would take the focus away.
  const idle = !busy && !target.resuming;
  const act = (/** @type {(target: Target) => Promise<void>} */ action) => async (/** @type {Event} */ event) => {
    // By a double click's second half, the next row may have moved under the pointer.
    if (!idle || (event instanceof MouseEvent && event.detail > 1)) return;
    busy = true;
    redraw();
    await action(target).catch((thrown) => tell("bad", `Nothing was done: ${api.Failure.from(thrown).message}`));
    // A store that hangs must not keep the buttons off.
    await Promise.race([changed(), new Promise((done) => setTimeout(done, 3000))]);
    busy = false;
    redraw();
  };
  const props = (/** @type {string} */ verb) => ({ "aria-label": `${verb} ${target.name}`, "aria-disabled": !idle && "true" });
  return [
    h("button", { class: primary && "primary", ...props("Resume"), onclick: act(resume) }, "Resume", suffix),
    h("button.quiet", { ...props("Skip"), onclick: act(skip) }, "Skip", suffix),
  ];
}

/** @param {Target} target */
async function resume({ filter, list }) {
  await change("resume", filter ? [{ ...filter, all: true }] : selectionsOf((await list()) ?? []));
}

/** @param {Target} target */
async function skip({ filter, list }) {
  const items = await list();
  if (!items) return;
  if (!items.length) return tell("good", "Nothing is left to skip.");
  const warning =
    "A commit that is skipped will never be handled, and what is half done stays so. This cannot be undone. " +
    "The commits that are held behind it are then handled, unless you skip them too.";
  const title = `Skip ${filter ? plural(items.length, "aggregate") : nameOf(items)}?`;
  const verb = await ask(title, [filter && h("p.scope", {}, scope(filter)), h("p", {}, warning)], skipFailed, skipAllHeld);
  if (!verb) return;
  // The node refuses an aggregate that has moved on or grown while the dialog was open.
  const selections = selectionsOf(items, (some) => ({
    ...filter,
    allHeld: verb === skipAllHeld,
    shown: some.map(({ version, held }) => ({ version, held })),
  }));
  await change("skip", selections);
}

/** @param {Filter} filter */
function scope(filter) {
  const parts = Object.entries(filter).flatMap(([name, value]) => (value ? [`${name} “${value}”`] : []));
  return `${parts.length ? `The filter is ${parts.join(", ")}.` : "There is no filter."} Any that park from now on are left alone.`;
}

/**
 * @param {"resume" | "skip"} verb
 * @param {Selection[]} selections
 */
async function change(verb, selections) {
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
export const reason = ({ reason, failures = 0, lastFailure }) => [
  h("p.reason", {}, withoutDefaultTenant(reason)),
  lastFailure &&
    h("p.muted", {}, badge("bad", "Failed again"), ` Attempt ${failures + 1}, at ${clock(new Date(lastFailure))}, `, when(lastFailure)),
];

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
 * @param {() => Promise<unknown>} changed
 */
export function parkedNotice(parked, changed) {
  return h(
    "div",
    { key: parked.subscription },
    notice(
      "warn",
      [
        h("strong", {}, `Parked by ${parked.subscription} at `, versionLink(parked.ref, parked.version)),
        reason(parked),
        h("p.muted", {}, h("code", {}, parked.code), " · ", held(parked), " · ", when(parked.since), " · ", outlook(parked)),
      ],
      buttons(these([parked]), changed, { primary: true }),
    ),
  );
}

/** @param {Subscription} subscription */
export const parkedCount = ({ parked, moreParked }) => `${moreParked ? "over " : ""}${plural(parked, "aggregate")}`;

/**
 * Says what it means for a view that a subscription has parked aggregates, and leads to them.
 * @param {Subscription} subscription
 * @param {string} meaning
 */
export const holdNotice = (subscription, meaning) =>
  h(
    "div",
    { key: subscription.name },
    notice(
      "warn",
      [h("strong", {}, `${subscription.name} has parked ${parkedCount(subscription)}.`), " ", meaning],
      h("a.button", { href: link("parked", { subscription: subscription.name }) }, "See why"),
    ),
  );

/**
 * Returns the editions of a projection that have parked aggregates.
 * @param {string} name
 * @param {Monitor} monitor
 */
export const parkedEditions = (name, monitor) =>
  (monitor.subscriptions.value ?? []).filter((s) => s.name.startsWith(`${name}@`) && s.parked > 0);

/**
 * @param {string} name
 * @param {Monitor} monitor
 */
export const projectionHolds = (name, monitor) =>
  parkedEditions(name, monitor).map((s) =>
    holdNotice(s, s.rebuilding ? "The rebuild cannot end until they are resumed or skipped." : "The rows lack their commits."),
  );
