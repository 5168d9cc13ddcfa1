from datetime import date, timedelta
from random import Random

import pytest

from chalicelib.core.calendar import BUCHAREST
from chalicelib.tournament.finals.weekend import transitions
from chalicelib.tournament.finals.weekend.rounds import STAGES, earliest_start
from tests.support.finalists import weekend_after, with_next_seated, with_next_started, with_tables_scored


@pytest.mark.parametrize(
    ("saturday", "hours_to_sunday"),
    [(date(2026, 4, 4), 24), (date(2026, 3, 28), 23), (date(2026, 10, 24), 25)],
)
def test_sunday_starts_at_saturdays_hour_by_the_wall_clock(saturday, hours_to_sunday):
    starts = [earliest_start(number, saturday, 19) for number in STAGES]
    on_the_wall = [f"{start.astimezone(BUCHAREST):%a %H:%M}" for start in starts]
    assert on_the_wall == ["Sat 19:00", "Sat 20:20", "Sun 19:00", "Sun 20:20", "Sun 21:40"]
    assert starts[2] - starts[0] == timedelta(hours=hours_to_sunday)


@pytest.mark.parametrize(("slowest", "starts_after"), [(30, 80), (80, 80), (480, 480)])
def test_a_round_starts_at_its_time_or_when_the_last_table_before_it_ends(slowest, starts_after):
    weekend = with_tables_scored(with_next_started(weekend_after(0)), 1, timedelta(minutes=slowest))
    weekend = with_next_seated(with_tables_scored(weekend, 2, timedelta(minutes=20)))
    due = weekend.starts_at(1) + timedelta(minutes=starts_after)
    with pytest.raises(transitions.OutOfTurn):
        transitions.started(weekend, 2, due - timedelta(microseconds=1))
    assert transitions.started(weekend, 2, due).under_way.number == 2


def test_a_round_is_not_seated_until_every_table_before_it_is_scored():
    with pytest.raises(transitions.OutOfTurn):
        transitions.seated(with_tables_scored(with_next_started(weekend_after(0)), 2), 2, Random(0))


def test_doing_a_step_again_changes_nothing():
    weekend = with_tables_scored(with_next_started(weekend_after(1)), 1)
    later = weekend.starts_at(5)
    for number in (1, 2):
        assert transitions.seated(weekend, number, Random(99)) == weekend
        assert transitions.started(weekend, number, later) == weekend
        assert transitions.scored(weekend, f"s3-r{number}-t1", range(6), range(6), later) == weekend


def test_the_weekend_is_completed_by_the_grand_finals_score():
    assert [weekend_after(rounds).state for rounds in range(6)] == [
        "scheduled",
        *["running"] * 4,
        "completed",
    ]
