// Each player's total, deal by deal. The scoreboard has the same figures in words.

import { h } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { nameOf } from "../parts/people.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [360, 200, 30, 350, 8, 180];
const STEPS = [1, 2, 5, 10, 20, 50, 100, 200];

/** `deals` have `scores` by seat. A line marks the end of deal `shown`; `pick` gets a pressed deal's index. */
export function scoreChart(people, deals, { shown, pick } = {}) {
  const lines = people.map((_, seat) =>
    deals.reduce((totals, { scores }) => [...totals, totals.at(-1) + scores[seat]], [0]),
  );
  const [least, most] = [Math.min(...lines.flat()), Math.max(1, ...lines.flat())];
  const step = STEPS.find((each) => (most - least) / each <= 5);
  const [low, high] = [Math.floor(least / step), Math.ceil(most / step)];
  const x = (deal) => LEFT + ((RIGHT - LEFT) * deal) / deals.length;
  const y = (total) => BOTTOM - ((BOTTOM - TOP) * (total / step - low)) / (high - low);

  const level = (_, index) => {
    const total = (low + index) * step;
    return [
      h("line", { x1: LEFT, x2: RIGHT, y1: y(total), y2: y(total) }),
      h("text.total", { x: LEFT - 4, y: y(total) + 4 }, number(total)),
    ];
  };
  const column = (_, deal) => [
    deal % 5 === 4 && h("text", { x: x(deal + 1), y: HEIGHT - 4 }, String(deal + 1)),
    pick && h("rect", { x: x(deal), width: x(1) - LEFT, height: BOTTOM, onclick: () => pick(deal) }),
  ];
  const line = (totals, seat) =>
    h("polyline", { "data-line": seat, points: totals.map((total, deal) => [x(deal), y(total)]).join(" ") });
  const key = (seat) =>
    h(
      "li",
      h(
        "svg",
        { viewBox: "0 0 24 6", "aria-hidden": "true" },
        h("polyline", { "data-line": seat, points: "0,3 24,3" }),
      ),
      h("bdi", nameOf(people[seat])),
      h("b", number(lines[seat].at(-1))),
    );
  return h(
    "section.chart.panel",
    h("h2", t("chart")),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": t("chart") },
      Array.from({ length: high - low + 1 }, level),
      shown !== undefined && h("line.shown", { x1: x(shown), x2: x(shown), y1: TOP, y2: BOTTOM }),
      lines.map(line),
      deals.map(column),
    ),
    h("ul", [...people.keys()].sort((a, b) => lines[b].at(-1) - lines[a].at(-1)).map(key)),
  );
}
