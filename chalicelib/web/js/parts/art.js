// The drawings in art/. They are decoration: the words beside them carry the meaning.

import { h } from "../core/dom.js";

const HIDDEN = { "aria-hidden": "true" };

export const use = (file, name, box = {}) => h("use", { href: `art/${file}.svg#${name}`, ...box });

export const icon = (name) => h("svg.icon", HIDDEN, use("icons", name));

/** `metal` is gold, silver or bronze. */
export const emblem = (name, metal = "gold") => h(`svg.emblem.${metal}`, HIDDEN, use("emblems", name));

export function medallion(name, metal = "gold") {
  return h(
    `svg.medallion.${metal}.of-${name}`,
    { ...HIDDEN, viewBox: "0 0 100 100" },
    use("emblems", "medallion"),
    use("emblems", name, { x: 23, y: 22, width: 54, height: 54 }),
  );
}
