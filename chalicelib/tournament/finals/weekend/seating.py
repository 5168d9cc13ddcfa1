"""Who sits with whom. Every table is given in weekend order, so its points leader bids first."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

from chalicelib.tournament.finals.roster.model import Entrant
from chalicelib.tournament.finals.weekend.order_and_cut import Contender, History, Players, still_in
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES


class Imbalance(NamedTuple):
    """How unequal two tables are. Rounds 3 and 4 take the smallest, comparing the fields in this order."""

    points_gap: int
    rank_gap: int
    repeated_pairs: int


def seat_round(entrants: Sequence[Entrant], history: History, rng: Random) -> list[Players]:
    """Return the next round's tables, the leader's first. Only round 1 is drawn at random."""
    field = still_in(entrants, history)
    order = [contender.player_id for contender in field]
    number = len(history) + 1
    tables: Sequence[Collection[str]]
    if number == 1:
        drawn = rng.sample(order, len(order))
        tables = [drawn[first :: STAGES[1].tables] for first in range(STAGES[1].tables)]
    elif number == 2:
        tables = _mixed(history[0])
    elif number == GRAND_FINAL:
        tables = [order]
    else:
        tables = best_split(field, history)
    seated = [tuple(player for player in order if player in table) for table in tables]
    return sorted(seated, key=lambda table: order.index(table[0]))


def best_split(field: Sequence[Contender], history: History) -> tuple[Players, Players]:
    """Try every way to make two tables of one size. There are 126 for ten players."""
    leader, *others = (contender.player_id for contender in field)
    splits = (
        ((leader, *with_leader), tuple(player for player in others if player not in with_leader))
        for with_leader in combinations(others, len(field) // 2 - 1)
    )
    return min(splits, key=imbalance_among(field, history))


def imbalance_among(field: Sequence[Contender], history: History) -> Callable[[Sequence[Players]], Imbalance]:
    """Return a function that measures a split of `field`, which must be in weekend order."""
    points = [contender.points for contender in field]
    met = {pair for tables in history for table in tables for pair in permutations(table, 2)}

    def imbalance(split: Sequence[Players]) -> Imbalance:
        signs = [1 if contender.player_id in split[0] else -1 for contender in field]
        return Imbalance(
            abs(sum(sign * points[rank] for rank, sign in enumerate(signs))),
            abs(sum(sign * rank for rank, sign in enumerate(signs))),
            sum(pair in met for table in split for pair in combinations(table, 2)),
        )

    return imbalance


def _mixed(round_1: Sequence[Players]) -> list[Players]:
    """Pair each old table's first with its last, its second with its fifth, and its third with its fourth.

    Each new table takes one pair of each kind, so it holds every place once and exactly 15 points.
    """
    pairs = [list(zip(places[:3], reversed(places), strict=False)) for places in round_1]
    return [tuple(player for old in range(3) for player in pairs[old][(old + new) % 3]) for new in range(3)]
