// The replay's button that checks the shuffle, and what it finds in plain words.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "../parts/art.js";
import { cutAt } from "./cut.js";
import { commitmentTo, firstWrongDeal } from "./shuffle.js";

const right = (words) => h("p.finding.right", icon("check"), h("span", words));
const wrong = (words) => h("p.finding.wrong", icon("cross"), h("span", words));

/** Gives the function that draws the panel. `redraw` is called when there is something new to draw. */
export function shuffleCheck(table, redraw) {
  const promised = table.shuffle ?? cutAt(table.id);
  let found = null;
  async function check() {
    found = await findings(table).catch(() => () => h("p", t("shuffle.failed")));
    redraw();
  }
  return () =>
    h(
      "section.shuffle.panel",
      h("h2", t("shuffle.title")),
      h("p", t(promised ? "shuffle.about" : "shuffle.none")),
      promised && h("button.button", { onclick: check }, t("shuffle.check")),
      h("div", { role: "status" }, found?.()),
    );
}

/** This is a function because each drawing needs nodes of its own. */
async function findings(table) {
  const { commitment, secret, cuts } = table.shuffle ?? {};
  const made = cutAt(table.id, commitment);
  if (!secret || (await commitmentTo(secret)) !== commitment || (made && made.commitment !== commitment))
    return () => wrong(t("shuffle.wrong_secret"));
  const deal = await firstWrongDeal(table);
  if (deal) return () => wrong(t("shuffle.wrong_deal", { deal }));
  return () => [
    right(t("shuffle.right")),
    made ? right(t("shuffle.seen")) : h("p", t("shuffle.unseen")),
    ofOwnCut(made, cuts),
    !cuts.some(Boolean) && h("p", t("shuffle.uncut")),
  ];
}

function ofOwnCut(made, cuts) {
  if (made?.seat === undefined) return null;
  if (cuts[made.seat] === made.cut) return right(t("shuffle.cut_right"));
  return made.inTime ? wrong(t("shuffle.cut_wrong")) : h("p", t("shuffle.cut_late"));
}
