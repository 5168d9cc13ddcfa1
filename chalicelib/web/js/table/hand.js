// Your cards and bids. The engine says which are legal; the others stay readable but do nothing.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { card, sorted } from "../parts/cards.js";

/** `sending` is the card that has been tapped, until the engine confirms it. */
export function hand(cards, legal, play, sending) {
  const choosing = cards.some((code) => legal.includes(code));
  const buttons = sorted(cards).map((code) =>
    choice(code === sending ? "button.held.sending" : "button.held", code, card(code), legal, play),
  );
  return h(
    "div.hand",
    { role: "group", "aria-label": t("table.hand"), class: choosing && "choosing", onkeydown },
    buttons,
  );
}

export function bids(size, legal, play) {
  const buttons = Array.from({ length: size + 1 }, (_, bid) =>
    choice("button.bid", bid, String(bid), legal, play),
  );
  return h("div.bids", { role: "group", "aria-label": t("table.your_bidding"), onkeydown }, buttons);
}

/** Takes a keyboard's user to their first legal move, unless they are busy elsewhere on the page. */
export function focusFirstChoice() {
  if (!document.activeElement.matches("body, main, .hand *, .bids *")) return;
  document.querySelector(":is(.bids, .hand) [aria-disabled=false]")?.focus({ preventScroll: true });
}

function choice(selector, move, face, legal, play) {
  const allowed = legal.includes(move);
  return h(
    selector,
    { "data-key": move, "aria-disabled": String(!allowed), onclick: () => allowed && play(move) },
    face,
  );
}

function onkeydown(event) {
  if (event.repeat && event.key === "Enter") return event.preventDefault(); // A key held down is one press.
  if (event.key === " ") {
    // The page puts the focus on a card by itself, so a player who presses Space means to scroll.
    event.preventDefault();
    return scrollBy(0, (event.shiftKey ? -0.8 : 0.8) * innerHeight);
  }
  const { previousElementSibling: before, nextElementSibling: after } = event.target;
  ({ ArrowLeft: before, ArrowRight: after })[event.key]?.focus();
}
