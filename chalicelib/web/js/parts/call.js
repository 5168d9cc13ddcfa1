// The bar over every screen: your table is open, or your answer has not reached us.

import { answer } from "../core/answer.js";
import { h, render, speak } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { ownSeat } from "../core/own.js";
import { tableLink } from "../table/listing.js";
import { icon } from "./art.js";
import { describe, notify } from "./states.js";

export function startCalling() {
  for (const event of ["hashchange", "masters:own", "masters:answer", "masters:redraw"])
    addEventListener(event, draw);
  addEventListener("masters:seat", () => {
    if (!answer.refusal) speak(t("seat.saved"));
    else if (!document.querySelector(".seat-panel")) notify(refusalWords());
  });
}

export const refusalWords = () => answer.refusal.words ?? describe(answer.refusal.failure);

export const sitButton = (table) =>
  h("a.button.gold", { href: tableLink(table) }, icon("play"), t("table.sit"));

function draw() {
  const table = ownSeat?.your_table;
  const elsewhere = table && location.hash.split("?")[0] !== tableLink(table);
  render(
    document.getElementById("call"),
    elsewhere && h("div.summons", h("p", h("b", t("call.open")), h("span", table.label)), sitButton(table)),
    answer.stuck && h("p.unsent", t("seat.unsent")),
    answer.dropped && h("p.unsent", t("seat.dropped")),
  );
}
