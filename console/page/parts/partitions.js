// @ts-check
// The map of partitions, in their owners' colours, and the nodes.
/** @import {Cluster, Member} from "../../types/api.js" */
/** @import {Monitor} from "../lib/monitor.js" */

import { h } from "../lib/dom.js";
import { compact, count, plural } from "../lib/format.js";
import { badge, table } from "./basics.js";

const colours = 8;

/**
 * @param {Cluster} cluster
 * @param {Monitor} monitor
 */
export function partitions({ members, owners, records }, monitor) {
  const statsOf = (/** @type {Member} */ member) => monitor.stats.value?.nodes.find(({ node }) => node === member.node);
  const colourOf = (/** @type {Member} */ member) =>
    statsOf(member)?.unreachable ? "unreachable" : `colour-${members.indexOf(member) % colours}`;

  const cells = owners.map((owner, partition) =>
    h(
      "li",
      {
        class: colourOf(members[owner]),
        title: `Partition ${partition} is owned by ${members[owner].node} and has ${plural(records[partition], "record")}`,
      },
      partition,
    ),
  );
  const name = (/** @type {Member} */ member) => [
    h("i.swatch", { class: colourOf(member) }),
    member.node,
    " ",
    member.self && badge("plain", "this node"),
    statsOf(member)?.unreachable && badge("bad", "unreachable"),
  ];
  const rate = (/** @type {Member} */ member) => {
    const value = monitor.rates.at(-1)?.value.byNode.get(member.node);
    return value === undefined ? "–" : compact(value);
  };
  const inFlight = (/** @type {Member} */ member) => {
    const stats = statsOf(member);
    return stats && !stats.unreachable ? count(stats.inFlight) : "–";
  };
  return [
    h("ol.partitions", { "aria-label": "Partitions" }, cells),
    table(members, (member) => member.node, [
      { title: "Node", cell: name },
      { title: "Partitions", class: "number", cell: (member) => member.partitions },
      { title: "Commands/s", class: "number", cell: rate },
      { title: "In flight", class: "number", cell: inFlight },
    ]),
  ];
}
