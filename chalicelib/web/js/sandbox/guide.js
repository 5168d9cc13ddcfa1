// The one next step that takes a newcomer from the first page to a seat, a hand and a prize.

import { t } from "../core/i18n.js";
import { nameOf } from "../parts/people.js";
import { tableLink } from "../table/listing.js";

/** Returns a `label` with a `player` to become, a time `to` jump to, a `hash` to open, or just `hint`. */
export function nextStep({ players, milestones }, me) {
  const jump = (milestone, hash) =>
    milestone && {
      label: t("guide.jump", { milestone: t(`milestone.${milestone.code}`) }),
      to: milestone.at,
      hash,
    };
  const visit = (hash, label) => location.hash !== hash && { label, hash };

  if (!me) {
    const [leader] = players;
    return leader && { label: t("guide.be", { name: nameOf(leader) }), player: leader.player_id };
  }
  const { state, your_table: table } = me.seat;
  if (table) return visit(tableLink(table), t("table.sit")) || null;
  if (state === "invited" || state === "offered") {
    return visit("#/masters", t("guide.open")) || { label: t(`guide.${state}`), hint: true };
  }
  const round = milestones.find(({ code }) => code.startsWith("round_"));
  if (state === "confirmed") return jump(round, "#/");
  return jump(milestones[0], milestones[0]?.code === "results" ? "#/weekend" : "#/");
}
