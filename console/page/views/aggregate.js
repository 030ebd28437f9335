// @ts-check
/** @import {Aggregate, Decision, Erasure} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Resource } from "../lib/resource.js";
import { link, refQuery } from "../lib/route.js";
import { card, facts, heading, json, pager, table, when } from "../parts/basics.js";
import { decisionItem } from "../parts/decision.js";
import { actions, stage } from "../parts/erasure.js";
import { refFields, search } from "../parts/form.js";
import { parkedNotice } from "../parts/parking.js";
import { empty, loaded, notice } from "../parts/states.js";

const erasureEvents = ["wow.forgotten", "wow.deleted", "wow.erased"];

/** @type {View} */
export function aggregate({ query, signal, service, monitor }) {
  const top = [
    heading(query.id ?? "", query.aggregate ?? ""),
    search("aggregate", "Look up", refFields(service, query, { placeholder: "Any" })),
  ];
  const latest = new Resource((signal) => api.aggregate(query, signal), signal);
  const history = new Resource((signal) => api.history(query, signal), signal);
  const changed = () => Promise.all([latest, history, monitor.subscriptions].map((resource) => resource.refresh()));

  /** @type {Resource<Erasure> | undefined} Few aggregates have one, so it is asked for only if the timeline shows its trace. */
  let erasure;
  function erasureNotice() {
    if (history.value?.items.some(({ events }) => events.some(({ name }) => erasureEvents.includes(name)))) {
      erasure ??= new Resource((signal) => api.erasure(query, signal), signal);
    }
    const status = erasure?.value;
    return status && notice("info", [h("strong", {}, `Erasure: ${actions[status.action]}`), " ", stage(status)]);
  }

  /** @param {Decision} decision */
  function timelineItem(decision) {
    const href = link("request", { ...refQuery(decision.ref), commandId: decision.commandId });
    const open = decision.outcome === "committed" && String(decision.version) === query.version;
    return decisionItem(decision, { aside: [when(decision.time), h("a", { href }, "Effects")], open });
  }

  const order = query.version
    ? [`from version ${query.version} back · `, h("a", { href: link("aggregate", { ...query, version: "", after: "" }) }, "Latest")]
    : "the newest first";

  return () => [
    top,
    loaded(latest, (value) => [
      erasureNotice(),
      value.parked.map((parked) => parkedNotice(parked, changed)),
      h(
        "div.halves",
        { key: "aggregate" },
        h(
          "div.stack",
          {},
          card(
            "Timeline",
            order,
            loaded(history, ({ items }) => h("ol.decisions", {}, items.map(timelineItem))),
          ),
          pager("aggregate", query, history.value?.next),
        ),
        h("div.stack", {}, card("State", value.version > 0 && `at version ${value.version}`, summary(value), state(value, erasure?.value)), timers(value)),
      ),
    ]),
  ];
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

/**
 * @param {Aggregate} aggregate
 * @param {Erasure | undefined} erasure
 */
function state({ state, unreadable }, erasure) {
  if (state === undefined && erasure && erasure.action !== "forget") return empty("bin", "Deleted", "It takes no more commands.");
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
