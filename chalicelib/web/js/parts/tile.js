import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "./art.js";
import { avatar, nameOf } from "./people.js";

/** A small felt with a table's players, and the way in if there is an `href`. */
export function tableTile(title, people, href, yours) {
  return h(
    "li.tile",
    { class: yours && "yours" },
    h("h3", title),
    h(
      "ul.company",
      people.map((who) => h("li", avatar(who), h("bdi", nameOf(who)))),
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
