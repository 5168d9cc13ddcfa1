// Playing cards. A card is its rank, then its suit: "AS", "TD".

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { use } from "./art.js";

const RANKS = "AKQJT98765432";
const SUITS = "SHCD"; // Black and red by turns, so that neighbours in a hand differ.

export const cardName = ([rank, suit]) =>
  t("card.name", { rank: "AKQJT".includes(rank) ? t(`rank.${rank}`) : rank, suit: t(`suit.of.${suit}`) });

export function card(code) {
  const [rank, suit] = code;
  const letter = t("card.letters")["AKQJ".indexOf(rank)] ?? (rank === "T" ? "10" : rank);
  return h(
    `svg.card.suit-${suit}`,
    { viewBox: "0 0 60 84", role: "img", "aria-label": cardName(code), "data-key": code },
    h("rect.paper", { x: 0.5, y: 0.5, width: 59, height: 83, rx: 6 }),
    h("text", { x: 15, y: 22, textLength: rank === "T" && 24, lengthAdjust: "spacingAndGlyphs" }, letter),
    use(suit, { x: 6, y: 27, width: 18, height: 18 }),
    "KQJ".includes(rank)
      ? use(rank, { x: 19, y: 33, width: 38, height: 47.5 })
      : use(suit, { x: 23, y: 46, width: 32, height: 32 }),
  );
}

export function sorted(hand) {
  const order = ([rank, suit]) => SUITS.indexOf(suit) * RANKS.length + RANKS.indexOf(rank);
  return [...hand].sort((a, b) => order(a) - order(b));
}
