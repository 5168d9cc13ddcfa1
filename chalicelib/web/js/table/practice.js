// Practice: a short guide, the wait for an engine, and a few deals against bots at the real table.

import { asPlayer, reader } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { forGood } from "../core/saved.js";
import { signedIn } from "../core/session.js";
import { emblem } from "../parts/art.js";
import { describe, notify } from "../parts/states.js";
import { signInButton } from "../shell.js";
import { board } from "./board.js";
import { Connection } from "./connection.js";
import { bids, focusFirstChoice, hand } from "./hand.js";
import { lastTrick, narrate, prompt } from "./live.js";

const TIPS = ["bid", "barred", "clock", "seat"];
const REFUSALS = ["not_a_finalist", "round_is_near", "practice_limit"];
const LONGEST_WAIT_MS = 8 * 60_000;

export const practiceButton = () => h("a.button.plain", { href: "#/practice" }, t("practice.button"));

export function practice(page) {
  const isFirstGame = !forGood.get("practised");
  let [connection, me, game] = [null, null, null];
  page.signal.addEventListener("abort", () => game?.abort());

  function offer(trouble) {
    game?.abort();
    page.remember("playing", "no");
    const button = h("button.button.gold", { onclick: start }, t("practice.start"));
    page.show(lobby(trouble && h("p.refusal", { role: "alert" }, trouble), button));
    if (trouble) scrollTo(0, 0);
  }

  async function start() {
    game?.abort();
    const { signal } = (game = new AbortController());
    page.show(lobby(waiting()));
    try {
      me ??= await asPlayer("GET", `/v1/me?${reader()}`);
      const { play_url: url } = await asPlayer("POST", "/v1/practice");
      if (signal.aborted) return;
      page.remember("playing", "yes"); // A reload then comes straight back to the table.
      // Nobody may watch, so a window that has lost the seat to another gets "no such table".
      const urls = { play_url: url, watch_url: url.replace(/play$/, "watch") };
      connection = new Connection(urls, signal, changed);
      page.later(LONGEST_WAIT_MS, () => signal.aborted || connection.table || offer(t("practice.no_table")));
    } catch (failure) {
      offer(REFUSALS.includes(failure.code) ? t(`practice.${failure.code}`) : describe(failure));
    }
  }

  function changed(message) {
    if (game.signal.aborted) return;
    if (connection.replaced) return offer(t("table.elsewhere"));
    if (connection.state === "missing" || connection.table?.phase === "closed")
      return offer(t("practice.closed"));
    if (!connection.table) return;
    const people = connection.table.seats.map((seat) => (seat.bot ? seat : { ...me, ...seat }));
    if (message?.type === "event" && connection.state === "open") narrate(message, connection, people);
    if (message?.type === "refused" && message.turn && message.code !== "unavailable")
      notify(t("error.not_now"));
    if (message && connection.done) {
      forGood.set("practised", true);
      page.remember("playing", "no");
    }
    if (!document.querySelector(".board")) scrollTo(0, 0); // The player may be far down in the guide.
    page.show(view(connection, people, isFirstGame, start));
    if (connection.legal.length && !document.activeElement.matches(".held, .bid")) focusFirstChoice();
  }

  if (!signedIn()) page.show(lobby(signInButton()));
  else if (page.query.get("playing") === "yes") start();
  else offer();
}

/** The guide is longer than a phone's screen, so it comes last. A player can read it while they wait. */
const lobby = (...action) =>
  h(
    "section.practice.panel",
    h("h1", t("practice.title")),
    h("p", t("practice.about")),
    action,
    h(
      "ol",
      TIPS.map((tip) => h("li", t(`practice.tip.${tip}`))),
    ),
  );

const waiting = () => h("p.coming", { role: "status" }, emblem("rose"), t("practice.coming"));

function view(connection, people, withTips, again) {
  const { table, you, legal, done } = connection;
  const scene = { ...table, you, title: t("practice.title"), people, bottom: 0 };
  const move = (chosen) => connection.move(chosen);
  const over = [
    h("h2", t("table.over")),
    h("button.button.gold", { onclick: again }, t("practice.again")),
    h("a.button.plain", { href: "#/masters" }, t("nav.masters")),
  ];
  const bidding = table.phase === "bidding" && legal.length > 0 && bids(table.size, legal, move);
  const tip = withTips && !done && tipFor(table, you);
  return board(scene, {
    back: "#/masters",
    middle: done ? over : bidding,
    below: [prompt(scene, connection), you && !done && hand(you.hand, legal, move)],
    beside: [tip && h("p.tip", t(`practice.tip.${tip}`)), lastTrick(scene)],
  });
}

/** The part of the guide that helps at this moment. */
function tipFor({ phase, presence, size, deal }, you) {
  if (presence[0] === "empty") return "seat";
  if (phase === "bidding") return you?.legal.length > 0 && you.legal.length <= size ? "barred" : "bid";
  return deal === 1 ? "clock" : "seat";
}
