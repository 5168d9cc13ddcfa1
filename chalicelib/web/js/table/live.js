// A table being played, for a player or a spectator.

import { h, speak } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { ownSeat, refreshOwnSeat } from "../core/own.js";
import { countdown } from "../core/time.js";
import { announcementNote, followAnnouncement } from "../parts/announcement.js";
import { icon } from "../parts/art.js";
import { card } from "../parts/cards.js";
import { whatNext } from "../parts/finalist.js";
import { nameOf } from "../parts/people.js";
import { racePanel } from "../parts/race.js";
import { loading, notify, stateBox } from "../parts/states.js";
import { whenItStarts } from "../screens/schedule.js";
import { prize } from "../screens/seat.js";
import { board, told } from "./board.js";
import { scoreChart } from "./chart.js";
import { Connection } from "./connection.js";
import { bids, focusFirstChoice, hand } from "./hand.js";
import { leaveForSuccessor, loadListing, replayLink, tableResult, weekendLink } from "./listing.js";
import { botMark, signed } from "./scoreboard.js";

const SECONDS = { listing: 5, announcement: 30 };
/** Spectators are many. They ask only while their socket brings no overview, and then less often. */
const SPECTATORS_SECONDS = { listing: 20, announcement: 60 };

export function liveTable(page, season, id) {
  let [listing, connection, frame] = [null, null, null];
  const seconds = () => (connection && isWatching(listing, connection) ? SPECTATORS_SECONDS : SECONDS);
  const overview = () => connection?.overview;

  async function load() {
    try {
      return await loadListing(season, id, listing?.rules, overview()?.finals);
    } catch (failure) {
      if (!listing || failure.status !== 404) throw failure;
      return { ...listing, withdrawn: true }; // The table was given up and not replaced.
    }
  }

  // The table's places, its successor and its round's time come from the finals.
  const reload = page.follow(
    load,
    (loaded) => {
      // A table dealt again is listed a moment before its commitment, and without that there is no cut.
      const early = !listing && !loaded.commitment && loaded.replaces.length > 0;
      listing = loaded;
      if (listing.id !== id) return leaveForSuccessor(listing);
      if (listing.ended && !connection) return location.replace(replayLink(listing));
      if (early) return page.show(loading());
      connection ??= new Connection(listing, page.signal, changed);
      draw();
    },
    () => seconds().listing,
  );
  const redraw = () => connection && draw();
  addEventListener("masters:own", redraw, { signal: page.signal });
  const announcement = followAnnouncement(page, redraw, () => seconds().announcement, overview);

  function changed(message) {
    frame ??= requestAnimationFrame(draw); // Catching up brings many events at once.
    if (message?.type === "event" && connection.state === "open")
      narrate(message, connection, listing.players);
    if (message?.type === "refused" && message.turn && message.code !== "unavailable")
      notify(t("error.not_now"));
    if (message?.type === "overview" && overview()) reload();
    if (["over", "closed", "paused"].includes((message?.changes ?? message?.table)?.phase)) {
      reload();
      if (connection.you) refreshOwnSeat();
    }
  }

  function draw() {
    frame = null;
    if (connection.table) page.show(announcementNote(announcement()), view(listing, connection));
    else if (listing.withdrawn)
      page.show(stateBox("ship", listing.title, t("table.closed"), toWeekend(listing)));
    else if (connection.state === "missing" || listing.state === "scheduled")
      page.show(stateBox("compass", listing.title, whyNotNow(listing), h("p", startOf(listing))));
    else page.show(loading());
    if (connection.legal.length && !document.activeElement.matches(".held, .bid")) focusFirstChoice();
  }
}

const isWatching = ({ ended }, { state, you, table }) =>
  state === "open" && !you && (ended || ["bidding", "playing"].includes(table.phase));
const roundOf = ({ finals, round }) => finals.rounds[round - 1];
const whyNotNow = (listing) => t(roundOf(listing).stopped ? "round.stopped" : "table.not_open");
const startOf = (listing) => whenItStarts(listing.finals, roundOf(listing));
const toWeekend = (listing) => h("a.button.gold", { href: weekendLink(listing) }, t("nav.weekend"));

/** Says whether an outage has stopped the round. The engine may be down, so this trusts the API. */
const isStopped = (listing, { table, state, done }) =>
  roundOf(listing).stopped && !done && (table.phase === "paused" || state !== "open");

function view(listing, connection) {
  const { table, you } = connection;
  const scene = { ...table, you, title: listing.title, people: listing.players, bottom: you?.seat ?? 0 };
  const move = (chosen) => connection.move(chosen);
  const stopped = isStopped(listing, connection);
  return board(scene, {
    back: weekendLink(listing),
    middle: stopped ? h("p", whyNotNow(listing)) : middle(listing, connection, move),
    below: [
      stopped ? h("p.prompt", h("span", startOf(listing))) : prompt(scene, connection),
      you && !connection.done && hand(you.hand, connection.legal, move, connection.sending),
      you && connection.done && seatKnowsResult(listing) && afterwards(ownSeat),
    ],
    beside: [
      listing.ended ? h("section.panel", h("h2", t("table.result")), tableResult(listing)) : lastTrick(scene),
      table.phase === "over" && scoreChart(listing.players, table.scoreboard),
      roundOf(listing).state === "live" &&
        racePanel(listing.finals, listing.rules, listing.seats[you?.seat], you && listing.id),
    ],
  });
}

/** What a table's result means for the player. */
export const afterwards = ({ title, text, weekend, result }) =>
  h(
    "div.afterwards.panel",
    h("h2", title),
    h("p", text),
    result ? result.prize_state === "awarded" && prize(result) : weekend && whatNext(weekend),
  );

/** For a few seconds after a table ends, the player's seat may still describe the time before. */
const seatKnowsResult = ({ season, id }) => ownSeat?.season === season && ownSeat.weekend?.next?.table_id !== id;

function middle(listing, { table, legal }, move) {
  switch (table.phase) {
    case "waiting":
      return [h("p", t("table.waiting")), countdown(table.waiting_until)];
    case "paused":
      return h("p", t("table.paused"));
    case "closed":
      return [h("p", t("table.closed")), toWeekend(listing)];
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

export function prompt({ turn, phase, presence, people, you }, connection) {
  const trouble = (...words) => h("p.prompt.trouble", { role: "alert" }, words);
  const sit = h("button.button.gold", { onclick: () => connection.sit() }, t("table.take_back"));
  if (connection.done) return null;
  if (connection.state !== "open") return trouble(t("table.reconnecting"));
  if (connection.replaced) return trouble(t("table.elsewhere"), sit);
  if (you && turn && presence[you.seat] === "empty")
    return trouble(botMark("table.away"), t("table.server_plays"), sit);
  if (connection.sending !== null) return h("p.prompt", t("table.sending"));
  if (connection.legal.length) {
    return h("p.prompt.yours", t(`table.your_${phase}`), turn.deadline && countdown(turn.deadline));
  }
  return h(
    "p.prompt",
    !you && icon("eye"),
    turn && t(`table.their_${phase}`, { name: nameOf(people[turn.seat]) }),
  );
}

export function lastTrick({ last_trick: last, people }) {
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

export function narrate({ kind, seat, move, changes }, { table, you }, people) {
  if (kind === "moved")
    speak(told(people, typeof move === "number" ? { seat, bid: move } : { seat, card: move }));
  if (changes.last_trick) speak(t("told.trick", { name: nameOf(people[changes.last_trick.winner]) }));
  if (changes.scoreboard && you)
    speak(t("told.score", { score: signed(changes.scoreboard.at(-1).scores[you.seat]) }));
  if (changes.deal)
    speak(
      `${t("table.deal", table)}. ${table.trump ? `${t("table.trump")}: ${t(`suit.${table.trump}`)}` : t("table.no_trump")}`,
    );
  if (changes.turn && you?.legal.length) speak(t(`table.your_${table.phase}`));
}
