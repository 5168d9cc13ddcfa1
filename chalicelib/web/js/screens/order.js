// The weekend's order: points round by round, each cut, the tie-breaks, and in the end the prizes.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { emblem } from "../parts/art.js";
import { METALS } from "../parts/people.js";
import { ranking } from "../parts/ranking.js";
import { tieNote } from "./reading.js";

export function orderPanel({ finals: { state, order, cut, cut_round: cutRound, results }, rules, you }) {
  const awarded = results.length > 0;
  const rows = order.map((row) => ({ ...row, ...results.find((each) => each.player_id === row.player_id) }));
  const note = (row) => {
    if (row.disqualified) return t("weekend.disqualified");
    return row.prize_state === "voided" ? t("prize.voided") : tieNote(row, rules);
  };
  const lineUnder = (row) => {
    const out = rows[row.place]?.out_after; // Of the next row, since places count from 1.
    if (out && out !== row.out_after) return t("weekend.out", { number: out });
    return row.place === cut && t("weekend.cut", { count: cut, number: cutRound });
  };
  return h(
    "section.panel",
    { class: !["completed", "abandoned"].includes(state) && "no-medals" },
    h("h2", t(awarded ? "weekend.places" : "weekend.order")),
    state === "completed" && h("p.hint", t("weekend.from_zero")),
    ranking(rows, columns(rows, awarded), { you, note, cut: lineUnder }),
    rows.some(isPending) && h("p.hint", t("weekend.pending")),
  );
}

const isPending = (row) => row.pending_points !== null;

const pointsByRound = (row) =>
  isPending(row) ? [...row.round_points, h("i.pending", `+${row.pending_points}`)] : row.round_points;

function columns(rows, awarded) {
  const length = Math.max(...rows.map((row) => pointsByRound(row).length));
  const won = (row) => row.prize_state !== "voided" && row.prize;
  const look = awarded ? "lesser wide" : "lesser";
  const round = (_, index) => [
    t("round.short", { number: index + 1 }),
    (row) => pointsByRound(row)[index],
    look,
  ];
  const points = [t("column.points"), (row) => number(row.points), "sum"];
  const bars = [t("column.bars"), (row) => won(row) && number(row.prize.bars), "wide"];
  const prize = [t("column.prize"), (row) => won(row) && keepsake(row.prize.keepsake, row.place)];
  return [...Array.from({ length }, round), points, ...(awarded ? [bars, prize] : [])];
}

const keepsake = (kind, place) =>
  h("span", { role: "img", "aria-label": t(`keepsake.${kind}`) }, emblem(kind, METALS[place]));
