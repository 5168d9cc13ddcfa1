"""What a deployment fixes for good: its calendar, its first season, and each season's rules."""

from collections.abc import Callable
from datetime import date, datetime

from chalicelib.aws.store import Key, V
from chalicelib.calendar import Calendar
from chalicelib.errors import BadInput, NotFound
from chalicelib.settings import Rules
from chalicelib.system import System
from chalicelib.values import Value


class Origin(Value):
    first_monday: date
    started_at: datetime


def origin_of(system: System) -> Origin:
    return _fixed(
        system,
        Key("SYSTEM", "ORIGIN"),
        Origin,
        lambda: Origin(first_monday=system.settings.first_monday, started_at=system.now()),
    )


def calendar_of(system: System) -> Calendar:
    return Calendar(origin_of(system).first_monday)


def first_season(system: System) -> int:
    """The season running at the deployment's first start. Earlier ones get no Masters."""
    return max(1, calendar_of(system).season_at(origin_of(system).started_at))


def running_season(system: System) -> int:
    return calendar_of(system).season_at(system.now())


def rules_of(system: System, season: int) -> Rules:
    """The first reader after a season begins fixes its rules; `advance` is that reader at the latest."""
    if season > running_season(system):
        return system.settings.rules
    return _fixed(system, Key(f"SEASON#{season}", "RULES"), Rules, lambda: system.settings.rules)


def invitations_at(system: System, season: int) -> datetime:
    """When the season's standings become final, and its invitations are due."""
    return calendar_of(system).invitations_at(season, rules_of(system, season).invitation_hour)


def named_season(system: System, n: str, *, ended: bool) -> int:
    """The season that a path names. `current` is the running one, or with `ended` the one before."""
    running = running_season(system)
    if n == "current":
        season = running - ended
    elif n.isascii() and n.isdigit() and len(n) <= 6:
        season = int(n)
    else:
        raise BadInput("bad_season", "A season is a number of up to six digits, or `current`.")
    if not first_season(system) <= season <= running:
        raise NotFound("no_such_season", f"There is no season {season} here.")
    return season


def _fixed(system: System, key: Key, model: type[V], first: Callable[[], V]) -> V:
    if key not in system.cache:
        system.cache[key] = system.store.change(key, model, lambda stored: (stored or first(), ()))
    value: V = system.cache[key]
    return value
