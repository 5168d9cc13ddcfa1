// The drawings in art/. They are decoration: the words beside them carry the meaning.

import { h } from "../core/dom.js";

const HIDDEN = { "aria-hidden": "true" };

/**
 * Puts the symbols into the page. A `<use>` of another file would ask the network again, and leave a
 * card blank on a bad line. It uses XMLHttpRequest because Trusted Types forbid DOMParser.
 */
export async function loadArt() {
  const load = (file) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.onloadend = () =>
        request.responseXML
          ? resolve(request.responseXML.documentElement)
          : reject(new Error(`art/${file}.svg`));
      request.open("GET", `art/${file}.svg`);
      request.send();
    });
  document.getElementById("art").append(...(await Promise.all(["cards", "emblems", "icons"].map(load))));
}

export const use = (name, box = {}) => h("use", { href: `#${name}`, ...box });

export const icon = (name) => h("svg.icon", HIDDEN, use(name));

/** `metal` is gold, silver or bronze. */
export const emblem = (name, metal = "gold") => h(`svg.emblem.${metal}`, HIDDEN, use(name));

export function medallion(name, metal = "gold") {
  return h(
    `svg.medallion.${metal}.of-${name}`,
    { ...HIDDEN, viewBox: "0 0 100 100" },
    use("medallion"),
    use(name, { x: 23, y: 22, width: 54, height: 54 }),
  );
}
