// A finalist's weekend: their points and place, whether they go on, and where they play next.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { countdown, now } from "../core/time.js";
import { icon } from "./art.js";

export function weekendSoFar(weekend) {
  const figure = (name, value) => h("div", h("dt", name), h("dd", number(value)));
  return [
    h(
      "dl.figures.large",
      figure(t("weekend.points"), weekend.points),
      figure(t("column.place"), weekend.place),
    ),
    whatNext(weekend),
  ];
}

export function whatNext({ summary, next }) {
  const ahead = next?.starts && Date.parse(next.starts.at) > now();
  return [
    h("p.summary", summary),
    next && h("div.deadline", icon("clock"), h("b", next.text), ahead && countdown(next.starts.at)),
  ];
}
