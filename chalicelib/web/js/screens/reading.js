// The Masters screen's tabs that are only read: prizes, rules and past winners.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language, number, t } from "../core/i18n.js";
import { emblem, medallion } from "../parts/art.js";
import { METALS, person } from "../parts/people.js";
import { goods } from "../parts/prize.js";
import { empty } from "../parts/states.js";

export const loadRules = () => read(`/v1/rules?lang=${language}`);

/** Names a tie-break with the row's own figure for it, because a phone has no room for those columns. */
export function tieReason(code, row, rulebook) {
  const figures = code === "latest_round" ? row.round_points : [row[code]];
  const words = rulebook.tie_breaks[code];
  return figures.every(Number.isFinite) ? `${words} (${figures.map(number).join(" + ")})` : words;
}

export const tieNote = (row, rulebook) =>
  row.tie_break && t("tie.decided", { reason: tieReason(row.tie_break, row, rulebook) });

export const prizes = {
  load: () => read(`/v1/prizes?lang=${language}`),
  view: (table) => [h("ol.prizes", table.prizes.map(prizeRow)), table.notes.map((note) => h("p.hint", note))],
};

export const rules = {
  load: loadRules,
  view: ({ sections, week_points: points }) =>
    sections.map((section) => ruleSection(section, section.code === "qualifying" && scale(points))),
};

export const winners = {
  load: () => read(`/v1/winners?lang=${language}`),
  view: ({ winners: past }) => (past.length ? past.map(pastMasters) : empty("anchor", t("winners.none"))),
};

const pastMasters = ({ season, label, podium: best }) =>
  h("section.panel.stack", h("h2", h("a", { href: `#/weekend?season=${season}` }, label)), podium(best));

const scale = (points) => [
  h("h3", t("rules.scale")),
  h(
    "dl.scale.figures",
    points.map((each, index) =>
      h("div", h("dt", t("place.nth", { place: index + 1 })), h("dd", number(each))),
    ),
  ),
];

export const ruleSection = ({ title, paragraphs }, more) =>
  h(
    "section.panel.prose",
    h("h2", title),
    paragraphs.map((text) => h("p", text)),
    more,
  );

export function podium(best) {
  const step = (one) =>
    h(
      `li.${METALS[one.place]}`,
      one.prize_state !== "voided" && medallion(one.bot ? "bot" : "anchor", METALS[one.place]),
      person(one),
      h("b.plinth", String(one.place)),
    );
  return h("ol.podium", best.map(step));
}

function prizeRow(row) {
  return h(
    "li.panel",
    emblem(row.keepsake, METALS[row.first_place]),
    h(
      "div",
      h(
        "h2",
        t(row.first_place === row.last_place ? "prizes.place" : "prizes.places", { places: row.places }),
        h("small", row.labels.keepsake),
      ),
      goods(row),
    ),
  );
}
