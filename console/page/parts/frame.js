// @ts-check
// What surrounds every view, and the form that stands in for it all when the port wants a token.
/** @import {Content} from "../lib/dom.js" */
/** @import {Monitor} from "../lib/monitor.js" */
/** @import {Icon} from "./icon.js" */

import { token } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact } from "../lib/format.js";
import { link } from "../lib/route.js";
import { alarms, outage } from "./alarms.js";
import { badge } from "./basics.js";
import { field, submitted } from "./form.js";
import { icon } from "./icon.js";
import { notice } from "./states.js";

const logo = () => h("img", { src: "icon.svg", alt: "", width: 32, height: 32 });

/**
 * @param {{path: string, title: string, icon: Icon}[]} menu
 * @param {string} open The path of the view that is shown.
 * @param {Monitor} monitor
 * @param {Content} content
 */
export function frame(menu, open, monitor, content) {
  const service = monitor.service.value;
  const { total, more } = monitor.parked;
  const entries = menu.map(({ path, title, icon: symbol }) =>
    h(
      "a",
      { href: link(path), "aria-current": path === open && "page" },
      icon(symbol),
      title,
      path === "parked" && total > 0 && badge("warn", [compact(total), more && "+"]),
    ),
  );
  const worst = outage(monitor);
  const [tone, status] = worst ? ["bad", worst.status] : monitor.cluster.value ? ["good", "Live"] : ["plain", "Connecting"];

  return h(
    "div.frame",
    { key: "frame" },
    h(
      "aside",
      {},
      h("a.brand", { href: link("") }, logo(), h("span", {}, h("strong", {}, service?.name), h("small", {}, "troupe console"))),
      h("nav", { "aria-label": "Views" }, entries),
      h(
        "footer",
        {},
        h("span.status", { class: tone }, h("i.swatch"), status),
        token.get() && h("button.quiet", { onclick: signOut }, "Sign out"),
      ),
    ),
    h("main", { tabindex: -1 }, alarms(monitor), content),
  );
}

function signOut() {
  token.forget();
  location.reload();
}

export function signIn() {
  const onsubmit = submitted((values) => {
    token.set(values.token ?? "");
    location.reload();
  });
  return h(
    "form.card.sign-in",
    { onsubmit },
    logo(),
    h("h1", {}, "Sign in to the console"),
    h("p.muted", {}, "This admin port wants a token. It is kept until you close the tab."),
    token.get() && notice("bad", "The node did not accept that token."),
    field(
      "Token",
      "token",
      {},
      { type: "password", required: true, autofocus: true, pattern: "[ -~]+", title: "ASCII characters" },
    ),
    h("button.primary", {}, "Sign in"),
  );
}
