// @ts-check
// Opens the view that the URL names.
/** @import {View} from "../types/view.js" */
/** @import {Content} from "./lib/dom.js" */
/** @import {Icon} from "./parts/icon.js" */

import { h } from "./lib/dom.js";
import { Monitor } from "./lib/monitor.js";
import { current } from "./lib/route.js";
import { show } from "./lib/screen.js";
import { forgetPointer } from "./parts/chart.js";
import { feedback, withdraw } from "./parts/feedback.js";
import { frame, signIn } from "./parts/frame.js";
import { empty, loaded } from "./parts/states.js";
import { aggregate } from "./views/aggregate.js";
import { aggregates } from "./views/aggregates.js";
import { builds } from "./views/builds.js";
import { erasures } from "./views/erasures.js";
import { overview } from "./views/overview.js";
import { parked } from "./views/parked.js";
import { projections } from "./views/projections.js";
import { request } from "./views/request.js";
import { rows } from "./views/rows.js";
import { skips } from "./views/skips.js";
import { timers } from "./views/timers.js";

/** @type {{path: string, title: string, icon: Icon, view: View}[]} */
const menu = [
  { path: "", title: "Overview", icon: "pulse", view: overview },
  { path: "parked", title: "Parked", icon: "pause", view: parked },
  { path: "skips", title: "Skips", icon: "skip", view: skips },
  { path: "timers", title: "Timers", icon: "clock", view: timers },
  { path: "projections", title: "Projections", icon: "table", view: projections },
  { path: "aggregate", title: "Aggregates", icon: "box", view: (visit) => (visit.query.aggregate && visit.query.id ? aggregate : aggregates)(visit) },
  { path: "request", title: "Requests", icon: "tree", view: request },
  { path: "builds", title: "Builds", icon: "layers", view: builds },
  { path: "erasures", title: "Erasures", icon: "bin", view: erasures },
];

/** @type {{path: string, title: string, under?: string, view: View}[]} */
const views = [...menu, { path: "rows", title: "Rows", under: "projections", view: rows }];

/** @type {{title: string, under?: string, view: View}} */
const unknown = { title: "Not found", view: () => () => empty("box", "There is no such view", "Pick one from the menu.") };

const session = new AbortController();
const monitor = new Monitor(session.signal);
let visit = new AbortController();

function open() {
  visit.abort();
  withdraw();
  forgetPointer();
  visit = new AbortController();
  const signal = AbortSignal.any([session.signal, visit.signal]);
  const { view: path, query } = current();
  const { title, under = path, view } = views.find((entry) => entry.path === path) ?? unknown;
  const key = location.hash;
  /** @type {(() => Content) | undefined} */
  let draw;

  show(() => {
    if (monitor.service.failure?.status === 401) {
      session.abort();
      return signIn();
    }
    document.title = [query.id, title, monitor.service.value?.name, "troupe"].filter(Boolean).join(" · ");
    const content = loaded(monitor.service, (service) => {
      draw ??= view({ query, signal, service, monitor });
      return h("div.view", { key }, draw());
    });
    return [frame(menu, under, monitor, content), feedback()];
  });
}

addEventListener("hashchange", () => {
  open();
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
});
open();
