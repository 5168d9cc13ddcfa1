"""When finalists are reminded: by mail on each day of play, and by a notice shortly before each round."""

from datetime import datetime, timedelta

from chalicelib.core.calendar import LOCK_HOUR, bucharest, day_of
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES

SOON = timedelta(minutes=15)


def reminded(weekend: Weekend, now: datetime) -> Weekend:
    """Mark the reminders that are due. A round that waits for an earlier table has no time to remind of."""
    number = weekend.next_number
    if number is None or weekend.held or weekend.under_way or now >= (at := weekend.starts_at(number)):
        return weekend
    if now >= at - SOON:
        return weekend.replace(called_for=at)
    just_told = weekend.delay and day_of(weekend.attempt_since) == day_of(at)
    opens_a_day = number == 1 or day_of(weekend.starts_at(number - 1)) != day_of(at)
    return weekend.replace(reminded_of=at) if opens_a_day and now >= _noon(at) and not just_told else weekend


def reminder_times(weekend: Weekend) -> list[datetime]:
    number = None if weekend.held else weekend.next_number
    starts = [weekend.starts_at(each) for each in STAGES if number and each >= number]
    return [moment for at in starts for moment in (_noon(at), at - SOON)]


def _noon(at: datetime) -> datetime:
    return bucharest(day_of(at), LOCK_HOUR)
