"""A player of a few rules of thumb: no search and no chance, so that virtual time runs fast."""

from typing import cast

from chalicelib.whist.bots.bidding import bids_worth_making
from chalicelib.whist.cards import HEIGHT, Card, Hand, beats, winning
from chalicelib.whist.deal import Move
from chalicelib.whist.game import View

ACE = HEIGHT["AS"]


def quick_move(view: View) -> Move:
    if len(view.legal) == 1:
        return view.legal[0]
    if view.bidding:
        expected = expected_tricks(view.hand, view.trump, view.players)
        return min(bids_worth_making(view), key=lambda bid: abs(bid - expected))
    seat = cast("int", view.seat)
    wanted = cast("int", view.bids[seat]) - view.tricks[seat]
    return _card(cast("Hand", view.legal), view.trick, view.trump, wanted)


def expected_tricks(hand: Hand, trump: str | None, players: int) -> float:
    tricks = 0.0
    for card in hand:
        below_ace = ACE - HEIGHT[card]
        if card[1] == trump:
            tricks += max(0.25, 1 - below_ace / (1.6 * players))
        else:
            tricks += (0.65 if trump else 1.0) * 0.5**below_ace
    return tricks


def _card(legal: Hand, trick: Hand, trump: str | None, wanted: int) -> Card:
    cards = sorted(legal, key=lambda card: (card[1] == trump, HEIGHT[card]))
    if not trick:
        return cards[-1] if wanted > 0 else cards[0]
    best = trick[winning(trick, trump)]
    losers = [card for card in cards if not beats(card, best, trump)]
    if wanted > 0:
        return cards[-1] if len(losers) < len(cards) else cards[0]
    return losers[-1] if losers else cards[0]
