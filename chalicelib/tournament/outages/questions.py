"""What the rest of the tournament asks about outages. Each answer is a pure function of the uptime record."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.calendar import format_time
from chalicelib.tournament.outages.uptime import SHORTEST_OUTAGE, Outage, OutageEffect, Uptime

PROTECTED_TIME = timedelta(hours=12)
"""The last part of any time to answer. It runs only while we are up."""
TIME_TO_SEND_AGAIN = timedelta(hours=1)
"""How long the game gets after an outage to send the results that we missed."""


class OutageDelay(NamedTuple):
    """Play could not start, or could not go on, because of an outage."""

    outage: Outage
    since: datetime
    """When play should have started or gone on."""
    is_ongoing: bool


def when_standings_can_be_final(uptime: Uptime, planned_at: datetime, now: datetime) -> datetime:
    """Return `planned_at`, or a later time if the game needs it to send its results again."""
    outage = uptime.outage_since(planned_at - TIME_TO_SEND_AGAIN, now)
    return outage.end + TIME_TO_SEND_AGAIN if outage else planned_at


def effect_on_standings(
    uptime: Uptime, season: int, final_at: datetime, now: datetime
) -> OutageEffect | None:
    """Describe how the latest outage has delayed the standings. While it lasts, that is not known yet."""
    if uptime.ongoing(now):
        return None
    text = f"Season {season}'s standings become final on {format_time(final_at)}."
    return OutageEffect(uptime.past_outages[-1], f"standings-{season}", text)


def outages_explain(uptime: Uptime, delay: timedelta, since: datetime, now: datetime) -> bool:
    """Say whether we have been down for longer than `delay` since that moment."""
    return uptime.downtime_since(since, now) > delay


def were_up_at(uptime: Uptime, moment: datetime, now: datetime) -> bool:
    """Say whether a probe has succeeded at or after `moment`, and we are still up."""
    return uptime.up_at >= moment and uptime.is_up(now)


def latest_proven_moment(uptime: Uptime, now: datetime) -> datetime:
    """A deadline may be enforced only up to the last moment when players are known to have reached us."""
    return min(now, uptime.up_at)


def deadline_after(outage: Outage, deadline: datetime) -> datetime:
    """Move a deadline by as much of its protected time as the outage took."""
    lost_from = max(outage.start, deadline - PROTECTED_TIME)
    if lost_from >= min(deadline, outage.end):
        return deadline
    return deadline + (outage.end - lost_from)


def delay_of_start(uptime: Uptime, due_at: datetime, up_from: datetime, now: datetime) -> OutageDelay | None:
    """Find what has kept play from starting at `due_at`. Its players needed us to be up from `up_from`."""
    if outage := uptime.ongoing(now) or uptime.outage_since(up_from, now):
        return OutageDelay(outage, due_at, outage == uptime.ongoing(now))
    if now >= due_at + SHORTEST_OUTAGE:  # Whatever else has made the start this late was our fault too.
        return OutageDelay(Outage(start=due_at, end=now), due_at, is_ongoing=False)
    return None


def delay_of_round(
    uptime: Uptime, *, expected_at: datetime, due_at: datetime, up_from: datetime, now: datetime
) -> OutageDelay | None:
    """Like `delay_of_start`, for a round whose players have waited since `expected_at` for the round before.

    A table of that round may have played on through an outage, while everyone else was shut out. That time
    counts towards the delay.
    """
    delay = delay_of_start(uptime, due_at, min(expected_at, up_from), now)
    shut_out = uptime.downtime_since(expected_at, now) - uptime.downtime_since(due_at, now)
    return delay and delay._replace(since=due_at - shut_out)


def delay_of_table(uptime: Uptime, reachable_until: datetime, now: datetime) -> OutageDelay | None:
    """Find the outage that may have kept players from a table since they last reached it."""
    outage = uptime.outage_since(reachable_until, now)
    if outage is None:
        return None
    return OutageDelay(outage, max(outage.start, reachable_until), outage == uptime.ongoing(now))
