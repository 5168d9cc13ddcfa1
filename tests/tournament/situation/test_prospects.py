"""A finalist's prospects are exactly the places that the unfinished table can still give them."""

from itertools import permutations
from random import Random

import pytest

from chalicelib.tournament.finals.prospects import prospects_of
from chalicelib.tournament.finals.weekend.transitions import scored, seated, started
from tests.support.finalists import weekend_after
from tests.support.finals_by_hand import GO_ON, final_order


@pytest.mark.parametrize(("number", "humans"), [(1, 18), (2, 13), (3, 18), (3, 9), (4, 18), (4, 7)])
def test_the_best_and_the_worst_place_can_both_happen_and_no_other_can(number, humans):
    dice = Random(number)
    weekend = seated(weekend_after(number - 1, count=humans), number, dice)
    now = weekend.starts_at(number)
    weekend = started(weekend, number, now)
    slow, *quick = weekend.under_way.tables
    for table in quick:
        scores = dice.sample(range(50), len(table.seats))
        weekend = scored(weekend, table.id, scores, scores, now)
    ended = [outcome.places for outcome in weekend.under_way.outcomes]
    orders = [
        final_order(weekend.entrants, [*weekend.history, [*ended, places]])
        for places in permutations(slow.seats)
    ]
    assert prospects_of(weekend, slow.seats[0]) is None
    for player in (player for places in ended for player in places):
        places, prospects = {order.index(player) + 1 for order in orders}, prospects_of(weekend, player)
        assert (prospects.best_place, prospects.worst_place) == (min(places), max(places))
        fates = {place <= GO_ON[number] for place in places}
        assert prospects.goes_on == (fates.pop() if len(fates) == 1 else None)
