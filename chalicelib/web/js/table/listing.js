// A table as the finals route lists it: its name, its players and, once it has ended, their places.

import { path, read } from "../core/api.js";
import { Failure } from "../core/http.js";
import { number, t } from "../core/i18n.js";
import { ranking } from "../parts/ranking.js";
import { loadRules, tieNote } from "../screens/reading.js";

const GRAND_FINAL = 5;

export const roundName = (round) =>
  round === GRAND_FINAL ? t("round.final") : t("round", { number: round });

export const weekendLink = ({ season, round }) => `#/weekend?season=${season}&round=${round}`;
export const tableLink = ({ season, id }) => path`#/table/${season}/${id}`;
export const replayLink = ({ season, id }) => path`#/replay/${season}/${id}`;

export function listingsOf({ season }, { number: round, tables }, rules) {
  return tables.map((table, index) => ({
    ...table,
    season,
    rules,
    round,
    ended: table.state === "ended",
    title:
      tables.length > 1 ? t("round.table", { round: roundName(round), number: index + 1 }) : roundName(round),
  }));
}

export async function loadListing(season, id) {
  const [finals, rules] = await Promise.all([read(path`/v1/seasons/${season}/finals`), loadRules()]);
  const listing = finals.rounds
    .flatMap((round) => listingsOf(finals, round, rules))
    .find((each) => each.id === id);
  if (!listing) throw new Failure(404, "no_such_table");
  return listing;
}

export function tableResult({ players, rules }, you) {
  const score = [t("column.score"), (row) => number(row.score)];
  const columns =
    players[0].points === null
      ? [[...score, "sum"]]
      : [score, [t("column.points"), (row) => number(row.points), "sum"]];
  const rows = players.toSorted((a, b) => a.place - b.place);
  return ranking(rows, columns, { you, note: (row) => tieNote(row.tie_break, rules) });
}
