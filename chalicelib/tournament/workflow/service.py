"""The wake-up's part: begin the weekend, keep one live execution on it, and settle it when it is over."""

from datetime import datetime, timedelta

from chalicelib.core.agenda import Step
from chalicelib.core.calendar import LOCK_HOUR, bucharest
from chalicelib.core.seasons import calendar_of, is_rehearsal
from chalicelib.core.system import System, log
from chalicelib.tables.service import bar_player, close_table, load_table, open_tables, stop_table
from chalicelib.tournament.finals.reminders import reminded, reminder_times
from chalicelib.tournament.finals.rounds import GRAND_FINAL, ROUND_GAP, STAGES
from chalicelib.tournament.finals.transitions import begun
from chalicelib.tournament.finals.weekend import Weekend, load_weekend, weekend_key
from chalicelib.tournament.roster.plan import load_plan
from chalicelib.tournament.roster.store import load_roster
from chalicelib.tournament.workflow import executions
from chalicelib.tournament.workflow.engine_scaling import warm_ups
from chalicelib.tournament.workflow.outages import give_a_new_time, hindrance, is_waiting
from chalicelib.tournament.workflow.settlement import settle
from chalicelib.tournament.workflow.store import change_weekend

PATIENCE = timedelta(minutes=3)
"""How long an execution may leave a step undone before it counts as lost. Its retries take about one."""


def advance(system: System, season: int) -> None:
    weekend = _weekend(system, season)
    if weekend is None:
        return
    if hindrance(system, weekend):
        weekend = give_a_new_time(system, weekend)
    _bring_tables_into_line(system, weekend)
    if weekend.ending is None and not is_waiting(system, weekend):
        weekend = _keep_running(system, _remind(system, weekend))
    executions.stop_earlier(system, weekend)
    if weekend.ending:
        settle(system, weekend)


def agenda(system: System, season: int) -> list[Step]:
    weekend, now = load_weekend(system, season), system.now()
    if weekend is None:
        roster = load_roster(system, season)
        saturday = load_plan(system, season).saturday or calendar_of(system).saturday(season)
        due_at = roster.locks_at if roster else bucharest(saturday, LOCK_HOUR)
        return [Step("begin the weekend", due_at, done=False)]
    steps = [Step("begin the weekend", weekend.locked_at, done=True)]
    played, upcoming = len(weekend.played), weekend.next_number
    if weekend.delay and weekend.held:
        return [*steps, Step("give the held weekend a new time, or end it", weekend.delay.since, done=False)]
    for number in range(1, played + 1) if weekend.ending else STAGES:
        # What waits for a table is never overdue, since rounds overrun. A stalled table has its own alarm.
        due_at = weekend.starts_at(number) if number <= played + 1 else max(weekend.starts_at(number), now)
        steps.append(Step(f"start {STAGES[number].name}", due_at, done=upcoming is None or number < upcoming))
    prizes = "" if weekend.ending == "cancelled" else "award the prizes and "
    ends_at = weekend.ended_at or max(weekend.starts_at(GRAND_FINAL) + ROUND_GAP, now)
    return [*steps, Step(f"{prizes}publish the record", ends_at, done=weekend.settled)]


def _weekend(system: System, season: int) -> Weekend | None:
    if not is_rehearsal(season) and system.now() < calendar_of(system).season_end(season):
        return None
    if weekend := load_weekend(system, season):
        return weekend
    if first := begun(load_roster(system, season), system.now()):
        return system.store.change(weekend_key(season), Weekend, lambda stored: (stored or first, ()))
    return None


def _bring_tables_into_line(system: System, weekend: Weekend) -> None:
    """Also once it is settled: the last wake-up may have died before it cleared up."""
    for table_id in weekend.given_up:
        close_table(system, table_id)
    for player_id in weekend.disqualified:
        if seating := weekend.unfinished and weekend.unfinished.table_of(player_id):
            bar_player(system, seating.id, player_id)
    if weekend.unfinished and not weekend.under_way:
        for table in open_tables(system):
            if table.id in weekend.unfinished.unscored:
                stop_table(system, table.id)


def _remind(system: System, weekend: Weekend) -> Weekend:
    if reminded(weekend, system.now()) == weekend:
        return weekend
    return change_weekend(system, weekend, lambda stored: (reminded(stored, system.now()), ()))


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
    """Unless the weekend has changed since it was read: then somebody is driving it after all."""

    def decide(stored: Weekend | None) -> tuple[Weekend, tuple[()]]:
        return stored if stored and stored != seen else seen.with_next_attempt(system.now()), ()

    return system.store.change(weekend_key(seen.season), Weekend, decide)


def _is_stuck(system: System, weekend: Weekend) -> bool:
    since = _step_due_since(system, weekend)
    return since is not None and system.now() >= max(since, weekend.attempt_since) + PATIENCE


def _step_due_since(system: System, weekend: Weekend) -> datetime | None:
    """None while the execution has only to wait for tables that the engine has in hand."""
    current = weekend.under_way
    if current is None:
        return weekend.starts_at(len(weekend.played) + 1)
    in_hand = {table.id for table in open_tables(system)}
    tables = (load_table(system, table_id) for table_id in current.unscored if table_id not in in_hand)
    opened = weekend.starts_at(current.number)
    return min(((table and table.ended_at) or opened for table in tables), default=None)
