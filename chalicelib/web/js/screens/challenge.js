// The Challenge: how today is going, and the season day by day.

import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { day } from "../core/time.js";
import { emblem, icon } from "../parts/art.js";
import { seasonStepper } from "../parts/pickers.js";
import { figure } from "./place.js";
import { loadRules, ruleSection } from "./reading.js";
import { deadline } from "./seat.js";

/** For a day won that has no points, by the reason. */
const MARKS = { counting: "clock", flagged: "flag", withheld: "pause" };

export const challenge = {
  load: loadRules,
  view: (rulebook, me) => [
    me?.standing.today && today(me.standing.today, me.challenge_text, me.challenge_day_ends),
    me?.standing.challenge.length > 0 && calendar(me.standing, rulebook),
    ruleSection(rulebook.sections.find(({ code }) => code === "challenge")),
  ],
};

function today(
  { day: date, ready_made: readyMade, places, games_left: left, points, winning_sum: goal },
  text,
  dayEnds,
) {
  const game = (place, index) =>
    figure(
      t("challenge.game", { number: index + 1 }),
      place ? h("span.nth", t("place.nth", { place })) : "–",
    );
  return h(
    "section.panel.stack",
    h("h2", day(date, { weekday: "long", day: "numeric", month: "long" })),
    h("p", text),
    !readyMade &&
      h(
        "dl.figures",
        [...places, ...Array(left).fill(null)].map(game),
        figure(t("column.points"), `${number(points)} / ${number(goal)}`),
      ),
    deadline(dayEnds),
  );
}

function calendar({ season, challenge: days, today: running }, rulebook) {
  const earned = ({ points, uncounted: why }) =>
    h("small", why ? [icon(MARKS[why]), unseen(t(`uncounted.${why}`))] : `+${points}`);
  const cell = (each) =>
    h(
      "li",
      { class: each.won && "won", "aria-current": each.day === running?.day && "date" },
      h("small", day(each.day, { day: "numeric" })),
      each.won && [emblem("palace"), unseen(t("challenge.day_won")), earned(each)],
    );
  const weekdays = days.slice(0, 7).map(({ day: date }) => h("small", day(date, { weekday: "short" })));
  const reasons = Object.keys(MARKS).filter((why) => days.some(({ uncounted }) => uncounted === why));
  return h(
    "section.panel.stack",
    h("div.heading", h("h2", t("challenge.days")), seasonStepper("#/masters/challenge", season, rulebook)),
    h("div.days", { "aria-hidden": "true" }, weekdays),
    h("ol.days", days.map(cell)),
    reasons.map((why) => h("p.legend.hint", icon(MARKS[why]), t(`uncounted.${why}`))),
  );
}
