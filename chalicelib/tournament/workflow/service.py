"""The sweep's work on a weekend. It keeps one execution running, and settles the weekend at its end."""

from datetime import datetime, timedelta

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.tables.service import bar_player, close_table, load_table, open_tables, stop_table
from chalicelib.tournament.finals.service import change_weekend
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.reminders import reminded, reminder_times
from chalicelib.tournament.workflow import executions
from chalicelib.tournament.workflow.delays import find_delay, give_a_new_time, is_waiting
from chalicelib.tournament.workflow.engine_scaling import warm_ups
from chalicelib.tournament.workflow.settlement import settle

STUCK_AFTER = timedelta(minutes=3)
"""An execution that leaves a step undone for this long is replaced. A step's retries take a minute."""


def advance(system: System, season: int) -> None:
    weekend = load_weekend(system, season, cached=True)
    if weekend is None:
        return
    if find_delay(system, weekend):
        weekend = transact(system, give_a_new_time, season)
    _sync_tables(system, weekend)
    if weekend.ending is None and not is_waiting(system, weekend):
        if reminded(weekend, system.now()) != weekend:
            weekend = transact(system, change_weekend, season, lambda stored: reminded(stored, system.now()))
        weekend = _keep_running(system, weekend)
    executions.stop_earlier(system, weekend)
    if weekend.ending:
        settle(system, season)


def _sync_tables(system: System, weekend: Weekend) -> None:
    """Close given-up tables, remove disqualified players, and stop a delayed round. It is safe to repeat."""
    for table_id in weekend.given_up:
        transact(system, close_table, table_id)
    for player_id in weekend.disqualified:
        if seating := weekend.unfinished and weekend.unfinished.table_of(player_id):
            transact(system, bar_player, seating.id, player_id)
    if weekend.unfinished and not weekend.under_way:
        for table in open_tables(system):
            if table.id in weekend.unfinished.unscored:
                transact(system, stop_table, table.id)


def _keep_running(system: System, seen: Weekend) -> Weekend:
    weekend, status = seen, executions.status_of(system, seen)
    if status not in (None, "RUNNING") or _is_stuck(system, seen):
        log.warning("Replacing an execution", season=seen.season, attempt=seen.attempt, status=status)
        weekend = _raise_attempt(system, seen)
    if weekend.ending is None and (status is None or weekend.attempt > seen.attempt):
        executions.start(system, weekend)
        for moment in (*warm_ups(weekend), *reminder_times(weekend)):
            if moment > system.now():
                system.wake_at(moment)
    return weekend


def _raise_attempt(system: System, seen: Weekend) -> Weekend:
    """If the weekend has changed since it was read, an execution is driving it after all, so do nothing."""
    return transact(
        system, change_weekend, seen.season, lambda w: w.with_next_attempt(system.now()) if w == seen else w
    )


def _is_stuck(system: System, weekend: Weekend) -> bool:
    since = _step_due_since(system, weekend)
    return since is not None and system.now() >= max(since, weekend.attempt_since) + STUCK_AFTER


def _step_due_since(system: System, weekend: Weekend) -> datetime | None:
    """Return when the execution's next step fell due, or None while it only waits for open tables."""
    current = weekend.under_way
    if current is None:
        return weekend.starts_at(len(weekend.played) + 1)
    still_open = {table.id for table in open_tables(system)}
    tables = (load_table(system, table_id) for table_id in current.unscored if table_id not in still_open)
    opened = weekend.starts_at(current.number)
    return min(((table and table.ended_at) or opened for table in tables), default=None)
