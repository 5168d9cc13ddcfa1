"""Guesses at the hidden hands, from one seat's view alone."""

from collections.abc import Iterator
from math import exp
from random import Random

from chalicelib.whist.bots.masks import Masks, each
from chalicelib.whist.game import View

_SWAPS_BEFORE_FIRST = 300
_SWAPS_BETWEEN = 25
_BROKEN_RULE = 20.0
"""The misfit of a card in a suit that its holder has shown to be out of: in effect, impossible."""


def card_worths(view: View, masks: Masks) -> dict[int, float]:
    """The tricks that each card takes on average, scaled so that an average hand takes its share."""
    dealable = masks.deck - masks.of(filter(None, [view.turn_up]))
    worths: dict[int, float] = {}
    for suit in masks.suits:
        if not masks.trumps:
            best, fall = 1.0, 0.5
        elif suit == masks.trumps:
            best, fall = 1.0, 1 - 0.5 / view.players
        else:
            best, fall = 0.45 * view.size / 8, 0.45
        worths |= {card: best * fall**below for below, card in enumerate(each(suit & dealable))}
    scale = len(worths) / view.players / sum(worths.values())
    return {card: worth * scale for card, worth in worths.items()}


def guessed_hands(view: View, masks: Masks, worths: dict[int, float], rng: Random) -> Iterator[list[int]]:
    """Endless guesses at each seat's hand as it was when the current trick began.

    A random walk (Metropolis) swaps hidden cards between their holders, and prefers hands that fit
    the bids and the suits that players have shown to be out of.
    """
    players = view.players
    shown, out_of = _shown(view, masks)
    shown[view.seat or 0] |= masks.of(view.hand)
    cards = list(each(sum(worths) - sum(shown)))
    rng.shuffle(cards)
    # One more holder stands for the undealt cards. It has made no bid and shown nothing.
    holders = [seat for seat in range(players) for _ in range(view.size - shown[seat].bit_count())]
    holders += [players] * (len(cards) - len(holders))
    dealt, out_of, bids = [*shown, 0], [*out_of, 0], [*view.bids, None]
    for card, holder in zip(cards, holders, strict=True):
        dealt[holder] |= card
    worth = [sum(worths[card] for card in each(hand)) for hand in dealt]
    gone = played_out(view, masks)

    def misfit(seat: int, strength: float) -> float:
        if (bid := bids[seat]) is None:
            return 0
        # A bid of nothing fits any weak hand, and the last bidder may have had no free choice.
        error = strength - bid if bid or strength > 0 else 0
        return error * error * (0.5 if seat == (view.first_bidder - 1) % players else 1)

    misfits = list(map(misfit, range(players + 1), worth))
    swaps, chance, count = _SWAPS_BEFORE_FIRST, rng.random, len(cards)
    while True:
        for _ in range(swaps if cards else 0):
            i, j = int(chance() * count), int(chance() * count)
            a, b = holders[i], holders[j]
            if a == b:
                continue
            given, taken = cards[i], cards[j]
            gain = worths[taken] - worths[given]
            new_a, new_b = misfit(a, worth[a] + gain), misfit(b, worth[b] - gain)
            broken = (
                (out_of[a] & taken > 0)
                + (out_of[b] & given > 0)
                - (out_of[a] & given > 0)
                - (out_of[b] & taken > 0)
            )
            worse = new_a + new_b - misfits[a] - misfits[b] + _BROKEN_RULE * broken
            if worse <= 0 or chance() < exp(-worse):
                cards[i], cards[j], misfits[a], misfits[b] = taken, given, new_a, new_b
                worth[a] += gain
                worth[b] -= gain
                dealt[a] ^= given | taken
                dealt[b] ^= given | taken
        yield [hand & ~gone for hand in dealt[:players]]
        swaps = _SWAPS_BETWEEN


def played_out(view: View, masks: Masks) -> int:
    """The cards of finished tricks."""
    return masks.of(move for _, move, _ in view.moves if isinstance(move, str)) - masks.of(view.trick)


def _shown(view: View, masks: Masks) -> tuple[list[int], list[int]]:
    """By seat: the cards that it has played, and the suits that it must be out of."""
    played, out_of = [0] * view.players, [0] * view.players
    cards = [(seat, masks.bit[move]) for seat, move, _ in view.moves if isinstance(move, str)]
    for number, (seat, card) in enumerate(cards):
        played[seat] |= card
        led = masks.suit_of[cards[number - number % view.players][1]]
        if not card & led:
            out_of[seat] |= led if card & masks.trumps else led | masks.trumps
    return played, out_of
