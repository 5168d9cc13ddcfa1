"""What a deployment fixes for good: its calendar, its first season, and each season's rules."""

from collections.abc import Callable
from datetime import date, datetime

from chalicelib.core.aws.store import Key, V
from chalicelib.core.calendar import Calendar
from chalicelib.core.errors import BadInput, Error, NotFound
from chalicelib.core.settings import Rules
from chalicelib.core.system import Cache, System
from chalicelib.core.values import Document

BAD_SEASON = Error(BadInput, "bad_season", "A season is a number of up to six digits, or `current`.")
NO_SUCH_SEASON = Error(NotFound, "no_such_season", "That season has not begun, or was before the first.")
SEASON_ERRORS = (BAD_SEASON, NO_SUCH_SEASON)

FIRST_REHEARSAL = 900_001
"""A rehearsal is a weekend under a season number from here on. It has no dates in the calendar."""
REHEARSAL_DEALS = (2, 2)
REHEARSAL_CLOCKS = {"table_wait_seconds": 30, "move_seconds": 10}


class Origin(Document):
    first_monday: date
    started_at: datetime


_ORIGIN = Cache[Key, Origin]()
_RULES = Cache[Key, Rules]()


def origin_of(system: System) -> Origin:
    return _fixed(
        system,
        _ORIGIN,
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


def is_rehearsal(season: int) -> bool:
    return season >= FIRST_REHEARSAL


def rules_of(system: System, season: int) -> Rules:
    """The first reader after a season begins fixes its rules; `advance` is that reader at the latest."""
    if is_rehearsal(season):
        return system.settings.rules.replace(**REHEARSAL_CLOCKS)
    if season > running_season(system):
        return system.settings.rules
    return _fixed(system, _RULES, Key(f"SEASON#{season}", "RULES"), Rules, lambda: system.settings.rules)


def invitations_at(system: System, season: int) -> datetime:
    """When the season's standings become final, and its invitations are due."""
    return calendar_of(system).invitations_at(season, rules_of(system, season).invitation_hour)


def named_season(system: System, n: str, *, ended: bool) -> int:
    """The season that a path names. `current` is the running one, or with `ended` the one before."""
    running = max(first_season(system), running_season(system))  # The first can be read before it begins.
    if n == "current":
        season = running - ended
    elif n.isascii() and n.isdigit() and len(n) <= 6:
        season = int(n)
    else:
        raise BAD_SEASON()
    if not first_season(system) <= season <= running:
        raise NO_SUCH_SEASON(f"There is no season {season} here.")
    return season


def _fixed(system: System, cache: Cache[Key, V], key: Key, model: type[V], first: Callable[[], V]) -> V:
    known = cache.of(system)
    if key not in known:
        known[key] = system.store.change(key, model, lambda stored: (stored or first(), ()))
    return known[key]
