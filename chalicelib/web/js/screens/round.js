// One round: when it is played, and all its tables as they stand.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { dayAndTime } from "../core/time.js";
import { icon } from "../parts/art.js";
import { empty } from "../parts/states.js";
import { tableTile } from "../parts/tile.js";
import { listingsOf, replayLink, roundName, tableLink, tableResult } from "../table/listing.js";
import { whenItStarts } from "./schedule.js";

export const currentRound = ({ rounds }) => rounds.find((each) => each.state !== "ended") ?? rounds.at(-1);

export function roundView({ finals, rules, you }, round) {
  const when = round.state === "scheduled" ? whenItStarts(finals, round) : dayAndTime(round.starts_at);
  return [
    h(
      "div.heading",
      h("h2", roundName(round.number), " ", h(`span.chip.is-${round.state}`, t(`round.${round.state}`))),
      h("p.hint", when),
    ),
    round.stopped && h("p", t("round.stopped")),
    round.tables.length
      ? h(
          "ul.tiles",
          listingsOf(finals, round, rules).map((listing) => tile(listing, you)),
        )
      : empty("league", t("weekend.unseated")),
  ];
}

function tile(listing, you) {
  if (listing.state === "live") return liveTile(listing, you);
  if (!listing.ended) return tableTile(listing.title, listing.players, null, listing.seats.includes(you));
  const replay = h("a.button.plain", { href: replayLink(listing) }, icon("play"), t("table.replay"));
  return h(
    "li.panel.stack",
    listing.title !== roundName(listing.round) && h("h3", listing.title),
    tableResult(listing, you),
    replay,
  );
}

function liveTile(listing, you) {
  const { projected, cut_round: cutRound } = listing.finals;
  const earned = (row) => row.round_points[listing.round - 1] ?? 0;
  const people = projected
    .filter((row) => row.table_id === listing.id)
    .map((row) => ({ ...row, side: cutRound === listing.round && (row.out_after ? "out" : "in") }))
    .sort((a, b) => b.score - a.score || earned(b) - earned(a));
  const facts = [
    listing.paused && h("span.halted", icon("pause"), t("race.paused")),
    h("span", t("race.deals", { deals: listing.deals_played })),
    h("span", icon("eye"), t("race.watching", { watching: listing.watching })),
  ];
  return tableTile(listing.title, people, tableLink(listing), listing.seats.includes(you), facts);
}
