// The weekend's order: points round by round, each cut, the tie-breaks, and in the end the prizes.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { emblem } from "../parts/art.js";
import { METALS } from "../parts/people.js";
import { ranking } from "../parts/ranking.js";
import { tieNote } from "./reading.js";

export function orderPanel({ finals: { state, order, cut, results }, rules, you }) {
  const awarded = results.length > 0;
  const rows = order.map((row) => ({ ...row, ...results.find((each) => each.player_id === row.player_id) }));
  const note = (row) =>
    ["held", "voided"].includes(row.prize_state)
      ? t(`prize.${row.prize_state}`)
      : tieNote(row.tie_break, rules);
  const lineUnder = (row) => {
    const out = rows[row.place]?.out_after; // Of the next row, since places count from 1.
    if (out && out !== row.out_after) return t("weekend.out", { number: out });
    return row.place === cut && t("weekend.cut", { count: cut });
  };
  return h(
    "section.panel",
    h("h2", t(awarded ? "weekend.places" : "weekend.order")),
    state === "completed" && h("p.hint", t("weekend.from_zero")),
    ranking(rows, columns(rows, awarded), { you, note, cut: lineUnder }),
  );
}

function columns(rows, awarded) {
  const length = Math.max(...rows.map((row) => row.round_points.length));
  const look = awarded ? "lesser wide" : "lesser";
  const round = (_, index) => [
    t("round.short", { number: index + 1 }),
    (row) => row.round_points[index],
    look,
  ];
  const points = [t("column.points"), (row) => number(row.points), "sum"];
  const bars = [t("column.bars"), (row) => row.prize && number(row.prize.bars), "wide"];
  const prize = [t("column.prize"), (row) => row.prize && keepsake(row.prize.keepsake, row.place)];
  return [...Array.from({ length }, round), points, ...(awarded ? [bars, prize] : [])];
}

const keepsake = (kind, place) =>
  h("span", { role: "img", "aria-label": t(`keepsake.${kind}`) }, emblem(kind, METALS[place]));
