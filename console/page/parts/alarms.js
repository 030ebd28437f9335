// @ts-check
// What is wrong with the service as a whole. It stands at the top of every view.
/** @import {LostNode} from "../../types/api.js" */
/** @import {Content} from "../lib/dom.js" */
/** @import {Monitor} from "../lib/monitor.js" */

import { h } from "../lib/dom.js";
import { redraw } from "../lib/screen.js";
import { when } from "./basics.js";
import { notice } from "./states.js";

/**
 * Returns the worst that is known, with its short name. While there is such an outage, no figure can be trusted.
 * @param {Monitor} monitor
 * @returns {{status: string, title: string, text: string} | undefined}
 */
export function outage({ service, cluster, rates }) {
  if (service.failure) {
    const text = "What you see is out of date. The page keeps trying, and the console of any other node shows the same service.";
    return { status: "Offline", title: "The node does not answer.", text };
  }
  if (cluster.failure && cluster.failure.status > 0) {
    const text = "Commands, sagas and projections may be at a standstill. Grey figures are out of date.";
    return { status: "Store down", title: "This node cannot read its store.", text };
  }
  if (rates.at(-1)?.value.failing) {
    return { status: "Failing", title: "Most commands fail.", text: "The nodes' logs say why. The store may not take writes." };
  }
  return undefined;
}

/** @type {(title: Content, text: Content, actions?: Content) => Content} */
const alarm = (title, text, actions) => notice("bad", [h("strong", {}, title), h("p", {}, text)], actions);

/** @param {Monitor} monitor */
export function alarms(monitor) {
  const worst = monitor.service.value && outage(monitor);
  const { nodes = [], lost = [] } = monitor.stats.value ?? {};
  return [
    worst && h("div.outage", { key: "outage" }, alarm(worst.title, worst.text)),
    nodes.map((node) => node.unreachable && h("div", { key: node.node }, alarm(`${node.node} is unreachable`, node.unreachable))),
    lost.map((node) => !sessionStorage.getItem(lossKey(node)) && h("div", { key: node.node }, loss(node))),
  ];
}

/** @param {LostNode} lost */
const lossKey = ({ node, time }) => `troupe-lost ${node} ${time}`;

/** @param {LostNode} lost */
function loss(lost) {
  const dismiss = () => {
    sessionStorage.setItem(lossKey(lost), "seen");
    redraw();
  };
  return alarm(
    [`${lost.node} was lost `, when(lost.time)],
    "It crashed or was cut off, and is not back. The other nodes have taken over its partitions.",
    h("button", { onclick: dismiss }, "Dismiss"),
  );
}
