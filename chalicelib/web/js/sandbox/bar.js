// The sandbox bar of `masters serve`: be any player, read the mail, move the clock.

import { asPlayer, call, read } from "../core/api.js";
import { h, render, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { setTokens, signedIn } from "../core/session.js";
import { BUCHAREST, dayAndTime, setServerTime } from "../core/time.js";
import { icon } from "../parts/art.js";
import { nameOf } from "../parts/people.js";
import { attempt } from "../parts/states.js";
import { nextStep } from "./guide.js";

export { inbox } from "./inbox.js";

const REFRESH_MS = 15_000;
const PLAYING_OUT_MS = 600_000; // A jump replies only after all its tables have been played.
const bar = document.getElementById("sandbox");
let [state, me, busy, asked, answered] = [null, null, false, 0, 0];

export function start() {
  bar.hidden = false;
  for (const event of ["hashchange", "masters:session", "masters:redraw", "masters:seat"])
    addEventListener(event, () => busy || refresh());
  setInterval(() => document.hidden || busy || refresh(), REFRESH_MS);
  refresh();
}

async function refresh() {
  const turn = ++asked;
  // The screen reports an outage, so after a failure the bar just keeps its old state.
  const fresh = await Promise.all([read("/dev/state"), signedIn() ? asPlayer("GET", "/v1/me") : null]).catch(
    () => null,
  );
  if (!fresh || turn < answered) return;
  [[state, me], answered] = [fresh, turn];
  setServerTime(state.now);
  draw();
}

async function be(id) {
  setTokens(id ? { access: (await call("POST", "/dev/token", { player_id: id })).token } : null);
}

async function jump(to) {
  await call("POST", "/dev/clock", { to }, null, PLAYING_OUT_MS);
  dispatchEvent(new Event("masters:redraw"));
}

async function run({ player, to, hash }) {
  if (busy) return;
  const from = location.hash;
  busy = true;
  draw();
  await attempt(async () => {
    if (player !== undefined) await be(player);
    if (to) await jump(to);
    if (hash && location.hash === from) location.hash = hash;
  });
  await refresh();
  busy = false;
  draw();
}

function draw() {
  const step = nextStep(state, me);
  bar.ariaLabel = t("sandbox");
  bar.ariaBusy = busy;
  render(
    bar,
    h(
      "p.sandbox-clock",
      h("b", t("sandbox")),
      h("time", { datetime: state.now, title: BUCHAREST }, dayAndTime(state.now, BUCHAREST)),
    ),
    h(
      "div.sandbox-tools",
      playerPicker(),
      milestonePicker(),
      h("a.round", { href: "#/inbox", title: t("inbox") }, icon("mail"), unseen(t("inbox"))),
    ),
    busy && h("p.guide", { role: "status" }, t("sandbox.busy")),
    !busy && step?.hint && h("p.guide", step.label),
    !busy &&
      step &&
      !step.hint &&
      h("button.guide.button", { onclick: () => run(step) }, step.label, icon("on")),
  );
}

function playerPicker() {
  const unranked = me && !state.players.some((player) => player.player_id === me.player_id);
  const listed = unranked ? [me, ...state.players] : state.players;
  const option = (player) =>
    h(
      "option",
      { value: player.player_id, selected: player.player_id === me?.player_id },
      player.place && `${player.place}. `,
      nameOf(player),
    );
  return h(
    "select",
    {
      id: "be",
      "aria-label": t("sandbox.be"),
      disabled: busy,
      onchange: ({ target }) => run({ player: target.value }),
    },
    h("option", { value: "" }, t("sandbox.spectator")),
    listed.map(option),
  );
}

/** A menu of buttons, since arrow keys in a select would jump at every press. */
function milestonePicker() {
  const button = ({ code, at }) => {
    const onclick = ({ target }) => {
      target.closest("details").open = false;
      run({ to: at });
    };
    return h("button", { onclick }, t(`milestone.${code}`), h("small", dayAndTime(at, BUCHAREST)));
  };
  return h(
    "details.jumps",
    h("summary", icon("far-on"), t("sandbox.jump")),
    h("div", state.milestones.map(button)),
  );
}
