// A table as the finals route lists it: its name, its players and, once it has ended, their places.

import { path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { Failure } from "../core/http.js";
import { number, t } from "../core/i18n.js";
import { ranking } from "../parts/ranking.js";
import { notify } from "../parts/states.js";
import { loadRules, tieNote } from "../screens/reading.js";

export const GRAND_FINAL = 5;

export const roundName = (round) =>
  round === GRAND_FINAL ? t("round.final") : t("round", { number: round });

export const weekendLink = ({ season, round }) => `#/weekend?season=${season}&round=${round}`;
export const tableLink = ({ season, id }) => path`#/table/${season}/${id}`;
export const replayLink = ({ season, id }) => path`#/replay/${season}/${id}`;

export function listingsOf(finals, { number: round, tables }, rules) {
  return tables.map((table, index) => ({
    ...table,
    season: finals.season,
    finals,
    rules,
    round,
    ended: table.state === "ended",
    title:
      tables.length > 1 ? t("round.table", { round: roundName(round), number: index + 1 }) : roundName(round),
  }));
}

/** The table with this id, or the one that was dealt in its place. */
export async function loadListing(season, id, knownRules, knownFinals) {
  const [finals, rules] = await Promise.all([
    knownFinals ?? read(path`/v1/seasons/${season}/finals`),
    knownRules ?? loadRules(),
  ]);
  const listing = finals.rounds
    .flatMap((round) => listingsOf(finals, round, rules))
    .find((each) => each.id === id || each.replaces.includes(id));
  if (!listing) throw new Failure(404, "no_such_table");
  return listing;
}

/** Takes the reader from a table that was given up to the one dealt in its place. */
export function leaveForSuccessor(listing) {
  notify(t("table.redealt"));
  location.replace(tableLink(listing));
}

export function tableResult({ players, rules, round }, you) {
  const score = [t("column.score"), (row) => number(row.score)];
  const columns =
    players[0].points === null
      ? [[...score, "sum"]]
      : [score, [t("column.points"), (row) => number(row.points), "sum"]];
  const rows = players.toSorted((a, b) => a.place - b.place);
  const note = (row) => tieNote(row, rules);
  // A bot wins nothing, so with one in the Grand final the table's places are not the medals.
  const hasBots = players.some((player) => player.bot);
  return h(
    "div",
    { class: (round !== GRAND_FINAL || hasBots) && "no-medals" },
    ranking(rows, columns, { you, note }),
    round === GRAND_FINAL && hasBots && h("p.hint", t("race.bots")),
  );
}
