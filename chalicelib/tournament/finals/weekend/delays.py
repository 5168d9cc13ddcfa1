"""How a round gets a new time after an outage, so that nobody plays at a time they were not told."""

from datetime import datetime, timedelta

from chalicelib.core.calendar import Calendar, day_of
from chalicelib.tournament.finals.weekend.model import Delay, Weekend
from chalicelib.tournament.finals.weekend.rounds import earliest_start

LEAD_TIME = timedelta(minutes=15)
LONGEST_DELAY = timedelta(hours=3)


def after_notice(now: datetime) -> datetime:
    """Return the earliest time that players can be told. The state machine waits in whole seconds."""
    return (now + LEAD_TIME + timedelta(microseconds=999_999)).replace(microsecond=0)


def is_too_late(weekend: Weekend, since: datetime, now: datetime) -> bool:
    """Say whether play that has waited since then must move to a later weekend."""
    return now + LEAD_TIME - _waiting_since(weekend, since) > LONGEST_DELAY


def delayed(weekend: Weekend, since: datetime, calendar: Calendar, now: datetime) -> Weekend:
    """The round that is due or under way starts after a notice, or else on a later weekend."""
    waiting_since, too_late = _waiting_since(weekend, since), is_too_late(weekend, since, now)
    if current := weekend.under_way:
        weekend = weekend.with_round(current.replace(started_at=None, saturday=None, stopped=True))
    soonest = after_notice(now)
    if not too_late:
        return weekend.with_delay(Delay(since=waiting_since, until=soonest))
    saturday = weekend.saturday  # This is in the future if an operator has postponed the later rounds.
    while saturday < calendar.saturday(weekend.season + 1):
        at = earliest_start(len(weekend.played) + 1, saturday, weekend.hour)
        if saturday > day_of(since) and at >= soonest:
            return weekend.on_saturday(saturday).with_delay(Delay(since=at, until=at))
        saturday += timedelta(weeks=1)
    return weekend.with_delay(Delay(since=waiting_since, until=None))


def _waiting_since(weekend: Weekend, since: datetime) -> datetime:
    """If the round has been delayed before, the delays add up."""
    earlier = weekend.delays.get(len(weekend.played) + 1)
    return since - (earlier.until - earlier.since) if earlier and earlier.until else since
