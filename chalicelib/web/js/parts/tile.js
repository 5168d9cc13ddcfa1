import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { icon } from "./art.js";
import { avatar, nameOf } from "./people.js";

/**
 * Draws a table's players, with a link to it if there is an `href`. In a race the people are
 * rows of `projected`, and `facts` say how the table stands.
 */
export function tableTile(title, people, href, yours, facts) {
  const cuts = people.some((who) => who.side);
  const score = ({ score, side }) => [
    h("b", number(score)),
    cuts &&
      h(`span.side.is-${side}`, icon(side === "in" ? "check" : "cross"), unseen(t(`race.side.${side}`))),
  ];
  return h(
    "li.tile",
    { class: yours && "yours" },
    h("h3", title),
    facts && h("p.facts", facts),
    h(
      "ul.company",
      { class: facts && "scored" },
      people.map((who) => h("li", avatar(who), h("bdi", nameOf(who)), facts && score(who))),
    ),
    href &&
      h(
        `a.button.${yours ? "gold" : "plain"}`,
        { href },
        icon(yours ? "play" : "eye"),
        t(yours ? "table.sit" : "table.watch"),
      ),
  );
}
