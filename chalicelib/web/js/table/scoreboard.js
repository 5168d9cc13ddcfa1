// The score sheet: a row for each finished deal, the latest first, with a small bot where the server played.

import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { emblem } from "../parts/art.js";
import { avatar, nameOf } from "../parts/people.js";

export const signed = (score) => (score > 0 ? `+${score}` : number(score));

export const botMark = (words = "table.marked") =>
  h("span.mark", { role: "img", "aria-label": t(words), title: t(words) }, emblem("bot"));

export function scoreboard({ people, you, totals, scoreboard: deals }) {
  const look = (seat) => ({ class: seat === you?.seat && "you" });
  const column = (who, seat) =>
    h("th", { scope: "col", title: nameOf(who), ...look(seat) }, avatar(who), h("bdi", nameOf(who)));
  const row = (deal, index) =>
    h(
      "tr",
      { "data-key": index },
      h("th", { scope: "row" }, String(index + 1)),
      people.map((_, seat) =>
        h(
          "td",
          look(seat),
          h(
            "b",
            { class: deal.scores[seat] > 0 ? "made" : "missed" },
            signed(deal.scores[seat]),
            deal.server_played[seat] && botMark(),
          ),
          h("small", `${deal.tricks[seat]}/${deal.bids[seat]}`),
        ),
      ),
    );
  return h(
    "section.sheet.panel",
    h("h2", t("sheet")),
    h(
      "div.rows",
      { tabindex: 0, role: "group", "aria-label": t("sheet") },
      h(
        "table",
        h(
          "thead",
          h("tr", h("th", { scope: "col" }, unseen(t("sheet.deal"))), people.map(column)),
          h(
            "tr.totals",
            h("th", { scope: "row" }, "Σ", unseen(t("sheet.total"))),
            totals.map((total, seat) => h("td", look(seat), number(total))),
          ),
        ),
        h("tbody", deals.map(row).reverse()),
      ),
    ),
    h("p.hint", t("sheet.key")),
    h("p.hint.legend", emblem("bot"), t("sheet.bot")),
  );
}
