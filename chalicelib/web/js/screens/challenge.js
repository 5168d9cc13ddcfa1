// The Challenge: how today is going, and the season day by day.

import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { day } from "../core/time.js";
import { emblem } from "../parts/art.js";
import { placeBadge } from "../parts/people.js";
import { figure } from "./place.js";
import { loadRules, ruleSection } from "./reading.js";

export const challenge = {
  load: loadRules,
  view: ({ sections }, me) => [
    me?.standing.today && today(me.standing.today),
    me && calendar(me.standing),
    ruleSection(sections.find(({ code }) => code === "challenge")),
  ],
};

function today({ entered, won, places, games_left: left, points, winning_sum: goal }) {
  const games = [...places, ...Array(left).fill(null)];
  const state = won ? "won" : !entered ? "not_entered" : left ? "under_way" : "lost";
  return h(
    "section.panel.stack",
    h("h2", t("challenge.today")),
    h("p", t(`challenge.${state}`)),
    h(
      "dl.figures",
      games.map((place, index) =>
        figure(
          t("challenge.game", { number: index + 1 }),
          place ? [unseen(t("column.place")), placeBadge(place)] : "–",
        ),
      ),
      figure(t("column.points"), `${number(points)} / ${number(goal)}`),
    ),
  );
}

function calendar({ challenge: days, today: running }) {
  const cell = ({ day: date, won, points }) =>
    h(
      "li",
      { class: won && "won", "aria-current": date === running?.day && "date" },
      h("small", day(date, { day: "numeric" })),
      won && [emblem("palace"), unseen(t("challenge.day_won")), h("small", `+${points}`)],
    );
  const weekdays = days.slice(0, 7).map(({ day: date }) => h("small", day(date, { weekday: "short" })));
  return h(
    "section.panel.stack",
    h("h2", t("challenge.days")),
    h("div.days", { "aria-hidden": "true" }, weekdays),
    h("ol.days", days.map(cell)),
  );
}
