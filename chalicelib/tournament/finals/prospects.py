"""Where a finalist can still end a round, once their own table has ended and others play on."""

from itertools import permutations
from typing import NamedTuple

from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.order_and_cut import Contender, still_in
from chalicelib.tournament.finals.weekend.rounds import STAGES


class Prospects(NamedTuple):
    round: int
    table_points: int
    best_place: int
    worst_place: int

    @property
    def goes_on(self) -> bool | None:
        """None means that the other tables will decide it."""
        cut = STAGES[self.round].go_on
        assert cut, "the Grand final has only one table"
        if self.worst_place <= cut:
            return True
        return False if self.best_place > cut else None


def prospects_of(weekend: Weekend, player_id: str) -> Prospects | None:
    """The tables are independent, so it is enough to try every order of each unfinished table by itself."""
    current = weekend.unfinished
    own = current.table_of(player_id) if current else None
    if not (current and own and own.outcome):
        return None
    field = {contender.player_id: contender for contender in still_in(weekend.entrants, weekend.history)}

    def rank(contender: Contender, place: int) -> tuple[object, ...]:
        after_round = contender._replace(places=(*contender.places, place))
        return not contender.competes_in(current.number), after_round.sort_key

    own_place = own.outcome.places.index(player_id) + 1
    own_rank = rank(field[player_id], own_place)
    best = worst = 1
    for table in current.tables:
        places = range(1, len(table.seats) + 1)
        ahead = {(id_, n) for id_ in table.seats for n in places if rank(field[id_], n) < own_rank}
        orders = [table.outcome.places] if table.outcome else permutations(table.seats)
        counts = [len(ahead.intersection(zip(order, places, strict=True))) for order in orders]
        best, worst = best + min(counts), worst + max(counts)
    return Prospects(current.number, STAGES[current.number].points_for(own_place), best, worst)
