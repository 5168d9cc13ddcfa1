"""Cards as bits, so that the good bot can imagine thousands of them in a few milliseconds.

A card is one bit and a hand is a set of them. Higher cards have higher bits, and trumps the highest,
so of two cards that may win a trick the greater number does.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from chalicelib.whist.cards import HEIGHT, SUITS, Card, deck

_ABOVE_PLAIN_SUITS = 52


class Masks:
    def __init__(self, players: int, trump: str | None) -> None:
        self.bit = {card: 1 << _position(card, trump) for card in deck(players)}
        self.suits = tuple(self.of(card for card in self.bit if card[1] == suit) for suit in SUITS)
        self.suit_of = {bit: suit for suit in self.suits for bit in each(suit)}
        self.trumps = self.of(card for card in self.bit if card[1] == trump)
        self.deck = sum(self.suits)

    def of(self, cards: Iterable[Card]) -> int:
        return sum(self.bit[card] for card in cards)


masks_for = cache(Masks)


def highest(cards: int) -> int:
    return 1 << (cards.bit_length() - 1)


def lowest(cards: int) -> int:
    return cards & -cards


def each(cards: int) -> Iterator[int]:
    """From the highest down."""
    while cards:
        yield (card := highest(cards))
        cards ^= card


def _position(card: Card, trump: str | None) -> int:
    return _ABOVE_PLAIN_SUITS + HEIGHT[card] if card[1] == trump else 4 * HEIGHT[card] + SUITS.index(card[1])
