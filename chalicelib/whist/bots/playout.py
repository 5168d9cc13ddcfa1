"""Plays an imagined deal to its end, every hand open, by rules of thumb."""

from collections.abc import Sequence
from itertools import islice

from chalicelib.whist.bots.masks import Masks, each, highest, lowest


class Playout:
    """A seat's `need` is its bid less its tricks. `waiting` is the hands of those after it in the trick."""

    def __init__(self, masks: Masks, live: int, players: int) -> None:
        self._masks = masks
        self._orders = [[(leader + n) % players for n in range(players)] for leader in range(players)]
        # The cards to count on for a trick: the best of each suit, and a trump for each player.
        self._tops = sum(
            sum(islice(each(live & suit), players if suit == masks.trumps else 1)) for suit in masks.suits
        )

    def needs_at_end(
        self, hands: list[int], needs: list[int], leader: int, opening: Sequence[int]
    ) -> list[int]:
        """From the start of a trick, whose first cards are `opening`."""
        hands, needs, given = hands.copy(), needs.copy(), list(reversed(opening))
        suit_of, trumps, choose = self._masks.suit_of, self._masks.trumps, self.choose
        while waiting := sum(hands):
            led = best = 0
            for seat in self._orders[leader]:
                hand = hands[seat]
                waiting -= hand
                if given:
                    card = given.pop()
                else:
                    card = legal = (hand & led or hand & trumps or hand) if led else hand
                    if legal & (legal - 1):
                        card = choose(hand, legal, needs[seat], waiting, led, best)
                hands[seat] = hand - card
                led = led or suit_of[card]
                if card > best and card & (led | trumps):
                    best, leader = card, seat
            needs[leader] -= 1
        return needs

    def choose(self, hand: int, legal: int, need: int, waiting: int, led: int, best: int) -> int:
        if not led:
            return self._lead(hand, need, waiting)
        winners = legal & -best & (led | self._masks.trumps)
        if need <= 0:
            if losers := legal - winners:
                return highest(losers)
            return lowest(winners) if waiting else highest(winners)
        spare_tops = (hand & self._tops).bit_count() - need
        if not winners:
            if spare_tops > 1:
                return highest(legal)
            middling = legal & ~self._tops
            return highest(middling) if spare_tops >= 0 and middling and not legal & led else lowest(legal)
        if not waiting:
            return highest(winners) if spare_tops >= 0 else lowest(winners)
        return lowest(legal) if spare_tops <= 0 and waiting & led > winners else highest(winners)

    def _lead(self, hand: int, need: int, others: int) -> int:
        unbeaten = 0
        for suit in self._masks.suits:
            unbeaten |= hand & suit & -(1 << (others & suit).bit_length())
        if need <= 0:
            return lowest(hand - unbeaten or hand)
        return highest(unbeaten) if unbeaten.bit_count() >= need else lowest(hand)
