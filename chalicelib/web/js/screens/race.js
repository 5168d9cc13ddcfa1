// The round being played, with all its tables and the race in one view. It moves on by itself.

import { path, read } from "../core/api.js";
import { config } from "../core/config.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { seasonName } from "../parts/pickers.js";
import { racePanel } from "../parts/race.js";
import { stateBox } from "../parts/states.js";
import { loadHome } from "./home.js";
import { orderPanel } from "./order.js";
import { loadRules } from "./reading.js";
import { currentRound, roundView } from "./round.js";

export function race(page) {
  let rules = null;
  async function load() {
    rules ??= (await Promise.all([loadRules(), loadHome()]))[0]; // Home gives the server's time.
    const season = page.query.get("season") ?? Math.max(rules.first_season, rules.season - 1);
    return { rules, finals: await read(path`/v1/seasons/${season}/finals`) };
  }
  page.follow(load, (data) => page.show(view(data)), 5);
}

function view(data) {
  const { finals, rules } = data;
  const title = `${config.brand.name} · ${seasonName(finals.season)}`;
  if (!finals.rounds.length)
    return stateBox("ship", title, t(finals.state === "cancelled" ? "weekend.cancelled" : "race.not_yet"));
  return h(
    "div.overview",
    h("section.stack", h("h1", title), roundView(data, currentRound(finals))),
    racePanel(finals, rules) ?? orderPanel(data),
  );
}
