// The Masters screen's tabs that are only read: prizes, rules and past winners.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language, t } from "../core/i18n.js";
import { emblem, medallion } from "../parts/art.js";
import { METALS, person } from "../parts/people.js";
import { goods } from "../parts/prize.js";
import { empty } from "../parts/states.js";

export const loadRules = () => read(`/v1/rules?lang=${language}`);

export const tieNote = (code, rulebook) => code && t("tie.decided", { reason: rulebook.tie_breaks[code] });

export const prizes = {
  load: () => read(`/v1/prizes?lang=${language}`),
  view: (table) => [h("ol.prizes", table.prizes.map(prizeRow)), table.notes.map((note) => h("p.hint", note))],
};

export const rules = { load: loadRules, view: ({ sections }) => sections.map(ruleSection) };

export const winners = {
  load: () => read(`/v1/winners?lang=${language}`),
  view: (reply) =>
    reply.winners.length
      ? reply.winners.map(({ season, label, podium: best }) =>
          h("section.panel", h("h2", h("a", { href: `#/weekend?season=${season}` }, label)), podium(best)),
        )
      : empty("anchor", t("winners.none")),
};

export const ruleSection = ({ title, paragraphs }) =>
  h(
    "section.panel.prose",
    h("h2", title),
    paragraphs.map((text) => h("p", text)),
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
