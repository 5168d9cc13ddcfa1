// Your place in a season and why, and how the last one ended for you.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { seasonStepper } from "../parts/pickers.js";
import { ranking } from "../parts/ranking.js";
import { deadline } from "./seat.js";

export const placePanels = (me, rulebook) => [
  me.last_season && lastSeason(me.last_season),
  place(me, rulebook),
];

const lastSeason = ({ season, title, text }) =>
  h(
    "section.last-season.panel.stack",
    h("h2", title),
    h("p", text),
    h("a.button.plain", { href: `#/masters?season=${season}` }, t("place.open", { season })),
  );

function place(me, rulebook) {
  const { standing, standing_notes: notes, standing_sum: sum, player_id, name, anchor } = me;
  const around = [standing.above, { ...standing, player_id, name, anchor }, standing.below].filter(Boolean);
  const begun = standing.state !== "ahead";
  const choice = rulebook?.season > rulebook?.first_season;
  return h(
    "section.own-place.panel.stack",
    h(
      "div.heading",
      h("h2", choice ? t("place.yours") : t("place.title", { season: standing.season })),
      choice && seasonStepper("#/masters", standing.season, rulebook),
    ),
    begun &&
      h(
        "dl.figures.large",
        figure(t("column.place"), standing.place ? number(standing.place) : "–"),
        figure(t("column.points"), points(standing)),
        figure(t("column.challenge"), standing.left_out ? "–" : number(standing.challenge_days)),
      ),
    h(
      "ul.notes",
      notes.map(({ text }) => h("li", text)),
    ),
    standing.place &&
      ranking(around, [[t("column.points"), (row) => number(row.points), "sum"]], { you: player_id }),
    begun && h("dl.figures", standing.weeks.map(week)),
    sum && h("p.hint", sum, " · ", h("a", { href: "#/masters/rules" }, t("place.scale"))),
    standing.state !== "ended" && deadline(me.week_ends),
  );
}

function points({ points: total, left_out: leftOut, weeks, challenge }) {
  if (leftOut) return "–";
  const counting = [...weeks, ...challenge].some(({ uncounted }) => uncounted === "counting");
  return counting && !total ? "…" : number(total);
}

function week({ week: count, state, points: earned, place: nth, uncounted }) {
  const shown = uncounted === "counting" && !earned ? "…" : number(earned);
  const why = uncounted ? t(`uncounted.${uncounted}`) : nth && t("place.nth", { place: nth });
  return figure(t("week", { number: count }), state === "ahead" ? "–" : [shown, why && h("small", why)]);
}

export const figure = (name, value) => h("div", h("dt", name), h("dd", value));
