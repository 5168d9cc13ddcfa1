"""Seeded deals for the bots' benchmark and for tests. Real tables use `chalicelib/whist/shuffle.py`."""

from random import Random

from chalicelib.whist.cards import DEAL_SIZES, Dealt, deal_out, deck


def shuffle_deal(players: int, size: int, rng: Random) -> Dealt:
    cards = list(deck(players))
    rng.shuffle(cards)
    return deal_out(cards, players, size)


def shuffle_game(players: int, rng: Random) -> tuple[Dealt, ...]:
    return tuple(shuffle_deal(players, size, rng) for size in DEAL_SIZES)
