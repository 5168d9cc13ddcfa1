from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.tournament.finals.weekend.order_and_cut import (
    classify,
    still_in,
    table_places,
    table_tie_break,
)
from tests.support import finals_by_hand
from tests.support.finalists import entrants_of, humans, random_history, seeds


def test_a_table_is_placed_by_score_then_contracts_made_then_season_place():
    seats, scores, made = ("bot:99", "p97", "p98", "p99"), (50, 50, 50, 49), (9, 9, 8, 20)
    assert table_places(entrants_of(3), seats, scores, made) == ("p97", "bot:99", "p98", "p99")
    assert [table_tie_break(seat, scores, made) for seat in range(4)] == [
        "season_place",
        "season_place",
        "contracts_made",
        None,
    ]


def test_a_bot_that_outscores_a_human_takes_the_better_place_at_the_table():
    assert table_places(entrants_of(1), ("p99", "bot:99"), (1, 2), (0, 0)) == ("bot:99", "p99")


@given(humans, st.integers(0, 5), seeds)
def test_cuts_and_places_equal_a_plain_reading_of_the_rules(count, rounds, seed):
    entrants = entrants_of(count)
    history = random_history(entrants, rounds, seed)
    expected, rows = finals_by_hand.final_order(entrants, history), classify(entrants, history)
    assert [(row.place, row.contender.player_id) for row in rows] == list(enumerate(expected, 1))
    assert [row.contender.points for row in rows] == [finals_by_hand.points(p, history[:4]) for p in expected]
    going_on = expected[: finals_by_hand.GO_ON.get(min(rounds, 4), 18)]
    in_order = finals_by_hand.weekend_order(going_on, entrants, history[:4])
    assert [contender.player_id for contender in still_in(entrants, history)] == in_order


@given(humans, seeds)
def test_no_bot_goes_on_or_finishes_ahead_of_a_human(count, seed):
    entrants = entrants_of(count)
    rows = classify(entrants, random_history(entrants, 5, seed))
    assert [row.contender.bot for row in rows] == [False] * count + [True] * (18 - count)
    assert [row.out_after for row in rows] == [None] * 6 + [4] * 2 + [3] * 2 + [2] * 8


@given(humans, st.integers(1, 4), seeds)
def test_each_row_level_on_points_with_a_neighbour_says_what_decided(count, rounds, seed):
    entrants = entrants_of(count)
    for above, below in pairwise(classify(entrants, random_history(entrants, rounds, seed))):
        if above.contender.points <= below.contender.points:
            assert above.tie_break
            assert below.tie_break


@pytest.mark.parametrize("code", ["human_before_bot", "first_places", "latest_round", "season_place"])
def test_the_tie_break_named_at_the_cut_is_the_one_that_decided(code):
    seen = 0
    for seed in range(300):
        entrants = entrants_of(10 if seed % 4 == 0 else 18)
        tenth, eleventh = classify(entrants, random_history(entrants, 2, seed))[9:11]
        a, b = tenth.contender, eleventh.contender
        level = a.points == b.points and a.bot == b.bot
        decided = {
            "human_before_bot": b.bot and not a.bot and a.points <= b.points,
            "first_places": level and a.first_places > b.first_places,
            "latest_round": level and a.first_places == b.first_places and a.places[1] < b.places[1],
            "season_place": level and a.places == b.places,
        }[code]
        if a.points <= b.points:
            assert (eleventh.tie_break == code) == decided
        seen += decided
    assert seen
