"""The engine's tasks: two around the finals, none the rest of the time."""

from datetime import datetime, timedelta
from typing import Any

from chalicelib.core.system import System, log
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.rounds import STAGES
from chalicelib.tournament.finals.weekend import Weekend, recent_weekends

TASKS = 2
WARM_UP = timedelta(minutes=90)
"""Longer than the 80 minutes from one round to the next, so the engine stays up between a day's rounds."""


def scale_engine(system: System) -> None:
    """Compares with what ECS really has, since a new service or a person may have set another count."""
    wanted = TASKS if engine_wanted(system) else 0
    if _service(system)["desiredCount"] != wanted:
        system.client("ecs").update_service(
            cluster=system.settings.engine_cluster,
            service=system.settings.engine_service,
            desiredCount=wanted,
        )
        log.info("The engine was scaled", tasks=wanted)


def engine_fault(system: System) -> str | None:
    """Why no task is healthy, if none is. The load balancer picks a healthy one whenever it has any."""
    running = _service(system)["runningCount"]
    if not running:
        return "no engine task is running"
    for _ in range(2):  # The first may meet a task that has only just failed.
        try:
            system.reach(f"http{system.settings.engine_url[2:].rstrip('/')}/health")
        except Exception as error:
            fault = f"no engine task is healthy, with {running} running ({error})"
        else:
            return None
    return fault


def engine_wanted(system: System) -> bool:
    weekends = recent_weekends(system)
    return any(plays_within(weekend, WARM_UP, system.now()) for weekend in weekends) or bool(
        open_tables(system)
    )


def warm_ups(weekend: Weekend) -> list[datetime]:
    """When the engine is first wanted on each day, and before the next round if that resumes a day."""
    days_first = [number for number, stage in STAGES.items() if stage.slot == 0]
    return [weekend.starts_at(n) - WARM_UP for n in STAGES if n in (*days_first, weekend.next_number)]


def plays_within(weekend: Weekend, ahead: timedelta, now: datetime) -> bool:
    if weekend.under_way:
        return True
    number = None if weekend.held else weekend.next_number
    return number is not None and now >= weekend.starts_at(number) - ahead


def _service(system: System) -> Any:
    cluster, service = system.settings.engine_cluster, system.settings.engine_service
    return system.client("ecs").describe_services(cluster=cluster, services=[service])["services"][0]
