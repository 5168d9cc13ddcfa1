"""The engine's tasks: as many as the audience needs around the finals, one for practice, or none."""

from datetime import datetime, timedelta
from math import ceil
from typing import Any

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.tables.bulletins import last_audience
from chalicelib.tables.practice import practice_tables
from chalicelib.tables.service import engine_health_url, open_tables
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.finals.store import recent_weekends
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES

TASKS = 2
"""The fewest, so that one can die."""
PRACTICE_TASKS = 1
MOST_TASKS = 40
"""Anyone may watch, so the bill needs an end."""
SPECTATORS_PER_TASK = 5_000
"""Half of what a task admits, which leaves room for a lost task's crowd, and for growth while more start."""
WARM_UP = timedelta(minutes=90)
"""Longer than the 80 minutes from one round to the next, so the engine stays up between a day's rounds."""


def scale_engine(system: System) -> None:
    """Compares with what ECS really has, since a new service or a person may have set another count.

    The count never falls while the finals need it: ECS would choose the task, and it may hold players.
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
    """Why no task is healthy, if none is. The load balancer picks a healthy one whenever it has any."""
    running = _service(system)["runningCount"]
    if not running:
        return "no engine task is running"
    for _ in range(2):  # The first may meet a task that has only just failed.
        try:
            system.reach(engine_health_url(system.settings))
        except Exception as error:
            fault = f"no engine task is healthy, with {running} running ({error})"
        else:
            return None
    return fault


def engine_wanted(system: System) -> bool:
    near = any(plays_within(weekend, WARM_UP, system.now()) for weekend in recent_weekends(system))
    return near or bool(open_tables(system, cached=True) or load_rehearsals(system, cached=True).running)


def warm_ups(weekend: Weekend) -> list[datetime]:
    """When the engine is first wanted on each day, and before the next round if that resumes a day."""
    days_first = [number for number, stage in STAGES.items() if stage.slot == 0]
    return [weekend.starts_at(n) - WARM_UP for n in STAGES if n in (*days_first, weekend.next_number)]


def plays_within(weekend: Weekend, ahead: timedelta, now: datetime) -> bool:
    if weekend.under_way:
        return True
    number = None if weekend.held else weekend.next_number
    return number is not None and now >= weekend.starts_at(number) - ahead


def _audience(system: System) -> int:
    """Of the round in play. A crowd comes faster than tasks start, so before a round it is the last one's."""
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
