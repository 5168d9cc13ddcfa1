import re
from datetime import UTC, date, datetime, timedelta

import pytest

from chalicelib.core.aws.schedules import TIME_ZONE, standing_schedules
from chalicelib.core.calendar import Calendar
from chalicelib.core.settings import Rules
from chalicelib.local.scheduler import Scheduler, next_firing

CALENDAR = Calendar(date(2026, 1, 5))


@pytest.mark.parametrize("season", range(1, 15))
def test_each_deadline_has_a_schedule_that_fires_at_its_moment(season):
    deadlines = {
        "week-close": CALENDAR.season_end(season),
        "invitations": CALENDAR.invitations_at(season, 10),
        "vote-close": CALENDAR.vote_closes_at(season),
        "lock": CALENDAR.lock_at(season),
    }
    for name, moment in deadlines.items():
        assert next_firing(standing_schedules(Rules())[name], TIME_ZONE, moment - timedelta(days=6)) == moment


def test_a_one_off_is_in_the_form_that_scheduler_accepts_and_can_be_asked_for_twice(system):
    repeated_hour = datetime(2026, 10, 25, 0, 30, 0, 1, tzinfo=UTC)
    system.wake_at(repeated_hour)
    system.wake_at(repeated_hour)
    scheduler, group = system.client("scheduler"), system.settings.schedule_group
    (listed,) = scheduler.list_schedules(GroupName=group, NamePrefix="wake")["Schedules"]
    schedule = scheduler.get_schedule(GroupName=group, Name=listed["Name"])
    assert re.fullmatch(r"[0-9a-zA-Z_.-]{1,64}", schedule["Name"])
    assert schedule["ScheduleExpression"] == "at(2026-10-25T00:30:01)"
    assert (schedule["ScheduleExpressionTimezone"], schedule["ActionAfterCompletion"]) == ("UTC", "DELETE")


def test_the_local_scheduler_fires_each_schedule_at_its_own_moment(system, clock):
    start, fired = clock.now(), []
    scheduler = Scheduler(clock, system.settings.schedule_group, lambda _: fired.append(clock.now() - start))
    system.wake_at(start + timedelta(hours=3))
    while (due := scheduler.next_due()) <= start + timedelta(days=1):
        clock.move_to(due)
        scheduler.fire_due()
    assert fired == [timedelta(minutes=1), timedelta(hours=3), timedelta(hours=10), timedelta(days=1)]
