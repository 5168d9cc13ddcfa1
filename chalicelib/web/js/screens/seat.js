// Your seat: invitation, vote, offer, table and prize. The API says what to show and what each button sends.

import { answer, give, sameChoice } from "../core/answer.js";
import { h, render, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { countdown, day } from "../core/time.js";
import { emblem, icon, medallion } from "../parts/art.js";
import { refusalWords, sitButton } from "../parts/call.js";
import { weekendSoFar } from "../parts/finalist.js";
import { METALS } from "../parts/people.js";
import { goods } from "../parts/prize.js";
import { practiceButton } from "../table/practice.js";

let shown = null;

// A press shows at once. Once it is stored, its button stays busy until the new card comes.
addEventListener("masters:answer", () => {
  const panel = document.querySelector(".seat-panel");
  if (panel && (answer.choice || answer.refusal)) render(panel, [...seatPanel(...shown).childNodes]);
});
addEventListener("masters:seat", () => document.querySelector(".seat-panel") && shown[1]());

export function seatPanel(seat, refresh) {
  shown = [seat, refresh];
  const choose = (choice) => () =>
    (!choice.warning || confirm(choice.warning)) && give(choice, seat.refusals);
  const forHour = (hour) => seat.choices.find((choice) => choice.body?.hour === hour);
  const others = seat.choices.filter((choice) => !choice.body?.hour);
  const voting = others.length < seat.choices.length;
  const won = seat.result?.prize_state !== "voided" && seat.result;
  const days = seat.play.filter(({ round }) => round !== seat.weekend?.next?.round);
  const button = (choice) =>
    h(
      `button.button.${choice.action === "decline" ? "plain" : "gold"}`,
      { onclick: choose(choice), "aria-busy": busy(choice), "data-key": choice.action },
      busy(choice) ? t("seat.sending") : choice.label,
    );
  return h(
    "section.seat-panel",
    { "data-state": seat.state },
    h(
      "header",
      won ? emblem(won.prize.keepsake, METALS[won.place]) : !seat.result && medallion("anchor"),
      h("h2", seat.title),
    ),
    seat.weekend && !seat.result && weekendSoFar(seat.weekend),
    h("p", seat.text),
    won && prize(won),
    days.length > 0 && daysOfPlay(days),
    seat.next && !seat.weekend?.next && deadline(seat.next),
    voting &&
      h(
        "div.vote",
        { role: "group", "aria-label": t("seat.vote") },
        seat.options.map((option) => hourButton(option, forHour(option.hour), choose)),
      ),
    seat.notes.map((note) => h("p.hint", note)),
    answer.refusal && h("p.refusal", { role: "alert" }, refusalWords()),
    h(
      "div.actions",
      seat.your_table && sitButton(seat.your_table),
      others.filter(({ action }) => action === "confirm").map(button),
      seat.may_practise && practiceButton(),
      others.filter(({ action }) => action !== "confirm").map(button),
    ),
  );
}

const busy = (choice) => Boolean(choice) && sameChoice(answer.choice, choice);

const daysOfPlay = (play) =>
  h(
    "dl.play-times",
    { "aria-label": t("seat.play") },
    play.map(({ label, starts }) => h("div", h("dt", label), h("dd", starts.label))),
  );

export const deadline = ({ title, label, at }) =>
  h("div.deadline", icon("clock"), h("b", title), countdown(at), h("small", label));

function hourButton({ hour, starts, votes, yours, leading }, choice, choose) {
  const offer = choice?.action === "confirm" ? "seat.confirm" : "seat.change";
  return h(
    "button.hour",
    {
      onclick: choice && choose(choice),
      "aria-pressed": String(yours),
      "aria-busy": busy(choice),
      class: leading && "leading",
    },
    h("b", `${hour}:00`),
    starts.local_text !== starts.text && h("span", t("seat.your_time", { time: starts.local.slice(11, 16) })),
    h("span.votes", t("seat.votes", { count: votes }), leading && unseen(t("seat.leading"))),
    h("span.pick", busy(choice) ? t("seat.sending") : yours ? [icon("check"), t("seat.yours")] : t(offer)),
  );
}

export function prize({ prize: won, vip_dates: dates }) {
  return [
    goods(won),
    dates.length > 0 && h("p.hint", t("seat.vip", { dates: dates.map((date) => day(date)).join(" · ") })),
  ];
}
