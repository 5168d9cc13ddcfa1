// A finished table, move by move, with every hand face up.

import { path, read } from "../core/api.js";
import { h, speak, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "../parts/art.js";
import { card, sorted } from "../parts/cards.js";
import { nameOf, person } from "../parts/people.js";
import { notify } from "../parts/states.js";
import { board, told } from "./board.js";
import { scoreChart } from "./chart.js";
import { shuffleCheck } from "./check.js";
import { leaveForSuccessor, loadListing, replayLink, tableResult, weekendLink } from "./listing.js";
import { momentOf } from "./moments.js";
import { botMark } from "./scoreboard.js";

const MOVE_MS = 800;

export function replay(page, season, id) {
  async function load() {
    const listing = await loadListing(season, id);
    return [listing, listing.id === id && (await read(path`/v1/seasons/${season}/tables/${id}`))];
  }
  page.follow(load, ([listing, table]) => (table ? run(page, listing, table) : leaveForSuccessor(listing)));
}

function run(page, listing, table) {
  const { deals } = table;
  /** Every moment of the game in order, as [deal, moves made]. */
  const timeline = deals.flatMap(({ moves }, deal) =>
    Array.from({ length: moves.length + 1 }, (_, made) => [deal, made]),
  );
  const startOf = (deal) =>
    deal < deals.length ? timeline.findIndex(([each]) => each >= deal) : timeline.length - 1;
  let [position, timer] = [0, null];
  const checkPanel = shuffleCheck(table, () => go(position, timer !== null));

  /** The move is kept in the address, so that it survives a reload and can be shared. */
  function remember() {
    const [deal, made] = timeline[position];
    try {
      history.replaceState(history.state, "", `${replayLink(listing)}?deal=${deal + 1}&move=${made}`);
    } catch {
      page.later(MOVE_MS, remember); // Safari refuses this when a slider asks too often.
    }
  }

  function go(to, playing = false) {
    position = Math.max(0, Math.min(to, timeline.length - 1));
    remember();
    clearTimeout(timer);
    timer =
      playing && position < timeline.length - 1 ? page.later(MOVE_MS, () => go(position + 1, true)) : null;
    const moment = momentOf(deals, ...timeline[position]);
    const caption = moment.last ? told(listing.players, moment.last) : t("table.deal", moment);
    const marked = moment.last?.by_server && !listing.players[moment.last.seat].bot;
    if (position) speak(caption);
    page.show(
      board(
        { ...moment, title: listing.title, people: listing.players, bottom: 0 },
        {
          back: weekendLink(listing),
          below: [h("p.prompt", marked && botMark(), caption), transport(caption)],
          beside: [
            hands(moment, listing.players),
            scoreChart(listing.players, deals, {
              shown: moment.scoreboard.length,
              pick: (deal) => go(startOf(deal)),
            }),
            h("section.panel", h("h2", t("table.result")), tableResult(listing)),
            checkPanel(),
          ],
        },
      ),
    );
  }

  function transport(caption) {
    const [deal, made] = timeline[position];
    const button = (picture, words, onclick, look) =>
      h("button.round", { onclick, title: t(words), class: look }, icon(picture), unseen(t(words)));
    const range = {
      type: "range",
      max: timeline.length - 1,
      value: position,
      oninput: ({ target }) => go(target.valueAsNumber),
    };
    return h(
      "div.transport",
      button("far-back", "replay.deal_back", () => go(startOf(made ? deal : deal - 1))),
      button("back", "replay.back", () => go(position - 1)),
      button(
        timer ? "pause" : "play",
        timer ? "replay.pause" : "replay.play",
        () => go(position + (timer ? 0 : 1), !timer),
        "gold",
      ),
      button("on", "replay.on", () => go(position + 1)),
      button("far-on", "replay.deal_on", () => go(startOf(deal + 1))),
      button("link", "replay.link", copyLink),
      h("input", { ...range, "aria-label": t("table.replay"), "aria-valuetext": caption }),
    );
  }

  const [deal, made] = ["deal", "move"].map((name) => Number(page.query.get(name)));
  go(timeline.findIndex(([each, moves]) => each === deal - 1 && moves === made));
}

/** Copies a link to the full client, even from a frame. Without a clipboard, the reader copies it. */
async function copyLink() {
  const link = new URL(`./${location.hash}`, location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    notify(t("replay.copied"));
  } catch {
    prompt(t("replay.link"), link);
  }
}

function hands({ hands: held }, people) {
  const row = (who, seat) =>
    h(
      "li",
      person(who),
      h("div.fan", { role: "group", "aria-label": nameOf(who) }, sorted(held[seat]).map(card)),
    );
  return h("section.panel", h("h2", t("replay.hands")), h("ul.hands", people.map(row)));
}
