"""The bids that a hand rules out, however the other cards lie and whoever helps."""

from typing import cast

from chalicelib.whist.cards import HEIGHT, SUITS, Card, beats, deck
from chalicelib.whist.game import View


def bids_worth_making(view: View) -> tuple[int, ...]:
    """The legal bids that are not hopeless, or all of them if every one is."""
    legal, possible = cast("tuple[int, ...]", view.legal), possible_tricks(view)
    return tuple(bid for bid in legal if bid in possible) or legal


def possible_tricks(view: View) -> range:
    """However the deal goes, the number of tricks that the hand takes is in this range."""
    hand, trump, leads = view.hand, view.trump, view.seat == view.first_bidder
    unseen = [card for card in deck(view.players) if card not in hand and card != view.turn_up]
    winners = {suit: _unbeaten(suit, hand, unseen) for suit in SUITS}
    # Without trumps every card is dealt, so a lead is beaten unless it is the best of its suit.
    may_win_a_lead = leads and (trump is not None or any(winners.values()))
    if not (may_win_a_lead or any(beats(card, led, trump) for card in hand for led in unseen)):
        return range(1)
    if trump:
        return range(winners[trump], view.size + 1)
    if (leads or all(winners.values())) and not any(beats(o, card, None) for card in hand for o in unseen):
        return range(view.size, view.size + 1)
    # No winner can be thrown away before some suit has been played out.
    return range(min(winners.values()), view.size + 1)


def _unbeaten(suit: str, hand: tuple[Card, ...], unseen: list[Card]) -> int:
    """How many of the hand's cards in a suit are left when each higher card has taken one."""
    unbeaten = higher = 0
    for card in sorted((c for c in (*hand, *unseen) if c[1] == suit), key=HEIGHT.__getitem__, reverse=True):
        if card not in hand:
            higher += 1
        elif higher:
            higher -= 1
        else:
            unbeaten += 1
    return unbeaten
