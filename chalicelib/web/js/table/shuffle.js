// The shuffle of docs/shuffle.md, worked out here from a finished table. It trusts no verdict of the server's.

const [RANKS, SUITS] = ["AKQJT9876543", "SHCD"];

export const toHex = (bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const sameCards = (some, others) => some.toSorted().join() === others.toSorted().join();

export const commitmentTo = async (secret) => toHex(await crypto.subtle.digest("SHA-256", fromHex(secret)));

export async function deriveDeal(secret, text, players, size) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromHex(secret), hmac, false, ["sign"]);
  const weigh = async (card) =>
    toHex(await crypto.subtle.sign(hmac, key, new TextEncoder().encode(`${text}|${card}`))) + card;
  const cards = [...RANKS.slice(0, 2 * players)].flatMap((rank) => [...SUITS].map((suit) => rank + suit));
  const deck = (await Promise.all(cards.map(weigh))).sort().map((weighed) => weighed.slice(-2));
  return {
    hands: Array.from({ length: players }, (_, seat) => deck.slice(seat * size, (seat + 1) * size)),
    turnUp: deck[players * size] ?? null,
  };
}

/** The number of the first deal whose cards, as shown or as played, the shuffle does not give; or null. */
export async function firstWrongDeal({ id, seats, deals, shuffle: { secret, cuts } }) {
  const earlier = [];
  for (const [index, { hands, turn_up: shown, moves }] of deals.entries()) {
    const text = [id, index + 1, cuts.join(), earlier.join()].join("|");
    const derived = await deriveDeal(secret, text, seats.length, hands[0].length);
    const playedBy = (seat) =>
      moves.filter((move) => move.seat === seat && move.card).map(({ card }) => card);
    const isRight = (hand, seat) => sameCards(hand, hands[seat]) && sameCards(hand, playedBy(seat));
    if (derived.turnUp !== shown || !derived.hands.every(isRight)) return index + 1;
    earlier.push(...moves.map(({ bid, card }) => card ?? bid));
  }
  return null;
}
