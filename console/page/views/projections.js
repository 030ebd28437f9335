// @ts-check
/** @import {Projection, Subscription} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { link, withoutDefaultTenant } from "../lib/route.js";
import { badge, heading, table } from "../parts/basics.js";
import { ask, tell } from "../parts/feedback.js";
import { parkedCount, parkedEditions } from "../parts/parking.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function projections({ signal, service, monitor }) {
  const page = new Resource(api.projections, signal);

  /** @param {Projection} projection */
  function actions({ name, rebuilding }) {
    if (service.projections.find((p) => p.name === name)?.tables) return h("span.muted", {}, "In SQL tables");
    return h(
      "div.actions",
      {},
      h("a.button", { href: link("rows", { projection: name }) }, "Rows"),
      // Not "disabled", which would take the focus away.
      h("button", { "aria-disabled": rebuilding && "true", onclick: () => rebuilding || rebuild(name) }, "Rebuild"),
    );
  }

  /** @param {string} name */
  async function rebuild(name) {
    const cost = "This reads the whole log again. The present rows are served until the new ones have caught up.";
    if (!(await ask(`Rebuild ${name}?`, h("p", {}, cost), "Rebuild"))) return;
    await api.rebuild(name).then(
      () => tell("good", `Rebuilding ${name}.`),
      (thrown) => tell("bad", `The rebuild was not confirmed: ${api.Failure.from(thrown).message}`),
    );
    await page.refresh();
  }

  /** @param {Projection[]} items */
  const list = (items) =>
    table(items, (p) => p.name, [
      { title: "Projection", cell: (p) => h("strong", {}, p.name) },
      { title: "Revision", cell: (p) => (p.latest > p.served ? `${p.served}, with ${p.latest} to come` : p.served) },
      { title: "Status", cell: (p) => status(p, parkedEditions(p.name, monitor)) },
      { title: "Progress", cell: progress },
      { title: "", class: "tight", cell: actions },
    ]);

  return () => [
    heading("Projections", "Rows that are derived from the log, and how much of it they reflect."),
    h(
      "section.card",
      {},
      loaded(page, ({ items }) => (items.length ? list(items) : empty("table", "No projections", "This service declares none."))),
    ),
  ];
}

/**
 * @param {Projection} projection
 * @param {Subscription[]} parked Its editions that have parked aggregates.
 */
function status({ stalled, rebuilding, outOfOrder }, parked) {
  const holds = parked.map((s) =>
    h(
      "p.muted",
      {},
      s.rebuilding ? "The rebuild has parked " : "The served rows lack the commits of ",
      h("a", { href: link("parked", { subscription: s.name }) }, parkedCount(s)),
      s.rebuilding ? ". Resume or skip to let it end." : ", now parked.",
    ),
  );
  if (stalled) return [badge("bad", "Stalled"), h("p.reason", {}, withoutDefaultTenant(stalled)), holds];
  if (parked.length) return [badge("warn", parked.some((s) => s.rebuilding) ? "Rebuild held up" : "Incomplete"), holds];
  if (rebuilding) return badge("info", "Rebuilding");
  if (outOfOrder)
    return [badge("warn", "Out of order"), h("p.muted", {}, "A resume applied commits late. A rebuild fixes that.")];
  return badge("good", "Serving");
}

/** @param {Projection} projection */
const progress = ({ name, done, total }) => [
  h("progress", { value: total ? done / total : 1, "aria-label": `Progress of ${name}` }),
  h("p.muted", {}, `${count(done)} of ${plural(total, "record")}`),
];
