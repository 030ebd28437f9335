// @ts-check
/** @import {Aggregate, Decision} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Resource } from "../lib/resource.js";
import { link, refQuery } from "../lib/route.js";
import { card, facts, heading, json, pager, table, when } from "../parts/basics.js";
import { decisionItem } from "../parts/decision.js";
import { refFields, search } from "../parts/form.js";
import { parkedNotice } from "../parts/parking.js";
import { empty, loaded, notice } from "../parts/states.js";

/** @type {View} */
export function aggregate({ query, signal, service, monitor }) {
  const top = [
    heading(query.id ?? "Aggregates", query.aggregate ?? "An aggregate's state, and each command that it has decided."),
    search("aggregate", "Look up", refFields(service, query)),
  ];
  if (!query.aggregate || !query.id) {
    return () => [
      top,
      h("section.card", {}, empty("box", "Look up an aggregate", "Enter its id, such as the number of an order.")),
    ];
  }

  const latest = new Resource(() => api.aggregate(query), signal);
  const history = new Resource(() => api.history(query), signal);
  const changed = () => [latest, history, monitor.subscriptions].forEach((resource) => resource.refresh());

  return () => [
    top,
    loaded(latest, (value) => [
      value.parked.map((parked) => parkedNotice(parked, changed)),
      h(
        "div.halves",
        { key: "aggregate" },
        h(
          "div.stack",
          {},
          card(
            "Timeline",
            "the oldest first",
            loaded(history, ({ items }) => h("ol.decisions", {}, items.map(timelineItem))),
          ),
          pager("aggregate", query, history.value?.next),
        ),
        h("div.stack", {}, card("State", `at version ${value.version}`, summary(value), state(value)), timers(value)),
      ),
    ]),
  ];
}

/** @param {Decision} decision */
function timelineItem(decision) {
  const href = link("request", { ...refQuery(decision.ref), commandId: decision.commandId });
  return decisionItem(decision, { aside: [when(decision.time), h("a", { href }, "Effects")] });
}

/** @param {Aggregate} aggregate */
const summary = ({ partition, node, owner, firstTime, lastTime, behind }) =>
  facts({
    Created: firstTime && when(firstTime),
    Changed: lastTime && when(lastTime),
    Partition: partition,
    Node: node,
    Owner: owner,
    "Not yet passed by": behind.join(", "),
  });

/** @param {Aggregate} aggregate */
function state({ state, unreadable }) {
  if (unreadable) return notice("bad", [h("strong", {}, "The state cannot be loaded"), h("p.reason", {}, unreadable)]);
  return state === undefined ? empty("box", "No state yet", "No command has changed this aggregate.") : json(state);
}

/** @param {Aggregate} aggregate */
const timers = ({ timers }) =>
  timers.length > 0 &&
  card(
    "Timers",
    "pending",
    table(timers, (timer) => timer.name, [
      { title: "Timer", cell: (timer) => timer.name },
      { title: "Due", cell: (timer) => when(timer.due) },
    ]),
  );
