from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.calendar import Calendar, bucharest, day_of
from chalicelib.core.errors import BadInput, NotFound
from chalicelib.core.seasons import calendar_of, first_season, named_season, rules_of
from chalicelib.core.settings import Rules
from chalicelib.core.system import System

CALENDAR = Calendar(date(2026, 1, 5))


@pytest.mark.parametrize(("season", "week", "hours"), [(3, 3, 168), (3, 4, 167), (11, 2, 169)])
def test_a_week_follows_the_clocks(season, week, hours):
    assert CALENDAR.week_end(season, week) - CALENDAR.week_start(season, week) == timedelta(hours=hours)


def test_deadlines_keep_their_wall_time_after_the_clocks_change():
    assert CALENDAR.vote_closes_at(2) == datetime(2026, 3, 4, 20, tzinfo=UTC)
    assert CALENDAR.vote_closes_at(3) == datetime(2026, 4, 1, 19, tzinfo=UTC)
    assert CALENDAR.lock_at(3) == datetime(2026, 4, 4, 9, tzinfo=UTC)


@given(st.datetimes(datetime(2026, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_every_instant_lies_in_its_week(instant):
    season, week = CALENDAR.week_of(day_of(instant))
    assert CALENDAR.week_start(season, week) <= instant < CALENDAR.week_end(season, week)


def redeployed(system, **settings):
    return System(system.settings.model_copy(update=settings), now=system.now, session=system.session)


def test_changed_settings_reach_only_seasons_that_have_not_begun(system, clock):
    assert rules_of(system, 3).move_seconds == 20
    later = redeployed(system, rules=Rules(move_seconds=30), first_monday=date(2026, 1, 12))
    clock.move_to(CALENDAR.season_start(4))
    assert [rules_of(later, season).move_seconds for season in (3, 4)] == [20, 30]
    assert calendar_of(later) == CALENDAR
    assert first_season(later) == 3


def test_current_names_the_running_season_or_the_latest_ended(system, clock):
    clock.move_to(bucharest(date(2026, 3, 30)))
    assert [named_season(system, "current", current_is_previous=ended) for ended in (False, True)] == [4, 3]


@pytest.mark.parametrize(
    ("n", "refusal"), [("2", NotFound), ("4", NotFound), ("x", BadInput), ("٣", BadInput)]
)
def test_a_season_that_is_not_here_is_refused(system, n, refusal):
    with pytest.raises(refusal):
        named_season(system, n, current_is_previous=False)
