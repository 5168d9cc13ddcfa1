"""The engine's tasks: two around the finals, none the rest of the time."""

from datetime import datetime, timedelta

from chalicelib.core.system import System, log
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.rounds import STAGES
from chalicelib.tournament.finals.weekend import Weekend, recent_weekends

TASKS = 2
WARM_UP = timedelta(minutes=90)
"""Longer than the 80 minutes from one round to the next, so the engine stays up between a day's rounds."""


def scale_engine(system: System) -> None:
    """Compares with what ECS really has, since a new service or a person may have set another count."""
    ecs, cluster, service = (
        system.client("ecs"),
        system.settings.engine_cluster,
        system.settings.engine_service,
    )
    wanted = TASKS if engine_wanted(system) else 0
    [described] = ecs.describe_services(cluster=cluster, services=[service])["services"]
    if described["desiredCount"] != wanted:
        ecs.update_service(cluster=cluster, service=service, desiredCount=wanted)
        log.info("The engine was scaled", tasks=wanted)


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
