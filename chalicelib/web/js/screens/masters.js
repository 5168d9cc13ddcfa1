// The Masters screen: your seat and your place, beside a tab of standings, weeks, prizes and so on.

import { asPlayer, reader } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { setServerTime } from "../core/time.js";
import { tabs } from "../parts/pickers.js";
import { signInButton } from "../shell.js";
import { challenge } from "./challenge.js";
import { placePanel } from "./place.js";
import { prizes, rules, winners } from "./reading.js";
import { seatPanel } from "./seat.js";
import { standings, weeks } from "./standings.js";

/** A tab has `load(query)` and `view(loaded, me)`. */
const TABS = { standings, weeks, challenge, prizes, rules, winners };

export function masters(page, name) {
  const chosen = Object.hasOwn(TABS, name) ? name : "standings";
  const links = Object.keys(TABS).map((each) => [`#/masters/${each}`, t(`tab.${each}`)]);
  // Next season's empty standing is no news to someone in the middle of these finals.
  const atPlay = (me) => me.seat.state === "playing" && !page.query.has("season");
  const view = ([me, loaded]) =>
    h(
      "div.column",
      h("h1.unseen", t("nav.masters")),
      h(
        "div.split",
        { class: chosen === name && "on-tab" },
        h(
          "div.yours",
          me
            ? [seatPanel(me.seat, refresh), !atPlay(me) && placePanel(me)]
            : h("section.panel.invite", h("p", t("sign.why")), signInButton()),
        ),
        h("div.tabbed", tabs(t("nav.masters"), links, `#/masters/${chosen}`), TABS[chosen].view(loaded, me)),
      ),
    );
  const load = () => Promise.all([signedIn() ? loadMe() : null, TABS[chosen].load(page.query)]);
  const refresh = page.follow(load, (data) => page.show(view(data)), 20);
}

export async function loadMe() {
  const me = await asPlayer("GET", `/v1/me?${reader()}`);
  setServerTime(me.server_time);
  return me;
}
