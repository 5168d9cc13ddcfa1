// Your seat: invitation, vote, offer, table and prize. The API says what to show and what each button sends.

import { asPlayer } from "../core/api.js";
import { h, speak, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { countdown, day } from "../core/time.js";
import { emblem, icon, medallion } from "../parts/art.js";
import { METALS } from "../parts/people.js";
import { goods } from "../parts/prize.js";
import { attempt } from "../parts/states.js";
import { tableLink } from "../table/listing.js";

export function seatPanel(seat, refresh) {
  const choose = (choice) => async () => {
    if (choice.warning && !confirm(choice.warning)) return;
    await attempt(async () => {
      await asPlayer(choice.method, choice.path, choice.body);
      speak(t("seat.saved"));
    });
    dispatchEvent(new Event("masters:seat"));
    refresh(); // Also after a refusal, when the panel explains what has changed.
  };
  const forHour = (hour) => seat.choices.find((choice) => choice.body?.hour === hour);
  const others = seat.choices.filter((choice) => !choice.body?.hour);
  const voting = others.length < seat.choices.length;
  return h(
    "section.seat-panel",
    { "data-state": seat.state },
    h(
      "header",
      seat.result ? emblem(seat.result.prize.keepsake, METALS[seat.result.place]) : medallion("anchor"),
      h("h2", seat.title),
    ),
    h("p", seat.text),
    seat.result && prize(seat.result),
    seat.next && deadline(seat.next),
    voting &&
      h(
        "div.vote",
        { role: "group", "aria-label": t("seat.vote") },
        seat.options.map((option) => hourButton(option, forHour(option.hour), choose)),
      ),
    h(
      "div.actions",
      seat.your_table &&
        h("a.button.gold", { href: tableLink(seat.your_table) }, icon("play"), t("table.sit")),
      others.map((choice) =>
        h(
          `button.button.${choice.action === "decline" ? "plain" : "gold"}`,
          { onclick: choose(choice) },
          choice.label,
        ),
      ),
    ),
  );
}

export const deadline = ({ title, label, at }) =>
  h("div.deadline", icon("clock"), h("b", title), countdown(at), h("small", label));

function hourButton({ hour, starts, votes, yours, leading }, choice, choose) {
  return h(
    "button.hour",
    { onclick: choice && choose(choice), "aria-pressed": String(yours), class: leading && "leading" },
    h("b", `${hour}:00`),
    starts.local_text !== starts.text && h("span", t("seat.your_time", { time: starts.local.slice(11, 16) })),
    h("span.votes", t("seat.votes", { count: votes }), leading && unseen(t("seat.leading"))),
    h(
      "span.pick",
      yours && icon("check"),
      t(yours ? "seat.yours" : choice?.action === "confirm" ? "seat.confirm" : "seat.change"),
    ),
  );
}

function prize({ prize: won, prize_state: state, vip_dates: dates }) {
  if (state === "voided") return null;
  return [
    goods(won),
    dates.length > 0 && h("p.hint", t("seat.vip", { dates: dates.map((date) => day(date)).join(" · ") })),
  ];
}
