// A table being played, for a player or a spectator.

import { h, speak } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { countdown } from "../core/time.js";
import { icon } from "../parts/art.js";
import { card } from "../parts/cards.js";
import { nameOf } from "../parts/people.js";
import { loading, notify, stateBox } from "../parts/states.js";
import { board, told } from "./board.js";
import { Connection } from "./connection.js";
import { bids, focusFirstChoice, hand } from "./hand.js";
import { loadListing, replayLink, tableResult, weekendLink } from "./listing.js";
import { botMark, signed } from "./scoreboard.js";

const RESULT_POLL_MS = 4000;

export function liveTable(page, season, id) {
  let [listing, connection, frame] = [null, null, null];

  const reload = page.follow(
    () => loadListing(season, id),
    (loaded) => {
      listing = loaded;
      if (listing.ended && !connection) return location.replace(replayLink(listing));
      connection ??= new Connection(listing.watch_url, page.signal, changed);
      draw();
      // Places can turn on season places, so they come from the API, a moment after the last card.
      if (connection.table?.phase === "over" && !listing.ended) page.later(RESULT_POLL_MS, reload);
    },
  );

  function changed(message) {
    frame ??= requestAnimationFrame(draw); // Catching up brings many events at once.
    if (message?.type === "event" && connection.state === "open")
      narrate(message, connection, listing.players);
    if (message?.type === "refused" && message.turn && message.code !== "unavailable")
      notify(t("error.not_now"));
    if ((message?.changes ?? message?.table)?.phase === "over") reload();
  }

  function draw() {
    frame = null;
    if (connection.table) page.show(view(listing, connection));
    else if (connection.state === "missing")
      page.show(stateBox("compass", listing.title, t("table.not_open")));
    else page.show(loading());
    if (connection.legal.length && !document.activeElement.matches(".held, .bid")) focusFirstChoice();
  }
}

function view(listing, connection) {
  const { table, you } = connection;
  const scene = { ...table, you, title: listing.title, people: listing.players, bottom: you?.seat ?? 0 };
  const move = (chosen) => connection.move(chosen);
  return board(scene, {
    back: weekendLink(listing),
    middle: middle(listing, connection, move),
    below: [prompt(scene, connection), you && !connection.done && hand(you.hand, connection.legal, move)],
    beside: listing.ended
      ? h("section.panel", h("h2", t("table.result")), tableResult(listing))
      : lastTrick(scene),
  });
}

function middle(listing, { table, legal }, move) {
  switch (table.phase) {
    case "waiting":
      return [h("p", t("table.waiting")), countdown(table.waiting_until)];
    case "paused":
      return h("p", t("table.paused"));
    case "closed":
      return [
        h("p", t("table.closed")),
        h("a.button.gold", { href: weekendLink(listing) }, t("nav.weekend")),
      ];
    case "over":
      return [
        h("h2", t("table.over")),
        h("a.button.gold", { href: weekendLink(listing) }, t("table.next")),
        listing.ended && h("a.button.plain", { href: replayLink(listing) }, t("table.replay")),
      ];
    default:
      return table.phase === "bidding" && legal.length > 0 && bids(table.size, legal, move);
  }
}

function prompt({ turn, phase, presence, people, you }, connection) {
  const trouble = (...words) => h("p.prompt.trouble", { role: "alert" }, words);
  const sit = h("button.button.gold", { onclick: () => connection.sit() }, t("table.take_back"));
  if (connection.done) return null;
  if (connection.state !== "open") return trouble(t("table.reconnecting"));
  if (connection.replaced) return trouble(t("table.elsewhere"), sit);
  if (you && turn && presence[you.seat] === "empty")
    return trouble(botMark("table.away"), t("table.server_plays"), sit);
  if (connection.legal.length) {
    return h("p.prompt.yours", t(`table.your_${phase}`), turn.deadline && countdown(turn.deadline));
  }
  return h(
    "p.prompt",
    !you && icon("eye"),
    turn && t(`table.their_${phase}`, { name: nameOf(people[turn.seat]) }),
  );
}

function lastTrick({ last_trick: last, people }) {
  const played = ({ seat, card: code }) => h("li", { class: seat === last.winner && "wins" }, card(code));
  return (
    last &&
    h(
      "section.last-trick.panel",
      h("div", h("h2", t("table.last_trick")), h("small", nameOf(people[last.winner]))),
      h("ol.fan", last.cards.map(played)),
    )
  );
}

function narrate({ kind, seat, move, changes }, { table, you, legal }, people) {
  if (kind === "moved")
    speak(told(people, typeof move === "number" ? { seat, bid: move } : { seat, card: move }));
  if (changes.last_trick) speak(t("told.trick", { name: nameOf(people[changes.last_trick.winner]) }));
  if (changes.scoreboard && you)
    speak(t("told.score", { score: signed(changes.scoreboard.at(-1).scores[you.seat]) }));
  if (changes.deal)
    speak(
      `${t("table.deal", table)}. ${table.trump ? `${t("table.trump")}: ${t(`suit.${table.trump}`)}` : t("table.no_trump")}`,
    );
  if (changes.turn && legal.length) speak(t(`table.your_${table.phase}`));
}
