// The signed-in player's seat, followed on every screen so that no table opens without them.

import { asPlayer, reader } from "./api.js";
import { signedIn } from "./session.js";
import { setServerTime } from "./time.js";

const [NEAR_PLAY_MS, WITH_SEAT_MS, OTHERWISE_MS] = [5000, 60_000, 300_000];
let [asked, answered, timer] = [0, 0, null];

/** The `seat` of /v1/me, or null. "masters:own" tells of each new one. */
export let ownSeat = null;

export function followOwnSeat() {
  addEventListener("masters:session", () => {
    [ownSeat, answered] = [null, ++asked];
    dispatchEvent(new Event("masters:own"));
  });
  for (const event of ["masters:session", "masters:redraw", "masters:seat", "online"])
    addEventListener(event, refreshOwnSeat);
  document.addEventListener("visibilitychange", () => document.hidden || refreshOwnSeat());
  refreshOwnSeat();
}

export async function refreshOwnSeat() {
  clearTimeout(timer);
  if (!signedIn()) return;
  const turn = ++asked;
  // The screen itself tells of a failure, so this only keeps what it has.
  const me = await asPlayer("GET", `/v1/me?${reader()}`).catch(() => null);
  if (me && turn > answered) {
    [ownSeat, answered] = [me.seat, turn];
    setServerTime(me.server_time);
    dispatchEvent(new Event("masters:own"));
  }
  if (turn === asked) timer = setTimeout(refreshOwnSeat, pause());
}

/** Only the 18 ask often. One who is out may yet be called back, if the round is replayed. */
function pause() {
  if (!ownSeat) return 4 * NEAR_PLAY_MS;
  const { state, phase } = ownSeat;
  if (state === "playing" || (state === "confirmed" && phase === "locked")) return NEAR_PLAY_MS;
  return ["invited", "offered", "confirmed", "out"].includes(state) ? WITH_SEAT_MS : OTHERWISE_MS;
}
