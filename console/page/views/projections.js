// @ts-check
/** @import {Projection} from "../../types/api.js" */
/** @import {View} from "../../types/view.js" */

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, plural } from "../lib/format.js";
import { Resource } from "../lib/resource.js";
import { badge, heading, table } from "../parts/basics.js";
import { ask, tell } from "../parts/feedback.js";
import { empty, loaded } from "../parts/states.js";

/** @type {View} */
export function projections({ signal }) {
  const page = new Resource(api.projections, signal);

  /** @param {string} name */
  async function rebuild(name) {
    const cost = "This reads the whole log again. The present rows are served until the new ones have caught up.";
    if (!(await ask(`Rebuild ${name}?`, cost, "Rebuild"))) return;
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
      { title: "Status", cell: status },
      { title: "Progress", cell: progress },
      {
        title: "",
        class: "tight",
        cell: (p) => h("button", { disabled: p.rebuilding, onclick: () => rebuild(p.name) }, "Rebuild"),
      },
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

/** @param {Projection} projection */
function status({ stalled, rebuilding, outOfOrder }) {
  if (stalled) return [badge("bad", "Stalled"), h("p.reason", {}, stalled)];
  if (rebuilding) return badge("info", "Rebuilding");
  if (outOfOrder)
    return [badge("warn", "Out of order"), h("p.muted", {}, "A resume applied commits late. A rebuild mends that.")];
  return badge("good", "Serving");
}

/** @param {Projection} projection */
const progress = ({ name, done, total }) => [
  h("progress", { value: total ? done / total : 1, "aria-label": `Progress of ${name}` }),
  h("p.muted", {}, `${count(done)} of ${plural(total, "record")}`),
];
