"""The player that stands in for people who are away."""

from random import Random

from chalicelib.whist.game import Move, View
from chalicelib.whist.quick_bot import quick_move


def good_move(view: View, rng: Random) -> Move:
    return quick_move(view)
