"""One deal: the bids, then the tricks.

States are named tuples, the cheapest frozen values to build: a weekend is 14,000 moves, replayed often.
"""

from typing import NamedTuple, TypeVar

from chalicelib.core.errors import BadInput
from chalicelib.whist.cards import Card, Dealt, Hand, playable, winning

Move = int | Card
"""A bid or a card."""

T = TypeVar("T")


class IllegalMove(BadInput):
    pass


class Played(NamedTuple):
    seat: int
    move: Move
    by_server: bool


class Deal(NamedTuple):
    """`hands`, `bids` and `tricks` are by seat. The deal is over when no move is legal."""

    trump: str | None
    hands: tuple[Hand, ...]
    bids: tuple[int | None, ...]
    tricks: tuple[int, ...]
    trick: tuple[Card, ...]
    """The cards on the table, the lead first."""
    turn: int
    legal: tuple[Move, ...]

    @classmethod
    def start(cls, dealt: Dealt, first_bidder: int) -> "Deal":
        players = len(dealt.hands)
        return cls(
            trump=dealt.turn_up[1] if dealt.turn_up else None,
            hands=dealt.hands,
            bids=(None,) * players,
            tricks=(0,) * players,
            trick=(),
            turn=first_bidder,
            legal=tuple(range(len(dealt.hands[0]) + 1)),
        )

    def play(self, move: Move) -> "Deal":
        if move in self.legal:
            # Exact types, because True and 1.0 both equal the bid 1.
            if type(move) is str:
                return self._after_card(move)
            if type(move) is int:
                return self._after_bid(move)
        raise self._refusal(move)

    def _after_bid(self, bid: int) -> "Deal":
        trump, hands, bids, tricks, trick, seat, _ = self
        bids = replaced(bids, seat, bid)
        turn = (seat + 1) % len(hands)
        to_bid = bids.count(None)
        if not to_bid:
            return Deal(trump, hands, bids, tricks, trick, turn, hands[turn])
        size = len(hands[turn])
        barred = size - sum(filter(None, bids)) if to_bid == 1 else None
        return Deal(trump, hands, bids, tricks, trick, turn, tuple(n for n in range(size + 1) if n != barred))

    def _after_card(self, card: Card) -> "Deal":
        trump, hands, bids, tricks, trick, seat, _ = self
        hand = hands[seat]
        position = hand.index(card)
        hands = replaced(hands, seat, hand[:position] + hand[position + 1 :])
        trick += (card,)
        turn = (seat + 1) % len(hands)
        if len(trick) < len(hands):
            return Deal(trump, hands, bids, tricks, trick, turn, playable(hands[turn], trick[0][1], trump))
        # The turn has come round to the leader.
        winner = (turn + winning(trick, trump)) % len(hands)
        return Deal(
            trump, hands, bids, replaced(tricks, winner, tricks[winner] + 1), (), winner, hands[winner]
        )

    def _refusal(self, move: Move) -> IllegalMove:
        hand = self.hands[self.turn]
        if not self.legal:
            return IllegalMove("game_over", "The game is over.")
        if None in self.bids:
            if type(move) is not int:
                return IllegalMove("must_bid", "It is time to bid a number of tricks.")
            if not 0 <= move <= len(hand):
                return IllegalMove("bid_out_of_range", f"A bid in this deal is from 0 to {len(hand)}.")
            return IllegalMove("bid_sum", f"The last bidder may not bring the bids' sum to {len(hand)}.")
        if type(move) is not str:
            return IllegalMove("must_play_card", "The bidding is over: play a card.")
        if move not in hand:
            return IllegalMove("card_not_held", "That card is not in the hand.")
        if any(card[1] == self.trick[0][1] for card in hand):
            return IllegalMove("must_follow_suit", "A player who holds the suit led must follow it.")
        return IllegalMove("must_trump", "A player who cannot follow suit must play a trump.")


def replaced(by_seat: tuple[T, ...], seat: int, value: T) -> tuple[T, ...]:
    changed = list(by_seat)
    changed[seat] = value
    return tuple(changed)
