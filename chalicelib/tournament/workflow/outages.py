"""Finds the outage that keeps a weekend from going on as its players were told, and gives them a new time."""

from datetime import datetime
from typing import NamedTuple

from chalicelib.core.calendar import format_time
from chalicelib.core.seasons import calendar_of, is_rehearsal
from chalicelib.core.system import System, log
from chalicelib.core.uptime import SHORTEST_OUTAGE, Outage, Uptime, note_effect, uptime_of
from chalicelib.tables.clocks import stopped_by
from chalicelib.tables.service import load_table
from chalicelib.tournament.finals.delays import NOTICE, delayed, is_too_late
from chalicelib.tournament.finals.rounds import STAGES
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.workflow.store import Decision, change_weekend


class Hindrance(NamedTuple):
    outage: Outage
    since: datetime
    """When play should have started or gone on."""
    ongoing: bool


def hindrance(system: System, weekend: Weekend) -> Hindrance | None:
    """A rehearsal gets no new time: it fails."""
    if weekend.ending or (weekend.held and not weekend.under_way) or is_rehearsal(weekend.season):
        return None
    now, current = system.now(), weekend.under_way
    if current is None:
        return _before_a_round(system, weekend, now)
    uptime, started_at = uptime_of(system), weekend.starts_at(current.number)
    for table in (load_table(system, table_id) for table_id in current.unscored):
        if table is None or table.stopped:
            due_at = max(started_at, current.redealt_at or started_at)
            if found := _not_started(uptime, due_at, due_at, now):
                return found
        elif not (table.done or table.paused) and (outage := stopped_by(table, uptime, now)):
            return Hindrance(outage, max(outage.start, table.reachable_at), outage == uptime.ongoing(now))
    return None


def is_waiting(system: System, weekend: Weekend) -> bool:
    """For us to be back, or for an operator."""
    return (weekend.held and not weekend.under_way) or hindrance(system, weekend) is not None


def give_a_new_time(system: System, seen: Weekend) -> Weekend:
    """While the outage lasts there is no time to give, until it is too late for this weekend."""

    def decide(before: Weekend) -> Decision:
        found, now = hindrance(system, before), system.now()
        if not found or (found.ongoing and not is_too_late(before, found.since, now)):
            return before, []
        after = delayed(before, found.since, calendar_of(system), now).with_next_attempt(now)
        log.warning("An outage has delayed the weekend", season=after.season, effect=_effect(after))
        return after, [note_effect(found.outage, f"weekend-{after.season}", _effect(after))]

    return change_weekend(system, seen, decide)


def _before_a_round(system: System, weekend: Weekend, now: datetime) -> Hindrance | None:
    number = len(weekend.played) + 1
    expected_at, due_at = weekend.expected_at(number), weekend.starts_at(number)
    # A time that was moved needs its whole notice while we are up.
    notice_from = due_at - NOTICE if weekend.delay else due_at
    if now < notice_from:
        return None
    # A table that overran may have played on through an outage, which the others' players spent shut out.
    uptime = uptime_of(system)
    found = _not_started(uptime, due_at, min(expected_at, notice_from), now)
    shut_out = uptime.downtime_since(expected_at, now) - uptime.downtime_since(due_at, now)
    return found and found._replace(since=due_at - shut_out)


def _not_started(uptime: Uptime, due_at: datetime, up_from: datetime, now: datetime) -> Hindrance | None:
    if outage := uptime.ongoing(now) or uptime.outage_since(up_from, now):
        return Hindrance(outage, due_at, outage == uptime.ongoing(now))
    # Whatever else has kept a round from starting on time was ours too.
    return (
        Hindrance(Outage(start=due_at, end=now), due_at, False) if now >= due_at + SHORTEST_OUTAGE else None
    )


def _effect(weekend: Weekend) -> str:
    number = len(weekend.played) + 1
    fate = "waits for an operator" if weekend.held else f"starts on {format_time(weekend.starts_at(number))}"
    return f"Season {weekend.season}: {STAGES[number].name} {fate}."
