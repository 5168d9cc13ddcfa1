// The weekend: the roster until it locks, then rounds, tables, running points and the cut.

import { path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { ownSeat } from "../core/own.js";
import { signedIn } from "../core/session.js";
import { weekendSoFar } from "../parts/finalist.js";
import { seasonStepper, tabs } from "../parts/pickers.js";
import { racePanel } from "../parts/race.js";
import { empty } from "../parts/states.js";
import { roundName, weekendLink } from "../table/listing.js";
import { loadHome } from "./home.js";
import { loadMe } from "./masters.js";
import { orderPanel } from "./order.js";
import { loadRules, podium } from "./reading.js";
import { rosterPanel } from "./roster.js";
import { currentRound, roundView } from "./round.js";

export function weekend(page) {
  let fixed = null;
  async function load() {
    // Read once: the rules, who you are, and with either reply the server's time.
    const [rules, { player_id: you }] = (fixed ??= await Promise.all([
      loadRules(),
      (signedIn() ? loadMe() : loadHome()).catch(() => ({})), // The finals are public, whatever these do.
    ]));
    const season = page.query.get("season") ?? Math.max(rules.first_season, rules.season - 1);
    const finals = await read(path`/v1/seasons/${season}/finals`);
    const roster = finals.state === "pending" && (await read(path`/v1/seasons/${season}/roster`));
    return { rules, you, finals, roster, chosen: Number(page.query.get("round")) };
  }
  let shown = null;
  page.follow(load, (data) => page.show(view((shown = data))), 10);
  addEventListener("masters:own", () => shown && page.show(view(shown)), { signal: page.signal });
}

function view(data) {
  const { finals, roster, rules } = data;
  const own = ownSeat?.season === finals.season && finals.state === "running" && ownSeat.weekend;
  const best = finals.order.slice(0, 3).map((row, index) => ({ ...row, ...finals.results[index] }));
  return h(
    "div.column",
    h("div.heading", h("h1", t("nav.weekend")), seasonStepper("#/weekend", finals.season, rules)),
    own && h("section.panel.own", h("h2", ownSeat.title), weekendSoFar(own)),
    roster && rosterPanel(roster, data.you),
    finals.state === "cancelled" && empty("ship", t("weekend.cancelled")),
    finals.results.length > 0 &&
      h("section.harbour.crowned", h("h2", t(`weekend.${finals.state}`)), podium(best)),
    finals.rounds.length > 0 &&
      h("div.split", rounds(data), h("div", racePanel(finals, rules, data.you), orderPanel(data))),
  );
}

function rounds(data) {
  const { finals, chosen } = data;
  const round = finals.rounds.find((each) => each.number === chosen) ?? currentRound(finals);
  const link = (each) => weekendLink({ season: finals.season, round: each.number });
  return h(
    "section",
    tabs(
      t("weekend.rounds"),
      finals.rounds.map((each) => [link(each), roundName(each.number)]),
      link(round),
    ),
    roundView(data, round),
    round.state === "live" && h("a.button.plain", { href: `#/race?season=${finals.season}` }, t("race.open")),
  );
}
