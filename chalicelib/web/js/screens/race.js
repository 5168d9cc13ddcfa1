// The Masters on one screen, for a stream that nobody touches: the tables and the race, each round's
// results, the final places, and then the dates of the next Masters.

import { path, read } from "../core/api.js";
import { config } from "../core/config.js";
import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { dayAndTime, now } from "../core/time.js";
import { emblem, icon } from "../parts/art.js";
import { championCard, upcomingList } from "../parts/calendar.js";
import { avatar, nameOf, placeBadge } from "../parts/people.js";
import { seasonName } from "../parts/pickers.js";
import { arrow, levelAtTheLine } from "../parts/race.js";
import { ranking } from "../parts/ranking.js";
import { GRAND_FINAL, listingsOf, replayLink, roundName, tableLink } from "../table/listing.js";
import { loadHome } from "./home.js";
import { loadRules } from "./reading.js";
import { currentRound } from "./round.js";
import { whenItStarts } from "./schedule.js";

const SECONDS = { finals: 5, home: 60 };
/** A round can start as the last table of the round before ends, so that result stays for this long. */
const RESULTS_STAY_MS = 60_000;

export function race(page) {
  let [home, homeAt, rules] = [null, 0, null];
  async function load() {
    if (Math.abs(now() - homeAt) >= SECONDS.home * 1000 || !home?.finals) {
      [home, rules] = await Promise.all([loadHome(), loadRules()]);
      homeAt = now();
    }
    const season = page.query.get("season") ?? home.finals?.season;
    return { home, rules, finals: season && (await read(path`/v1/seasons/${season}/finals`)) };
  }
  const show = (data) => page.show(data.finals?.rounds.length ? weekendView(data) : calendarView(data));
  page.follow(load, show, (data) => (data.finals ? SECONDS.finals : SECONDS.home));
}

function calendarView({ home, finals }) {
  return h(
    "div.overview.between",
    h("header", emblem("anchor", "gold"), h("h1", config.brand.name)),
    finals?.state === "cancelled" && h("p", t("weekend.cancelled")),
    championCard(home.champion),
    h("section.panel", h("h2", t("home.next")), upcomingList(home.upcoming)),
  );
}

function weekendView({ finals, rules }) {
  const round = currentRound(finals);
  const shown = roundToShow(finals, round);
  const tables = listingsOf(finals, shown, rules);
  return h(
    "div.overview",
    h("header", h("h1", `${config.brand.name} · ${seasonName(finals.season)}`), status(finals, round)),
    h("ul.tables", { "data-count": tables.length }, tables.map(tableCard)),
    order(finals),
    h("footer", key(finals, shown, rules)),
  );
}

function roundToShow({ rounds }, round) {
  const justBegun = round.state === "live" && now() - Date.parse(round.starts_at) < RESULTS_STAY_MS;
  const hasMoved = round.stopped || round.tables.some((table) => table.deals_played || table.paused);
  const showsResults = (round.state === "scheduled" || justBegun) && !hasMoved;
  return (showsResults && rounds[round.number - 2]) || round;
}

function status(finals, round) {
  const when = round.state === "scheduled" ? whenItStarts(finals, round) : dayAndTime(round.starts_at);
  return h(
    "p",
    h("b", roundName(round.number)),
    h(`span.chip.is-${round.state}`, t(`round.${round.state}`)),
    h("span", when),
  );
}

function tableCard(listing) {
  const href = { live: tableLink(listing), ended: replayLink(listing) }[listing.state];
  const title = href ? h("a", { href }, listing.title) : listing.title;
  const medals = listing.round < GRAND_FINAL && "no-medals";
  const row = (who) =>
    h(
      "li",
      listing.ended && placeBadge(who.place),
      avatar(who),
      h("bdi", nameOf(who)),
      who.score !== null && h("b", number(who.score)),
      listing.ended && who.points !== null && h("span.won", `+${who.points}`),
      who.side && side(who.side),
    );
  return h(
    "li.tile",
    { "data-key": listing.id, class: listing.paused && "paused" },
    h("header", h("h2", title), h("p.facts", facts(listing))),
    h("ul.company.scored", { class: medals }, peopleAt(listing).map(row)),
  );
}

function facts(listing) {
  if (listing.ended) return t("table.result");
  if (listing.state !== "live") return null;
  if (listing.paused) return h("span.halted", icon("pause"), t("race.paused"));
  return [
    h("span", t("race.deals", { deals: listing.deals_played })),
    h("span", icon("eye"), number(listing.watching), unseen(t("race.watching", listing))),
  ];
}

/** Best first, once the table has scores. */
function peopleAt({ id, round, players, ended, finals }) {
  if (ended) return players.toSorted((a, b) => a.place - b.place);
  const projected = finals.projected.filter((row) => row.table_id === id);
  const earned = (row) => row.round_points[round - 1] ?? 0;
  const sideOf = (row) => finals.cut_round === round && (row.out_after ? "out" : "in");
  if (!projected.length) return players;
  return projected
    .map((row) => ({ ...row, side: sideOf(row) }))
    .sort((a, b) => b.score - a.score || earned(b) - earned(a));
}

const side = (which) =>
  h(`span.side.is-${which}`, icon(which === "in" ? "check" : "cross"), unseen(t(`race.side.${which}`)));

function order({ state, projected, order: standing, cut, cut_round: cutRound }) {
  const [live, over] = [projected.length > 0, ["completed", "abandoned"].includes(state)];
  const rows = live ? projected : standing;
  const isInGrandFinal = (row) => !cut && !row.out_after && state !== "abandoned";
  // The Grand final starts from zero, so its players' weekend points would only mislead.
  const points = (row) => {
    if (row.disqualified) return h("small", t("weekend.disqualified"));
    const wentOutEarlier = !over && (live ? !row.table_id : row.out_after);
    if (wentOutEarlier) return h("span.gone", number(row.points));
    return !isInGrandFinal(row) && [row.crossed && arrow(row.crossed), number(row.points)];
  };
  const line = (row) => row.place === cut && t("weekend.cut", { count: cut, number: cutRound });
  const title = over ? t("weekend.places") : t(live ? "race.title" : "weekend.order");
  return h(
    "section.race.panel",
    { class: !over && "no-medals" },
    h("h2", live && h("span.pulse"), title),
    ranking(rows, [[t("column.points"), points, "sum"]], { cut: line }),
  );
}

/** Explains each sign that is on the screen. */
function key(finals, shown, rules) {
  const { projected, cut_round: cutRound, state } = finals;
  const meaning = (which) => h("span", { "aria-hidden": "true" }, side(which), t(`race.side.${which}`));
  const sentences = [
    shown.stopped && t("round.stopped"),
    shown.state === "ended" && shown.number < GRAND_FINAL && t("race.won"),
    state === "completed" && t("weekend.from_zero"),
    projected.some((row) => row.crossed) && t("race.crossed"),
    levelAtTheLine(finals, rules),
    finals.order.some((row) => row.bot) && t("race.bots"),
  ];
  return [
    shown.state === "live" && cutRound === shown.number && [meaning("in"), meaning("out")],
    sentences.filter(Boolean).map((sentence) => h("span", sentence)),
  ];
}
