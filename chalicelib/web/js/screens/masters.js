// The Masters screen: your seat and your place, beside a tab of standings, weeks, prizes and so on.

import { asPlayer, path, reader } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { setServerTime } from "../core/time.js";
import { tabs } from "../parts/pickers.js";
import { describe, failureBox } from "../parts/states.js";
import { signInButton } from "../shell.js";
import { challenge } from "./challenge.js";
import { placePanels } from "./place.js";
import { loadRules, prizes, rules, winners } from "./reading.js";
import { seatPanel } from "./seat.js";
import { standings, weeks } from "./standings.js";

const TAB_SECONDS = 60;
/** The two halves appear together, unless one is this much slower. */
const TOGETHER_MS = 1500;

/** A tab has `load(query)` and `view(loaded, me, remember)`, where `remember` sets a query and loads again. */
const TABS = { standings, weeks, challenge, prizes, rules, winners };

export function masters(page, name) {
  const chosen = Object.hasOwn(TABS, name) ? name : "standings";
  const season = page.query.get("season");
  const link = (tab) => `#/masters/${tab}${season ? path`?season=${season}` : ""}`;
  const links = Object.keys(TABS).map((each) => [link(each), t(`tab.${each}`)]);
  let patient = true;
  // Both halves keep the season that they first showed, even if a new one begins while the page is open.
  let shownSeason = season;

  /** Each half loads and fails by itself, so that neither can blank the other. */
  function half(load, seconds) {
    const state = {};
    const settle = (outcome) => {
      Object.assign(state, { settled: true }, outcome);
      draw();
    };
    const [use, failed] = [(data) => settle({ data, failure: null }), (failure) => settle({ failure })];
    state.refresh = page.follow(load, use, seconds, failed);
    return state;
  }
  async function loadOwn() {
    const [me, rulebook] = await Promise.all([loadMe(shownSeason), loadRules().catch(() => null)]);
    if (me.standing.state !== "ahead") shownSeason ??= me.standing.season;
    return [me, rulebook];
  }
  async function loadTab() {
    const query = new URLSearchParams(page.query);
    if (shownSeason) query.set("season", shownSeason);
    const loaded = await TABS[chosen].load(query);
    const rows = loaded.listing?.standings ?? loaded.listing?.ranking;
    if (rows?.length) shownSeason ??= loaded.listing.season;
    return loaded;
  }
  const own = signedIn() ? half(loadOwn, ([me]) => me.refresh_after) : { settled: true };
  const tab = half(loadTab, TAB_SECONDS);
  page.later(TOGETHER_MS, () => {
    patient = false;
    if (!own.settled || !tab.settled) draw();
  });

  function remember(key, value) {
    page.remember(key, value);
    tab.refresh();
  }

  function draw() {
    if (!(own.settled && tab.settled) && (patient || !(own.data || tab.data))) return;
    const content = tab.failure
      ? failureBox(tab.failure, tab.refresh)
      : tab.data
        ? TABS[chosen].view(tab.data, own.data?.[0], remember)
        : waiting();
    page.show(
      h(
        "div.column",
        h("h1.unseen", t("nav.masters")),
        h(
          "div.split",
          { class: chosen === name && "on-tab" },
          h("div.yours", yours(own, season)),
          h("div.tabbed", tabs(t("nav.masters"), links, link(chosen)), content),
        ),
      ),
    );
  }
}

function yours({ settled, data, failure, refresh }, season) {
  if (!settled) return waiting();
  if (failure?.status === 404 || failure?.status === 400) return null; // The address names no season.
  if (failure)
    return h(
      "section.panel.stack",
      h("h2", describe(failure)),
      h("p", t("place.failed")),
      failure.status === 401
        ? signInButton()
        : h("button.button.plain", { onclick: refresh }, t("error.retry")),
    );
  if (!data) return h("section.panel.invite", h("p", t("sign.why")), signInButton());
  const [me, rulebook] = data;
  // Next season's empty standing is no news to someone in the middle of these finals.
  const atPlay = me.seat.state === "playing" && !season;
  return [seatPanel(me.seat, refresh), !atPlay && placePanels(me, rulebook)];
}

const waiting = () => h("p.panel.hint", { role: "status" }, t("loading"));

export async function loadMe(season) {
  const me = await asPlayer("GET", `/v1/me?${reader()}${season ? path`&season=${season}` : ""}`);
  setServerTime(me.server_time);
  return me;
}
