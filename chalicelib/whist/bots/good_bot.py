"""The player that stands in for people who are away.

It guesses the hidden hands many times, plays each guess out after each of its moves, and makes the move
that scores best. It is given a view, so it cannot see another hand.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import cast

from chalicelib.whist.bots.bidding import bids_worth_making
from chalicelib.whist.bots.guessing import card_worths, guessed_hands, played_out
from chalicelib.whist.bots.masks import each, lowest, masks_for
from chalicelib.whist.bots.playout import Playout
from chalicelib.whist.deal import Move
from chalicelib.whist.game import View
from chalicelib.whist.scoring import deal_score

PLAYOUTS = 200
"""That is for one move with 32 cards to go. More cards get fewer playouts, so that no move takes long."""

_MOST_GUESSES_A_ROUND = 50

# A few playouts are a noisy judge, so the rule of thumb's own choice starts these points ahead.
_USUAL_BID_LEAD = 1.6
_USUAL_CARD_LEAD = 0.8

Judge = Callable[[list[int], list[int]], list[float]]
"""Given a guess at the hands, what each of some moves scores."""


def good_move(view: View, rng: Random) -> Move:
    if len(view.legal) == 1:
        return view.legal[0]
    # A search draws thousands of numbers, and the system's secure generator is slow.
    search = _Search(view, Random(rng.getrandbits(64)))
    return search.bid() if view.bidding else search.card()


class _Search:
    def __init__(self, view: View, rng: Random) -> None:
        self.view = view
        self.seat = cast("int", view.seat)
        self.masks = masks_for(view.players, view.trump)
        self.worths = card_worths(view, self.masks)
        self.live = sum(self.worths) - played_out(view, self.masks)
        self.guesses: Iterator[list[int]] = guessed_hands(view, self.masks, self.worths, rng)
        self.playout = Playout(self.masks, self.live, view.players)

    def bid(self) -> int:
        view, seat = self.view, self.seat
        hand = self.masks.of(view.hand)
        hopeful, by_thumb = bids_worth_making(view), self._usual_bid(self._worth(hand), list(view.bids))
        usual = min(hopeful, key=lambda bid: abs(bid - by_thumb))
        later = [(seat + n) % view.players for n in range(1, view.bids.count(None))]

        def judge(hands: list[int], options: list[int]) -> list[float]:
            worths, scores = [self._worth(hands[other]) for other in later], []
            for bid in options:
                bids = list(view.bids)
                bids[seat] = bid
                for other, worth in zip(later, worths, strict=True):
                    bids[other] = self._usual_bid(worth, bids)
                needs = self.playout.needs_at_end(hands, cast("list[int]", bids), view.first_bidder, ())
                scores.append(deal_score(bid, bid - needs[seat]) + _USUAL_BID_LEAD * (bid == usual))
            return scores

        return self._best([bid for bid in hopeful if abs(bid - self._worth(hand)) < 2 or bid == usual], judge)

    def card(self) -> str:
        view, seat, masks = self.view, self.seat, self.masks
        bids = cast("tuple[int, ...]", view.bids)
        needs = [bid - tricks for bid, tricks in zip(bids, view.tricks, strict=True)]
        trick = [masks.bit[card] for card in view.trick]
        leader = (seat - len(trick)) % view.players
        later = [(seat + n) % view.players for n in range(1, view.players - len(trick))]
        led = masks.suit_of[trick[0]] if trick else 0
        best = max((card for card in trick if card & (led | masks.trumps)), default=0)
        legal = masks.of(cast("tuple[str, ...]", view.legal))
        stands_for = self._equals(legal, self.live - sum(trick) + best)

        def judge(hands: list[int], options: list[int]) -> list[float]:
            waiting = sum(hands[other] for other in later)
            usual = stands_for[self.playout.choose(hands[seat], legal, needs[seat], waiting, led, best)]
            ends = (self.playout.needs_at_end(hands, needs, leader, [*trick, card])[seat] for card in options)
            return [
                deal_score(bids[seat], bids[seat] - need) + _USUAL_CARD_LEAD * (card == usual)
                for card, need in zip(options, ends, strict=True)
            ]

        chosen = self._best(sorted(set(stands_for.values())), judge)
        return next(card for card in view.hand if masks.bit[card] == chosen)

    def _best(self, options: list[int], judge: Judge) -> int:
        """Half of the playouts try every option, and the rest decide among the better half."""
        if len(options) == 1:
            return options[0]
        playouts = PLAYOUTS * 40 // (len(self.view.hand) * self.view.players + 8)
        scores = dict.fromkeys(options, 0.0)
        for _ in range(2):
            for hands in islice(self.guesses, min(playouts // 2 // len(options), _MOST_GUESSES_A_ROUND)):
                for option, score in zip(options, judge(hands, options), strict=True):
                    scores[option] += score
            options = sorted(options, key=scores.__getitem__, reverse=True)[: max(2, (len(options) + 1) // 2)]
        return options[0]

    def _equals(self, legal: int, live: int) -> dict[int, int]:
        """Cards with no live card between them are one option: the highest stands for the rest."""
        stands_for: dict[int, int] = {}
        for card in each(legal):
            above = lowest(live & self.masks.suit_of[card] & -(card << 1))
            stands_for[card] = stands_for.get(above, card)
        return stands_for

    def _worth(self, hand: int) -> float:
        return sum(self.worths[card] for card in each(hand))

    def _usual_bid(self, worth: float, bids: list[int | None]) -> int:
        """Bid a little under the hand's worth, and lower still if the earlier bids are high."""
        size, players, to_bid = self.view.size, self.view.players, bids.count(None)
        unclaimed = size - sum(filter(None, bids))
        aim = worth - 0.17 + 0.7 * (unclaimed - size * to_bid / players) / (to_bid + 1)
        bid = min(max(round(aim), 0), size)
        if to_bid > 1 or bid != unclaimed:
            return bid
        return bid + 1 if bid == 0 or (aim > bid and bid < size) else bid - 1
