// @ts-check
/** @import {Subscription} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */
/** @import {Monitor} from "../lib/monitor.js" */

import { h } from "../lib/dom.js";
import { compact, count, duration, plural } from "../lib/format.js";
import { link, withoutDefaultTenant } from "../lib/route.js";
import { badge, card, heading, table } from "../parts/basics.js";
import { chart } from "../parts/chart.js";
import { partitions } from "../parts/partitions.js";
import { empty, loaded, notice } from "../parts/states.js";

/** @type {View} */
export function overview({ service, monitor }) {
  const { cluster } = monitor;
  return () => [
    heading("Overview", `All nodes of ${service.name}, as they are now.`),
    parkedNote(monitor),
    h("div.thirds", { key: "charts" }, throughput(monitor), latency(monitor), lag(monitor)),
    h(
      "div.halves",
      { key: "tables" },
      card(
        "Partitions",
        cluster.value && `${service.partitions} on ${plural(cluster.value.members.length, "node")}`,
        loaded(cluster, (value) => partitions(value, monitor)),
      ),
      card("Subscriptions", "by saved progress", loaded(monitor.subscriptions, subscriptions)),
    ),
  ];
}

/** @param {Monitor} monitor */
const parkedNote = ({ parked: { total, more } }) =>
  total > 0 &&
  notice(
    "warn",
    [h("strong", {}, `${more ? "Over " : ""}${plural(total, "aggregate")} ${total === 1 ? "is" : "are"} parked.`), " All others go on."],
    h("a.button", { href: link("parked") }, "See why"),
  );

/** @param {Monitor} monitor */
const throughput = ({ rates, stats }) =>
  chart({
    stale: stats.failure && stats.time,
    title: "Throughput",
    about: "commands a second",
    samples: rates,
    format: compact,
    series: [
      { name: "Committed", colour: "colour-0", of: (r) => r.committed },
      { name: "Rejected", colour: "colour-3", of: (r) => r.rejected },
      { name: "Failed", colour: "bad", of: (r) => r.failed },
    ],
  });

/** @param {Monitor} monitor */
const latency = ({ rates, stats, cluster }) =>
  chart({
    stale: [cluster, stats].find(({ failure }) => failure)?.time,
    title: "Latency",
    about: "from admitted to synced",
    samples: cluster.failure ? rates.filter(({ time }) => time <= cluster.time.getTime()) : rates,
    format: duration,
    series: [
      { name: "Median", colour: "colour-0", of: (r) => r.median },
      { name: "99th percentile", colour: "colour-1", of: (r) => r.p99 },
    ],
  });

/** @param {Monitor} monitor */
function lag({ lags, subscriptions }) {
  const kinds = Object.entries({ saga: "Sagas", projection: "Projections", timers: "Timers" });
  const series = kinds.flatMap(([kind, name], i) => {
    const of = (/** @type {Subscription[]} */ all) =>
      1000 * Math.max(0, ...all.filter((s) => s.kind === kind && !s.rebuilding).map((s) => s.lagSeconds));
    return subscriptions.value?.some((s) => s.kind === kind) ? [{ name, colour: `colour-${i}`, of }] : [];
  });
  return chart({ title: "Lag", about: "of the one furthest behind", samples: lags, format: duration, series, stale: subscriptions.failure && subscriptions.time });
}

/** @param {Subscription[]} all */
function subscriptions(all) {
  if (!all.length) return empty("pulse", "No subscriptions", "This service has no sagas, projections or timers.");
  const parked = (/** @type {Subscription} */ s) =>
    s.parked
      ? h("a", { href: link("parked", { subscription: s.name }) }, badge("warn", [count(s.parked), s.moreParked && "+"]))
      : 0;
  return table(all, (s) => s.name, [
    {
      title: "Name",
      cell: (s) => [h("strong", {}, s.name), h("p.muted", {}, s.kind), s.stalled && h("p.reason", {}, `Stalled: ${withoutDefaultTenant(s.stalled)}`)],
    },
    { title: "Records behind", class: "number", cell: (s) => count(s.lag) },
    { title: "Lag", class: "number", cell: (s) => (s.rebuilding ? badge("info", "Rebuilding") : s.lag ? duration(1000 * s.lagSeconds) : "–") },
    { title: "Parked", class: "number", cell: parked },
  ]);
}
