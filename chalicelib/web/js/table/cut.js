// A cut, kept in this browser with the commitment that came before it, for the replay to check.

import { config } from "../core/config.js";
import { forGood } from "../core/saved.js";
import { toHex } from "./shuffle.js";

const TABLES_KEPT = 100;

const kept = () => forGood.get("cuts") ?? [];

/** `{id, commitment, cut}`. Once the cut has been sent, also its `seat` and whether it came `inTime`. */
export function cutAt(id, commitment) {
  const made = kept().find((each) => each.id === id);
  // Each run of the sandbox has the same table ids, with new secrets.
  return config.sandbox && made?.commitment !== commitment ? undefined : made;
}

function keep(made) {
  forGood.set("cuts", [...kept().filter(({ id }) => id !== made.id), made].slice(-TABLES_KEPT));
  return made;
}

/** No cut is made before the commitment, or the server could choose its secret to suit the cut. */
export function cutFor({ id, commitment }) {
  if (!commitment) return undefined;
  const cut = toHex(crypto.getRandomValues(new Uint8Array(16)));
  return (cutAt(id, commitment) ?? keep({ id, commitment, cut })).cut;
}

/** Records the player's seat, and whether their cut was sent before the first deal. */
export function noteSeated({ id, commitment, scoreboard, bids }, you) {
  const made = cutAt(id, commitment);
  if (!made || made.inTime) return;
  const undealt = !you.hand.length && !scoreboard.length && bids.every((bid) => bid === null);
  keep({ ...made, seat: you.seat, inTime: you.cut === made.cut || (undealt && !you.cut) });
}
