// A finished table at any one move, by counting what its record says. It holds no rule of whist.

/** The table, in the protocol's shape, after the first `count` moves of the deal at `index`. */
export function momentOf(deals, index, count) {
  const deal = deals[index];
  const players = deal.hands.length;
  const moves = deal.moves.slice(0, count);
  const cards = moves.filter((move) => move.card);
  const winners = deal.trick_winners.slice(0, Math.floor(cards.length / players));
  const lead = winners.length * players;
  const scoreboard = deals.slice(0, count === deal.moves.length ? index + 1 : index).map(rowOf);
  return {
    deal: index + 1,
    deals: deals.length,
    size: deal.hands[0].length,
    turn_up: deal.turn_up,
    turn: deal.moves[count] ? { seat: deal.moves[count].seat } : null,
    hands: deal.hands.map((hand) => hand.filter((card) => !cards.some((move) => move.card === card))),
    bids: bidsIn(moves, deal),
    tricks: tricksIn(winners, deal),
    trick: cards.slice(lead),
    last_trick: lead ? { cards: cards.slice(lead - players, lead), winner: winners.at(-1) } : null,
    totals: deal.hands.map((_, seat) => scoreboard.reduce((sum, row) => sum + row.scores[seat], 0)),
    scoreboard,
    last: moves.at(-1),
  };
}

const rowOf = (deal) => ({
  ...deal,
  bids: bidsIn(deal.moves, deal),
  tricks: tricksIn(deal.trick_winners, deal),
});

const bidsIn = (moves, { hands }) =>
  hands.map((_, seat) => moves.find((move) => move.seat === seat && !move.card)?.bid ?? null);

const tricksIn = (winners, { hands }) =>
  hands.map((_, seat) => winners.filter((winner) => winner === seat).length);
