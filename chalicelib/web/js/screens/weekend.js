// The weekend: the roster until it locks, then rounds, tables, running points and the cut.

import { path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { number, shortNumber, t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { countdown, dayAndTime, now } from "../core/time.js";
import { emblem, icon } from "../parts/art.js";
import { METALS } from "../parts/people.js";
import { seasonStepper, tabs } from "../parts/pickers.js";
import { ranking } from "../parts/ranking.js";
import { empty } from "../parts/states.js";
import { tableTile } from "../parts/tile.js";
import { listingsOf, replayLink, roundName, tableLink, tableResult, weekendLink } from "../table/listing.js";
import { loadHome } from "./home.js";
import { loadMe } from "./masters.js";
import { loadRules, podium, tieNote } from "./reading.js";
import { rosterPanel } from "./roster.js";

export function weekend(page) {
  let fixed = null;
  async function load() {
    // Read once: the rules, who you are, and with either reply the server's time.
    const [rules, { player_id: you }] = (fixed ??= await Promise.all([loadRules(), signedIn() ? loadMe() : loadHome()]));
    const season = page.query.get("season") ?? Math.max(rules.first_season, rules.season - 1);
    const finals = await read(path`/v1/seasons/${season}/finals`);
    const roster = finals.state === "pending" && (await read(path`/v1/seasons/${season}/roster`));
    return { rules, you, finals, roster, chosen: Number(page.query.get("round")) };
  }
  page.follow(load, (data) => page.show(view(data)), 10);
}

function view(data) {
  const { finals, roster, rules } = data;
  return h(
    "div.column",
    h("div.heading", h("h1", t("nav.weekend")), seasonStepper("#/weekend", finals.season, rules)),
    roster && rosterPanel(roster, data.you),
    finals.state === "cancelled" && empty("ship", t("weekend.cancelled")),
    finals.results.length > 0 &&
      h("section.harbour.crowned", h("h2", t(`weekend.${finals.state}`)), podium(finals.order.slice(0, 3))),
    finals.rounds.length > 0 && [rounds(data), order(data)],
  );
}

function rounds({ finals, rules, you, chosen }) {
  const round =
    finals.rounds.find((each) => each.number === chosen) ??
    finals.rounds.find((each) => each.state !== "ended") ??
    finals.rounds.at(-1);
  const link = (each) => weekendLink({ season: finals.season, round: each.number });
  const ahead = round.state === "scheduled" && Date.parse(round.starts_at) > now();
  return h(
    "section",
    tabs(t("weekend.rounds"), finals.rounds.map((each) => [link(each), roundName(each.number)]), link(round)),
    h(
      "div.heading",
      h("h2", roundName(round.number), " ", h(`span.chip.is-${round.state}`, t(`round.${round.state}`))),
      h("p.hint", dayAndTime(round.starts_at), ahead && [" · ", countdown(round.starts_at)]),
    ),
    round.tables.length
      ? h("ul.tiles", listingsOf(finals, round, rules).map((listing) => tile(listing, you)))
      : empty("league", t("weekend.unseated")),
  );
}

function tile(listing, you) {
  if (!listing.ended) {
    const href = listing.state === "live" && tableLink(listing);
    return tableTile(listing.title, listing.players, href, listing.seats.includes(you));
  }
  const replay = h("a.button.plain", { href: replayLink(listing) }, icon("play"), t("table.replay"));
  return h("li.panel.stack", h("h3", listing.title), tableResult(listing, you), replay);
}

function order({ finals: { order: rows, cut, results }, rules, you }) {
  const resultOf = (row) => results.find((result) => result.player_id === row.player_id);
  const prize = (draw) => (row) => resultOf(row).prize && draw(resultOf(row).prize, row);
  const played = Math.max(...rows.map((row) => row.round_points.length));
  const byRound = (_, index) => [t("round.short", { number: index + 1 }), (row) => row.round_points[index], `lesser${results.length ? " wide" : ""}`];
  const columns = [
    ...Array.from({ length: played }, byRound),
    [t("column.points"), (row) => number(row.points), "sum"],
    ...(results.length
      ? [
          [t("column.bars"), prize(({ bars }) => number(bars)), "wide"],
          [t("column.coins"), prize(({ coins }) => shortNumber(coins)), "wide"],
          [t("column.prize"), prize(({ keepsake }, row) => h("span", { role: "img", "aria-label": t(`keepsake.${keepsake}`) }, emblem(keepsake, METALS[row.place])))],
        ]
      : []),
  ];
  const note = (row) => {
    const state = resultOf(row)?.prize_state;
    return state === "held" || state === "voided" ? t(`prize.${state}`) : tieNote(row.tie_break, rules);
  };
  const line = (row) => {
    const out = rows[row.place]?.out_after;
    if (out && out !== row.out_after) return t("weekend.out", { number: out });
    return row.place === cut && t("weekend.cut", { count: cut });
  };
  return h(
    "section.panel",
    h("h2", t(results.length ? "weekend.places" : "weekend.order")),
    results.length > 0 && played > 3 && h("p.hint", t("weekend.from_zero")),
    ranking(rows, columns, { you, note, cut: line }),
  );
}
