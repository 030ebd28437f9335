// @ts-check
/** @import {Build, Builds, Subscription} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { badge, card, heading, table, when } from "../parts/basics.js";
import { loaded, notice } from "../parts/states.js";

/** The code of a commit that is parked until a build can read it. */
const outdated = "wow.subscription.unknown-event";

/** @type {View} */
export function builds({ signal, monitor }) {
  const found = new Resource(api.builds, signal);
  const parked = new Resource((signal) => api.parked({ code: outdated }, signal), signal);

  function waiting() {
    const { items = [], next } = parked.value ?? {};
    return (
      items.length > 0 &&
      notice(
        "warn",
        h("strong", {}, `Parked until a build can read them: ${plural(items.length, "aggregate")}${next ? " or more" : ""}.`),
        h("a.button", { href: link("parked", { code: outdated }) }, "See which"),
      )
    );
  }

  return () => [
    heading("Builds", "What the nodes run, and the work that waits because a build lacks something."),
    waiting(),
    loaded(found, ({ builds, retired }) => [
      card("Builds", "those that run, and the latest", list(builds)),
      builds.map((build) => lacks(build, monitor.subscriptions.value ?? [])),
      retirements(retired),
    ]),
  ];
}

/** @param {Build[]} builds */
const list = (builds) =>
  table(builds.toReversed(), (build) => build.id, [
    { title: "Build", cell: (b) => [h("strong", {}, `Build ${b.number}`), " ", h("span.code", {}, b.id)] },
    { title: "Accepted", cell: (b) => when(b.accepted) },
    { title: "Nodes", cell: (b) => b.nodes.join(", ") || badge("plain", "Not running") },
  ]);

/**
 * @param {Build} build
 * @param {Subscription[]} subscriptions
 */
function lacks({ number, nodes, lacks }, subscriptions) {
  const backlog = (/** @type {string} */ name) => subscriptions.find((s) => s.name.split("@")[0] === name.split(":")[0])?.lag;
  return (
    nodes.length > 0 &&
    lacks.length > 0 &&
    card(
      `What build ${number} lacks`,
      `on ${plural(nodes.length, "node")}`,
      table(lacks, ({ sort, name }) => `${sort} ${name}`, [
        { title: "Lacks", cell: (l) => [h("strong", {}, l.name), h("p.muted", {}, l.sort)] },
        { title: "Its work", cell: (l) => l.reason },
        {
          title: "Status",
          class: "tight",
          cell: ({ stranded, name }) => [
            stranded ? badge("bad", "No node has it") : badge("info", "Another node has it"),
            !!backlog(name) && h("p.muted", {}, `${plural(backlog(name) ?? 0, "record")} behind`),
          ],
        },
      ]),
    )
  );
}

/** @param {Builds["retired"]} retired */
const retirements = (retired) =>
  retired.length > 0 &&
  card(
    "Retired",
    "stopped in every build",
    table(retired, ({ sort, name }) => `${sort} ${name}`, [
      { title: "Name", cell: (thing) => h("strong", {}, thing.name) },
      { title: "Sort", cell: (thing) => thing.sort },
    ]),
  );
