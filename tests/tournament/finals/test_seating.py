from collections import Counter
from itertools import combinations
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from chalicelib.tournament.finals.weekend.seating import seat_round
from tests.support import finals_by_hand
from tests.support.finalists import entrants_of, humans, random_history, seeds


def seated(count, number, seed):
    entrants = entrants_of(count)
    history = random_history(entrants, number - 1, seed)
    return entrants, history, seat_round(entrants, history, Random(seed))


@given(humans, st.integers(1, 5), seeds)
def test_those_who_go_on_sit_once_each_and_in_weekend_order(count, number, seed):
    entrants, history, tables = seated(count, number, seed)
    sizes = {1: [6, 6, 6], 2: [6, 6, 6], 3: [5, 5], 4: [4, 4], 5: [6]}[number]
    assert [len(seats) for seats in tables] == sizes
    going_on = finals_by_hand.final_order(entrants, history)[: sum(sizes)]
    assert sorted(player for seats in tables for player in seats) == sorted(going_on)
    assert [list(seats) for seats in tables] == [
        finals_by_hand.weekend_order(s, entrants, history) for s in tables
    ]


def test_the_draw_makes_any_two_players_as_likely_to_meet():
    draws = [seat_round(entrants_of(18), [], Random(seed)) for seed in range(1700)]
    met = Counter(pair for tables in draws for seats in tables for pair in combinations(seats, 2))
    assert len(met) == 153
    assert 420 < min(met.values()) < 500 < max(met.values()) < 580  # 5 in 17, within four deviations


@given(humans, seeds)
def test_in_round_2_each_meets_four_new_opponents_and_the_tables_have_equal_points(count, seed):
    _, history, tables = seated(count, 2, seed)
    assert [len(set(new) & set(old)) for new in tables for old in history[0]] == [2] * 9
    assert [sum(finals_by_hand.points(player, history) for player in seats) for seats in tables] == [
        15,
        15,
        15,
    ]


@settings(max_examples=30)
@given(humans, st.sampled_from([3, 4]), seeds)
def test_in_rounds_3_and_4_no_split_is_more_even(count, number, seed):
    entrants, history, (first, second) = seated(count, number, seed)
    everyone = {*first, *second}
    costs = [
        finals_by_hand.cost_of_split(table, everyone - set(table), entrants, history)
        for table in combinations(sorted(everyone), len(first))
        if first[0] in table
    ]
    assert finals_by_hand.cost_of_split(first, second, entrants, history) == min(costs)
