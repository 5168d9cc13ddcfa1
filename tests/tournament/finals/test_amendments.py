from datetime import date, timedelta

import pytest

from chalicelib.core.calendar import bucharest
from chalicelib.core.errors import Refusal
from chalicelib.tournament.finals.scheduling import cancel, postpone
from chalicelib.tournament.finals.weekend.amendments import abandoned, replayed, restarted
from tests.support import finals_by_hand
from tests.support.finalists import (
    LOCK,
    SATURDAY,
    finals_with,
    weekend_after,
    with_next_seated,
    with_next_started,
    with_tables_scored,
)

NIGHT = bucharest(SATURDAY, 23)
NEXT_WEEK = date(2026, 4, 11)


def postponed(weekend, saturday, now):
    return postpone(finals_with(weekend=weekend), saturday, now).weekend


def cancelled(weekend, now):
    return cancel(finals_with(weekend=weekend), now).weekend


def during(number):
    return with_next_started(weekend_after(number - 1))


def test_a_replay_keeps_the_tables_and_unseats_the_next_round():
    before = with_next_seated(weekend_after(2))
    after = replayed(before, 2, 1, NIGHT)
    assert (len(after.rounds), after.history, after.next_number) == (2, before.history[:1], 2)
    assert [table.seats for table in after.round(2).tables] == [t.seats for t in before.round(2).tables]
    assert after.round(2).unscored == ["s3-r2-t1-d2", "s3-r2-t2-d2", "s3-r2-t3-d2"]
    assert after.starts_at(2) == NIGHT + timedelta(minutes=10)
    assert all(row.out_after is None for row in after.placings)


def test_a_repeated_replay_does_nothing_however_far_the_weekend_has_gone():
    weekend = replayed(weekend_after(2), 2, 1, NIGHT)
    while weekend.ending is None:
        assert replayed(weekend, 2, 1, NIGHT) == weekend
        weekend = with_tables_scored(weekend) if weekend.under_way else with_next_started(weekend)
    assert replayed(weekend, 2, 1, NIGHT) == weekend


def test_no_table_id_comes_back_after_it_is_given_up():
    weekend = restarted(during(1), "s3-r1-t2", NIGHT)
    weekend = with_next_started(replayed(weekend, 1, 1, NIGHT))
    weekend = replayed(weekend, 1, 2, NIGHT)
    assert weekend.round(1).unscored == ["s3-r1-t1-d3", "s3-r1-t2-d4", "s3-r1-t3-d3"]
    assert len(set(weekend.given_up)) == len(weekend.given_up) == 7


def test_a_restart_drops_that_tables_result_and_no_other():
    after = restarted(with_tables_scored(during(1), 2), "s3-r1-t1", NIGHT)
    assert after.under_way.unscored == ["s3-r1-t1-d2", "s3-r1-t3"]
    assert restarted(after, "s3-r1-t1", NIGHT) == after


def test_a_postponement_moves_only_the_rounds_that_have_not_started():
    before = during(2)
    after = postponed(before, NEXT_WEEK, NIGHT)
    moved = [(after.scheduled_at(n) - before.scheduled_at(n)).days for n in range(1, 6)]
    assert (moved, after.final_day) == ([0, 0, 7, 7, 7], date(2026, 4, 12))
    finals = postpone(finals_with(weekend=before), NEXT_WEEK, NIGHT)
    assert (finals.roster.saturday, postpone(finals, NEXT_WEEK, NIGHT)) == (NEXT_WEEK, finals)


def test_a_round_that_is_to_be_replayed_can_be_postponed():
    weekend = postponed(replayed(during(1), 1, 1, NIGHT), NEXT_WEEK, NIGHT)
    assert (weekend.state, weekend.starts_at(1)) == ("scheduled", bucharest(NEXT_WEEK, 18))


@pytest.mark.parametrize("number", [2, 3, 4, 5])
def test_an_abandoned_weekend_is_classified_by_its_whole_rounds(number):
    before = with_next_started(weekend_after(number - 1, count=12))
    after = abandoned(with_tables_scored(before, 0 if number == 5 else 1), NIGHT)
    assert (after.state, len(after.rounds)) == ("abandoned", number - 1)
    assert list(after.given_up) == before.under_way.unscored
    places = [row.contender.player_id for row in after.placings]
    assert places == finals_by_hand.final_order(before.entrants, before.history)
    assert abandoned(after, NIGHT + timedelta(days=1)) == after


def test_a_weekend_can_be_cancelled_during_round_1():
    after = cancelled(with_tables_scored(during(1), 2), NIGHT)
    assert (after.state, after.rounds, len(after.given_up)) == ("cancelled", (), 3)
    assert cancelled(after, NIGHT + timedelta(days=1)) == after


@pytest.mark.parametrize(
    ("code", "act"),
    [
        ("bad_replay", lambda: replayed(during(1), 0, 1, NIGHT)),
        ("bad_replay", lambda: replayed(during(1), 1, 0, NIGHT)),
        ("bad_replay", lambda: replayed(during(1), 1, 2, NIGHT)),
        ("not_started", lambda: replayed(with_next_seated(weekend_after(2)), 3, 1, NIGHT)),
        ("next_started", lambda: replayed(during(3), 2, 1, NIGHT)),
        ("next_started", lambda: replayed(replayed(during(3), 3, 1, NIGHT), 2, 1, NIGHT)),
        ("weekend_over", lambda: replayed(weekend_after(5), 5, 1, NIGHT)),
        ("no_such_table", lambda: restarted(during(1), "s3-r1-t4", NIGHT)),
        ("not_started", lambda: restarted(with_next_seated(weekend_after(1)), "s3-r2-t1", NIGHT)),
        ("round_over", lambda: restarted(weekend_after(1), "s3-r1-t1", NIGHT)),
        ("weekend_over", lambda: restarted(weekend_after(5), "s3-r5-t1", NIGHT)),
        ("bad_saturday", lambda: postponed(during(1), date(2026, 4, 12), LOCK)),
        ("bad_saturday", lambda: postponed(during(1), date(2026, 3, 28), LOCK)),
        ("bad_saturday", lambda: postponed(during(1), date(2026, 5, 2), LOCK)),
        ("already_past", lambda: postponed(weekend_after(0), NEXT_WEEK, bucharest(NEXT_WEEK, 18))),
        ("nothing_unplayed", lambda: postponed(during(5), NEXT_WEEK, NIGHT)),
        ("weekend_over", lambda: postponed(cancelled(during(1), NIGHT), NEXT_WEEK, NIGHT)),
        ("round_played", lambda: cancelled(weekend_after(1), NIGHT)),
        ("weekend_over", lambda: cancelled(weekend_after(5), NIGHT)),
        ("no_round_played", lambda: abandoned(with_tables_scored(during(1), 2), NIGHT)),
        ("weekend_over", lambda: abandoned(weekend_after(5), NIGHT)),
    ],
)
def test_what_the_rules_do_not_allow_is_refused(code, act):
    with pytest.raises(Refusal) as refusal:
        act()
    assert refusal.value.code == code
