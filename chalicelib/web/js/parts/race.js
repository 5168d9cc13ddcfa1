// The live race: who is in and who is out if every table ended now, and who has just crossed the line.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { ranking } from "./ranking.js";

const ARROWS = { in: "▲", out: "▼" };

/** A player who is `seated` sees only their table and the rows at the cut, to save room. */
export function racePanel(finals, rules, you, seated) {
  const { projected, rounds, cut, cut_round: cutRound } = finals;
  const field = projected.filter((row) => row.table_id);
  if (!field.length) return null;
  const matters = (row) => row.table_id === seated || row.crossed || [cut, cut + 1].includes(row.place);
  const { tables } = rounds.find((round) => round.state === "live");
  const tableNumber = (row) => String(tables.findIndex(({ id }) => id === row.table_id) + 1);
  const score = [t("column.score"), (row) => number(row.score)];
  const points = (row) => [row.crossed && arrow(row.crossed), number(row.points)];
  const columns = cut
    ? [[t("column.table"), tableNumber, "lesser"], score, [t("column.points"), points, "sum"]]
    : [[...score, "sum"]];
  const line = (row) => row.place === cut && t("weekend.cut", { count: cut, number: cutRound });
  const note = (row) => row.disqualified && t("weekend.disqualified");
  const level = levelAtTheLine(finals, rules);
  return h(
    "section.race.panel.no-medals",
    h("h2", h("span.pulse"), t("race.title")),
    ranking(seated ? field.filter(matters) : field, columns, { you, note, cut: line }),
    field.some((row) => row.crossed) && h("p.hint", t("race.crossed")),
    level && h("p.hint", level),
    field.some((row) => row.bot) && h("p.hint", t("race.bots")),
  );
}

/** Says which tie-break decides, if the players on either side of the line have the same points. */
export function levelAtTheLine({ projected, cut }, rules) {
  const isLevel = cut && projected.length > 0 && projected[cut - 1].points === projected[cut].points;
  return isLevel && t("race.level", { reason: rules.tie_breaks[projected[cut].tie_break] });
}

export const arrow = (side) =>
  h(`span.crossed.is-${side}`, { role: "img", "aria-label": t(`race.${side}`) }, ARROWS[side]);
