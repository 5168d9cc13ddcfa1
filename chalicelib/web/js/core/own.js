// The signed-in player's seat, followed on every screen so that no table opens without them.

import { asPlayer, reader } from "./api.js";
import { signedIn } from "./session.js";
import { setServerTime } from "./time.js";

const RETRY_SECONDS = 20;
let [asked, answered, pause, timer] = [0, 0, RETRY_SECONDS, null];

/** The `seat` of /v1/me, or null. The event "masters:own" is fired when it changes. */
export let ownSeat = null;

export function followOwnSeat() {
  addEventListener("masters:session", () => {
    [ownSeat, answered] = [null, ++asked];
    dispatchEvent(new Event("masters:own"));
  });
  for (const event of ["masters:session", "masters:redraw", "masters:seat", "masters:wake", "online"])
    addEventListener(event, refreshOwnSeat);
  document.addEventListener("visibilitychange", () => document.hidden || refreshOwnSeat());
  refreshOwnSeat();
}

export async function refreshOwnSeat() {
  clearTimeout(timer);
  if (!signedIn()) return;
  const turn = ++asked;
  // The screen reports a failure, so here the old seat is just kept.
  const me = await asPlayer("GET", `/v1/me?${reader()}`).catch(() => null);
  if (me && turn > answered) {
    [ownSeat, answered, pause] = [me.seat, turn, me.seat_refresh_after ?? RETRY_SECONDS];
    setServerTime(me.server_time);
    dispatchEvent(new Event("masters:own"));
  }
  const seconds = me ? pause : Math.min(pause, RETRY_SECONDS);
  if (turn === asked) timer = setTimeout(refreshOwnSeat, seconds * 1000);
}
