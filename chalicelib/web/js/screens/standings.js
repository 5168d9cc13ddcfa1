// The season's standings with the cut at 18, and each week's ranking.

import { path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { number, shortNumber, t } from "../core/i18n.js";
import { dayAndTime } from "../core/time.js";
import { seasonStepper, tabs } from "../parts/pickers.js";
import { ranking } from "../parts/ranking.js";
import { empty } from "../parts/states.js";
import { loadRules, tieReason } from "./reading.js";

const INVITED = 18;
const PAGE = 30;
const WEEKS = [1, 2, 3, 4];

export const standings = {
  async load(query) {
    const [season, count] = [query.get("season") ?? "current", Number(query.get("pages")) || 1];
    const [rules, listing] = await Promise.all([loadRules(), pages(season, count)]);
    return { rules, listing };
  },

  view({ rules, listing }, me, remember) {
    const columns = [
      [t("column.best_week"), (row) => number(row.best_week), "lesser wide"],
      [t("column.challenge"), (row) => number(row.challenge_days), "lesser wide"],
      [t("column.coins"), (row) => shortNumber(row.coins), "lesser wide"],
      [t("column.points"), (row) => number(row.points), "sum"],
    ];
    const cut = (row) => row.place === INVITED && t("standings.cut");
    const before = listing.season - 1;
    const more = () => remember("pages", listing.pages + 1);
    return h(
      "section.panel.stack",
      h(
        "div.heading",
        h("h2", t("tab.standings")),
        seasonStepper("#/masters/standings", listing.season, rules),
      ),
      listing.standings.length > 0 && freshness(listing),
      table(listing.standings, columns, rules, me, cut),
      listing.standings.length === 0 &&
        before >= rules.first_season &&
        h("a.button.plain", { href: `#/masters/standings?season=${before}` }, t("place.open", { season: before })),
      listing.next && h("button.button.plain", { onclick: more }, t("standings.more")),
    );
  },
};

export const weeks = {
  async load(query) {
    const week = (count) => read(path`/v1/seasons/${query.get("season") ?? "current"}/weeks/${count}`);
    const [rules, ...listings] = await Promise.all([
      loadRules(),
      ...(query.has("week") ? [query.get("week")] : WEEKS).map(week),
    ]);
    return { rules, listing: listings.find(({ closed }) => !closed) ?? listings.at(-1) };
  },

  view({ rules, listing }, me) {
    const link = (week) => `#/masters/weeks?season=${listing.season}&week=${week}`;
    const columns = [
      [t("column.coins"), (row) => number(row.coins), "lesser"],
      [t("column.points"), (row) => number(row.points), "sum"],
    ];
    const cut = (row) => row.place === rules.week_points.length && t("weeks.cut");
    return h(
      "section.panel.stack",
      h("div.heading", h("h2", t("tab.weeks")), seasonStepper("#/masters/weeks", listing.season, rules)),
      tabs(
        t("tab.weeks"),
        WEEKS.map((week) => [link(week), t("week", { number: week })]),
        link(listing.week),
      ),
      listing.ranking.length > 0 && freshness(listing),
      listing.source === "game" && h("p.hint", t("weeks.from_game")),
      table(listing.ranking, columns, rules, me, cut),
    );
  },
};

/** The first `count` pages. A cursor keeps them all on one snapshot. */
async function pages(season, count) {
  const url = path`/v1/seasons/${season}/standings?limit=${PAGE}`;
  let listing = { ...(await read(url)), pages: 1 };
  while (listing.next && listing.pages < count) {
    const more = await read(url + path`&cursor=${listing.next}`);
    listing = { ...more, pages: listing.pages + 1, standings: [...listing.standings, ...more.standings] };
  }
  return listing;
}

function freshness({ as_of: asOf, final, checking }) {
  if (checking) return h("p.hint", t("standings.checking"));
  return h("p.hint", final ? t("standings.final") : t("standings.as_of", { time: dayAndTime(asOf) }));
}

function table(rows, columns, rules, me, cut) {
  const note = (row) =>
    [
      row.tie_above && t("tie.behind", { reason: tieReason(row.tie_above, row, rules) }),
      row.tie_below &&
        row.tie_below !== row.tie_above &&
        t("tie.ahead", { reason: tieReason(row.tie_below, row, rules) }),
    ]
      .filter(Boolean)
      .join(". ");
  return rows.length
    ? ranking(rows, columns, { you: me?.player_id, note, cut })
    : empty("compass", t("standings.none"));
}
