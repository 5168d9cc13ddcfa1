// A finalist's weekend: their points and place, whether they go on, and where they play next.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { countdown } from "../core/time.js";
import { icon } from "./art.js";

export function weekendSoFar(weekend) {
  const { points, pending_points: pending, place_text: place } = weekend;
  const figure = (name, ...value) => h("div", h("dt", name), h("dd", value));
  return [
    h(
      "dl.figures.large",
      figure(t("weekend.points"), number(points), pending !== null && h("i.to-come", ` +${pending}`)),
      figure(t("column.place"), place ?? "–"),
    ),
    whatNext(weekend),
  ];
}

export function whatNext({ summary, next }) {
  return [
    summary && h("p.summary", summary),
    next &&
      h(
        "div.deadline.next-table",
        icon("clock"),
        h("b", [next.label, next.table_label].filter(Boolean).join(", ")),
        next.starts && countdown(next.starts.at),
        h("small", next.text),
      ),
  ];
}
