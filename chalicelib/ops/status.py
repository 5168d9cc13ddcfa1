"""The status report: what is stuck, due and done."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from chalicelib.core.calendar import format_time
from chalicelib.core.system import System
from chalicelib.ops.audit import audit_since
from chalicelib.ops.base import Report
from chalicelib.ops.health import troubles
from chalicelib.ops.rehearsing import rehearsal_steps
from chalicelib.ops.standings_checks import standings_notes
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.announcement import showing
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.outages.store import effects_of, uptime_of

AUDIT_SHOWN_FOR = timedelta(days=35)


class Status(Report):
    """What is stuck, due and done, the open tables, the latest rehearsal, outages and recent changes."""

    def read(self, system: System) -> dict[str, Any]:
        steps = schedule(system)
        audit = audit_since(system, system.now() - AUDIT_SHOWN_FOR)
        return {
            "now": steps.now,
            "stuck": [trouble for found in troubles(system).values() for trouble in found],
            "planned": list(planned(system)),
            "standings": list(standings_notes(system)),
            "announcement": announced(system),
            "tables": [f"{table_id}: {state}" for table_id, state in live_tables(system)],
            "rehearsal": list(rehearsal_steps(system)),
            "outages": list(_outages(system)),
            "due": steps.due,
            "done": steps.done,
            "audit": list(map(str, audit)),
        }


class Schedule(NamedTuple):
    now: str
    due: list[str]
    done: list[str]


def schedule(system: System) -> Schedule:
    steps = sorted(
        (step.due_at, step.done, f"{format_time(step.due_at)}  season {season}: {step.what}")
        for season in open_seasons(system)
        for step in agenda(system, season)
    )
    due, done = ([line for _, is_done, line in steps if is_done == wanted] for wanted in (False, True))
    return Schedule(f"{format_time(system.now())}, Bucharest time", due, done)


def planned(system: System) -> Iterator[str]:
    """List the finals that were cancelled or postponed and have no roster yet."""
    for season in open_seasons(system):
        finals = load_finals(system, season)
        if finals.roster is None and (finals.cancelled or finals.postponed):
            fate = "cancelled" if finals.cancelled else f"postponed to {finals.saturday}"
            yield f"Season {season}'s finals are {fate}."


def announced(system: System) -> list[str]:
    return [f"Until {format_time(posted.until)}: {posted.texts['en']}"] if (posted := showing(system)) else []


def _outages(system: System) -> Iterator[str]:
    uptime, now = uptime_of(system), system.now()
    for outage in uptime.outages(now):
        if outage.end > now - AUDIT_SHOWN_FOR:
            end = "now" if outage == uptime.ongoing(now) else format_time(outage.end)
            effects = " ".join(effects_of(system, outage)) or "Nothing moved."
            yield f"{format_time(outage.start)} to {end}. {effects}"


def live_tables(system: System) -> Iterator[tuple[str, str]]:
    for table in filter(None, (load_table(system, listed.id) for listed in open_tables(system))):
        state = "paused" if table.paused else "waiting for players" if table.waiting_until else "playing"
        humans = [seen for seat, seen in zip(table.seats, table.presence, strict=True) if not seat.bot]
        connected = sum(seen.connection is not None for seen in humans)
        yield (
            table.id,
            f"{state}, {len(table.game.finished)} of {len(table.game.setup.deals)} deals played, "
            f"{connected} of {len(humans)} humans connected",
        )
