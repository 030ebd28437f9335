// @ts-check
// One decided command, as the timeline and the tree of a request show it.
/** @import {Decision, Skip} from "../../types/api.js" */
/** @import {Content} from "../lib/dom.js" */

import { h } from "../lib/dom.js";
import { instant, plural } from "../lib/format.js";
import { withoutDefaultTenant } from "../lib/route.js";
import { badge, facts, json, when } from "./basics.js";

const tones = /** @type {const} */ ({ committed: "good", rejected: "bad", unchanged: "plain" });

/**
 * @param {Decision} decision
 * @param {{subject?: Content, aside: Content, notices?: Content, caused?: Content, open?: boolean}} around
 */
export function decisionItem(decision, { subject, aside, notices, caused, open }) {
  const { command, outcome, version, rejection } = decision;
  return h(
    "li.decision",
    { key: decision.commandId, class: tones[outcome], "aria-current": open && "true" },
    h(
      "div.own",
      {},
      h(
        "header",
        {},
        h("strong", {}, command),
        subject,
        badge(tones[outcome], outcome === "committed" ? `version ${version}` : outcome),
        h("span.aside", {}, aside),
      ),
      rejection && h("p.reason", {}, rejection.message),
      details(decision, open),
      decision.skips?.map(skipNote),
      notices,
    ),
    caused,
  );
}

/** @param {Skip} skip */
function skipNote({ subscription, reason, by, time, commits, timer }) {
  const behind = commits > 1 && `, with the ${plural(commits - 1, "commit")} held behind it`;
  const what = timer ? `The timer ${timer}` : subscription;
  return h(
    "p.reason",
    {},
    badge("warn", "Skipped"),
    ` ${what}`,
    behind,
    `, by ${by}, `,
    when(time),
    reason && `. It had failed with: ${withoutDefaultTenant(reason)}`,
  );
}

/**
 * @param {Decision} decision
 * @param {boolean} [open]
 */
function details({ events, rejection, time, requestId, commandId, origin }, open) {
  return h(
    "details",
    { open },
    h("summary", {}, events.map((event) => event.name).join(", ") || (rejection?.code ?? "no events")),
    events.map((event) => h("figure", {}, events.length > 1 && h("figcaption", {}, event.name), json(event.data))),
    rejection?.details !== undefined && h("figure", {}, json(rejection.details)),
    facts({
      Time: instant(new Date(time)),
      Operator: origin.operator?.id,
      "Request id": requestId,
      "Command id": commandId !== requestId && commandId,
      "Caused by": origin.causationId && withoutDefaultTenant(origin.causationId),
    }),
  );
}
