"""Sets the number of engine tasks: enough for the audience of the finals, one for practice, or none."""

from datetime import datetime, timedelta
from math import ceil
from typing import Any

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.tables.bulletins import last_audience
from chalicelib.tables.practice import practice_tables
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.finals.store import recent_weekends
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES
from chalicelib.tournament.outages.health_check import ask_engine, error_of

TASKS = 2
"""The finals get at least this many tasks, so that play goes on if one dies."""
PRACTICE_TASKS = 1
MOST_TASKS = 40
"""Anyone may watch, so this limit keeps a huge audience from making a huge bill."""
SPECTATORS_PER_TASK = 5_000
"""A task admits twice this many. That leaves room if another task dies, or while more are starting."""
WARM_UP = timedelta(minutes=90)
"""Longer than the 80 minutes from one round to the next, so the engine stays up between a day's rounds."""


def scale_engine(system: System) -> None:
    """Read the count from ECS and correct it, because a deploy or a person may have changed it.

    We never lower it during the finals, because ECS might stop a task that holds players.
    """
    desired = _service(system)["desiredCount"]
    if engine_wanted(system):
        wanted = max(desired, tasks_for(_audience(system)))
    else:
        wanted = PRACTICE_TASKS if practice_tables(system) else 0
    if wanted != desired:
        system.client("ecs").update_service(
            cluster=system.settings.engine_cluster,
            service=system.settings.engine_service,
            desiredCount=wanted,
        )
        log.info("The engine was scaled", tasks=wanted)


def tasks_for(spectators: int) -> int:
    return min(max(ceil(spectators / SPECTATORS_PER_TASK), TASKS), MOST_TASKS)


def engine_fault(system: System) -> str | None:
    """Say why no task is healthy, or return None. The load balancer uses a healthy task if there is one."""
    running = _service(system)["runningCount"]
    if not running:
        return "no engine task is running"
    error = error_of(lambda: ask_engine(system))
    return f"no engine task is healthy, with {running} running ({error})" if error else None


def engine_wanted(system: System) -> bool:
    near = any(plays_within(weekend, WARM_UP, system.now()) for weekend in recent_weekends(system))
    return near or bool(open_tables(system, cached=True) or load_rehearsals(system, cached=True).running)


def warm_ups(weekend: Weekend) -> list[datetime]:
    """Return when to start the engine: before each day's first round, and before the next round."""
    days_first = [number for number, stage in STAGES.items() if stage.slot == 0]
    return [weekend.starts_at(n) - WARM_UP for n in STAGES if n in (*days_first, weekend.next_number)]


def plays_within(weekend: Weekend, ahead: timedelta, now: datetime) -> bool:
    if weekend.under_way:
        return True
    number = None if weekend.held else weekend.next_number
    return number is not None and now >= weekend.starts_at(number) - ahead


def _audience(system: System) -> int:
    """Count the spectators. They come faster than tasks start, so before a round we use the last one's."""
    weekends = recent_weekends(system)
    begun = [(weekend.season, each.number) for weekend in weekends for each in weekend.rounds if each.begun]
    near = any(plays_within(weekend, WARM_UP, system.now()) for weekend in weekends)
    try:
        return last_audience(system, *max(begun)) if begun and near else 0
    except Exception:  # The players need their engine all the same.
        log.exception("The audience could not be counted")
        return 0


def _service(system: System) -> Any:
    cluster, service = system.settings.engine_cluster, system.settings.engine_service
    return system.client("ecs").describe_services(cluster=cluster, services=[service])["services"][0]
