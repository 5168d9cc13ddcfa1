// Draws a table, live or replayed. A scene is the protocol's `table` and `you`, with a `title`,
// the `people` by seat, and the seat to draw at the `bottom`.

import { h, unseen } from "../core/dom.js";
import { number, t } from "../core/i18n.js";
import { countdown } from "../core/time.js";
import { emblem, icon } from "../parts/art.js";
import { card, cardName } from "../parts/cards.js";
import { avatar, nameOf } from "../parts/people.js";
import { botMark, scoreboard, signed } from "./scoreboard.js";

/** `middle` lies over the felt, `below` under it, and `beside` above the scoreboard. */
export function board(scene, { back, middle, below, beside }) {
  const count = scene.people.length;
  const at = (seat) => (seat - scene.bottom + count) % count;
  return h(
    "div.board",
    h(
      "section.play",
      strip(scene, back),
      h(
        "div.felt",
        { "data-seats": count },
        emblem("rose"),
        h(
          "ol.seats",
          { "aria-label": t("table.seats") },
          scene.people.map((_, seat) => plate(scene, seat, at(seat))),
        ),
        middle ? h("div.middle", middle) : trick(scene, at),
      ),
      below,
    ),
    h("div.stack", beside, scoreboard(scene)),
  );
}

function strip({ title, deal, deals, size, turn_up: turnUp, bids }, back) {
  const bid = bids.reduce((sum, each) => sum + (each ?? 0), 0);
  return h(
    "header.strip",
    h("a.round", { href: back }, icon("back"), unseen(t("table.back"))),
    h(
      "div",
      h("h1", title),
      h("p", t("table.deal", { deal, deals }), " · ", t("table.bid_of", { bid, size })),
    ),
    h(
      "p.trump",
      h("span", turnUp ? [h("small", t("table.trump")), t(`suit.${turnUp[1]}`)] : t("table.no_trump")),
      turnUp && card(turnUp),
    ),
  );
}

function plate(scene, seat, at) {
  const who = scene.people[seat];
  const presence = scene.presence?.[seat];
  const toMove = scene.turn?.seat === seat;
  const yours = scene.you?.seat === seat;
  const mark = presence === "empty" ? botMark("table.away") : yours && scene.you.server_played && botMark();
  const clock = toMove && scene.turn.deadline && countdown(scene.turn.deadline, "seconds");
  return h(
    "li.seat",
    { "data-at": at, "aria-current": toMove, "data-presence": presence, class: yours && "you" },
    h("div.face", avatar(who), mark, clock),
    h("bdi", nameOf(who)),
    presence === "away" && unseen(t("table.not_here")),
    tally(scene, seat),
  );
}

/** Shows the tricks taken and bid, and the total. Before the bid it shows the last deal's score. */
function tally(scene, seat) {
  const [bid, tricks, total] = [scene.bids[seat], scene.tricks[seat], scene.totals[seat]];
  const last = scene.scoreboard.at(-1);
  const look = tricks === bid ? "exact" : tricks > bid && "over";
  const deal =
    bid === null ? last && h("i", signed(last.scores[seat])) : h("b", { class: look }, `${tricks}/${bid}`);
  return [
    h("p.tally", { "aria-hidden": "true" }, deal, h("span", number(total))),
    bid !== null && unseen(t("table.taken", { tricks, bid })),
    unseen(t("table.total", { total })),
  ];
}

/** A finished trick stays until the next card, or until the next deal's first bid. */
function trick({ trick: lying, last_trick: last, bids, tricks, people }, at) {
  const lingers = !lying.length && last && (tricks.some(Boolean) || bids.every((bid) => bid === null));
  const { cards, winner } = lingers ? last : { cards: lying, winner: null };
  const played = ({ seat, card: code }, index) =>
    h(
      "li",
      { "data-key": code, "data-at": at(seat), class: seat === winner && "wins" },
      unseen(nameOf(people[seat])),
      card(code),
      index === 0 && h("span.led", t("table.led")),
    );
  return h(
    "ol.trick",
    { "aria-label": t("table.trick"), "data-key": cards[0]?.card, class: winner !== null && "taken" },
    cards.map(played),
  );
}

/** A move in words, for those who listen and for the replay's caption. */
export function told(people, { seat, bid, card: code }) {
  const name = nameOf(people[seat]);
  return code ? t("told.card", { name, card: cardName(code) }) : t("told.bid", { name, bid });
}
