"""Cards, decks and dealing. A card is its rank then its suit: `AS`, `TD`, `9H`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from pydantic import WithJsonSchema

# Only the schemas hold the pattern: the rules refuse a wrong card in better words.
Card = Annotated[str, WithJsonSchema({"type": "string", "pattern": "^[AKQJT3-9][SHCD]$"})]
Hand = tuple[Card, ...]

SUITS = "SHCD"
RANKS = "AKQJT9876543"
TABLE_SIZES = (4, 5, 6)
_EIGHTS = (8,) * 6
DEAL_SIZES = (*_EIGHTS, 7, 6, 5, 4, 3, 2, *_EIGHTS, 2, 3, 4, 5, 6, 7, *_EIGHTS)

FACE_DOWN = "??"
"""Stands for a card that is not known."""

HEIGHT = {rank + suit: len(RANKS) - below for suit in SUITS for below, rank in enumerate(RANKS)}
"""How high each card is in its suit: 12 for an ace, 1 for a three."""

_HAND_ORDER = {card: position for position, card in enumerate(HEIGHT)}


class Dealt(NamedTuple):
    hands: tuple[Hand, ...]
    """By seat."""
    turn_up: Card | None
    """Its suit is trump. An eight-card deal leaves none."""


def deck(players: int) -> tuple[Card, ...]:
    """The highest eight cards per player."""
    if players not in TABLE_SIZES:
        raise ValueError(f"A table seats 4, 5 or 6 players, not {players}.")
    return tuple(rank + suit for suit in SUITS for rank in RANKS[: 2 * players])


def deal_out(cards: Sequence[Card], players: int, size: int) -> Dealt:
    """Seat 0 takes the first cards, seat 1 the next, and so on. The card after those is turned up."""
    hands = (cards[seat * size : (seat + 1) * size] for seat in range(players))
    rest = cards[players * size :]
    return Dealt(tuple(map(in_order, hands)), rest[0] if rest else None)


def face_down(players: int, size: int, turn_up: Card | None = None) -> Dealt:
    return Dealt(((FACE_DOWN,) * size,) * players, turn_up)


def in_order(cards: Iterable[Card]) -> Hand:
    return tuple(sorted(cards, key=_HAND_ORDER.__getitem__))


def playable(hand: Hand, led: str, trump: str | None) -> Hand:
    """Follow suit; if you cannot, trump; if you cannot, play anything."""
    return (
        tuple([card for card in hand if card[1] == led])
        or tuple([card for card in hand if card[1] == trump])
        or hand
    )


def beats(card: Card, best: Card, trump: str | None) -> bool:
    """Whether `card` takes a trick from `best`, the card that holds it so far."""
    return HEIGHT[card] > HEIGHT[best] if card[1] == best[1] else card[1] == trump


def winning(trick: Sequence[Card], trump: str | None) -> int:
    """The position of the card that holds the trick."""
    best = 0
    for position in range(1, len(trick)):
        if beats(trick[position], trick[best], trump):
            best = position
    return best
