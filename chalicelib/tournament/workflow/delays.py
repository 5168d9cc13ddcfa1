"""Finds the outage that keeps a weekend from going on as its players were told, and gives them a new time."""

from chalicelib.core.calendar import format_time
from chalicelib.core.formats import format_of
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tables.service import load_table
from chalicelib.tournament.finals.service import change_weekend
from chalicelib.tournament.finals.weekend.delays import LEAD_TIME, delayed, is_too_late
from chalicelib.tournament.finals.weekend.model import Round, Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES
from chalicelib.tournament.outages.questions import (
    OutageDelay,
    delay_of_round,
    delay_of_start,
    delay_of_table,
)
from chalicelib.tournament.outages.store import note_effect, uptime_of
from chalicelib.tournament.outages.uptime import OutageEffect


def find_delay(system: System, weekend: Weekend) -> OutageDelay | None:
    """Only play that follows the calendar gets a new time. A rehearsal fails instead."""
    if weekend.ending or not format_of(weekend.season).follows_calendar:
        return None
    if weekend.under_way:
        return _delay_in_round(system, weekend, weekend.under_way)
    return None if weekend.held else _delay_before_round(system, weekend)


def is_waiting(system: System, weekend: Weekend) -> bool:
    """Say whether play waits for an operator, or for the end of an outage."""
    return (weekend.held and not weekend.under_way) or find_delay(system, weekend) is not None


def give_a_new_time(work: UnitOfWork, season: int) -> Weekend:
    """We wait for the outage to end first, unless it is already too late to play on this weekend."""

    def command(before: Weekend) -> Weekend:
        delay, now = find_delay(work.system, before), work.now
        if not delay or (delay.is_ongoing and not is_too_late(before, delay.since, now)):
            return before
        after = delayed(before, delay.since, calendar_of(work.system), now).with_next_attempt(now)
        log.warning("An outage has delayed the weekend", season=season, effect=_describe(after))
        work.add(note_effect(OutageEffect(delay.outage, f"weekend-{season}", _describe(after))))
        return after

    return change_weekend(work, season, command)


def _delay_before_round(system: System, weekend: Weekend) -> OutageDelay | None:
    number, now = len(weekend.played) + 1, system.now()
    due_at = weekend.starts_at(number)
    # A new time counts only if we were up for the whole notice that its players were given.
    up_from = due_at - LEAD_TIME if weekend.delay else due_at
    if now < up_from:
        return None
    expected_at = weekend.expected_at(number)
    return delay_of_round(uptime_of(system), expected_at=expected_at, due_at=due_at, up_from=up_from, now=now)


def _delay_in_round(system: System, weekend: Weekend, current: Round) -> OutageDelay | None:
    uptime, now, started_at = uptime_of(system), system.now(), weekend.starts_at(current.number)
    for table in (load_table(system, table_id) for table_id in current.unscored):
        delay = None
        if table is None or table.stopped:
            due_at = max(started_at, current.redealt_at or started_at)
            delay = delay_of_start(uptime, due_at, due_at, now)
        elif not (table.done or table.paused):
            delay = delay_of_table(uptime, table.reachable_until, now)
        if delay:
            return delay
    return None


def _describe(weekend: Weekend) -> str:
    number = len(weekend.played) + 1
    fate = "waits for an operator" if weekend.held else f"starts on {format_time(weekend.starts_at(number))}"
    return f"Season {weekend.season}: {STAGES[number].name} {fate}."
