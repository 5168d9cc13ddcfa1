// Your place in the running season, and why.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { ranking } from "../parts/ranking.js";
import { deadline } from "./seat.js";

export function placePanel({ standing, standing_notes: notes, week_ends: weekEnds, player_id, name }) {
  const around = [standing.above, { ...standing, player_id, name }, standing.below].filter(Boolean);
  const week = ({ week: count, state, points, place }) =>
    figure(
      t("week", { number: count }),
      state === "ahead" ? "–" : [number(points), place && h("small", t("place.nth", { place }))],
    );
  return h(
    "section.panel.stack",
    h("h2", t("place.title", { season: standing.season })),
    h(
      "dl.figures.large",
      figure(t("column.place"), standing.place ? number(standing.place) : "–"),
      figure(t("column.points"), number(standing.points)),
      figure(t("column.challenge"), number(standing.challenge_days)),
    ),
    h(
      "ul.notes",
      notes.map(({ text }) => h("li", text)),
    ),
    standing.place &&
      ranking(around, [[t("column.points"), (row) => number(row.points), "sum"]], { you: player_id }),
    h("dl.figures", standing.weeks.map(week)),
    deadline(weekEnds),
  );
}

export const figure = (name, value) => h("div", h("dt", name), h("dd", value));
