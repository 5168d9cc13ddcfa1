// Who holds the 18 seats, and the vote, before the roster locks.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { day, dayAndTime } from "../core/time.js";
import { person } from "../parts/people.js";
import { figure } from "./place.js";
import { deadline } from "./seat.js";

export function rosterPanel({ saturday, locks_at: locksAt, hour, votes, on_hold: onHold, seats }, you) {
  const date = day(saturday, { weekday: "long", day: "numeric", month: "long" });
  const seat = (each) =>
    h(
      "li",
      { class: each.player_id === you && "you" },
      each.player_id ? person(each) : h("span.avatar.vacant"),
      h(`span.chip.is-${each.state}`, t(`roster.${each.state}`)),
    );
  return h(
    "section.panel",
    h("h2", t("roster.title")),
    h(
      "p",
      onHold
        ? t("roster.on_hold")
        : hour
          ? t("roster.starts", { date, hour })
          : t("roster.undecided", { date }),
    ),
    h(
      "dl.figures",
      Object.entries(votes).map(([option, count]) => figure(t("seat.votes", { count }), `${option}:00`)),
    ),
    !onHold && deadline({ title: t("milestone.lock"), label: dayAndTime(locksAt), at: locksAt }),
    h("ul.roster", seats.map(seat)),
  );
}
