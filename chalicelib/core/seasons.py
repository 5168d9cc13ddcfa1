"""The settings that never change once they are in use: the calendar, and each season's rules."""

from datetime import date, datetime

from chalicelib.core.aws.store import Key, V
from chalicelib.core.calendar import Calendar
from chalicelib.core.errors import BadInput, Error, NotFound
from chalicelib.core.formats import format_of
from chalicelib.core.settings import Rules
from chalicelib.core.system import System, remembered
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document

BAD_SEASON = Error(BadInput, "bad_season", "A season is a number of up to six digits, or `current`.")
NO_SUCH_SEASON = Error(NotFound, "no_such_season", "That season has not begun, or was before the first.")
SEASON_ERRORS = (BAD_SEASON, NO_SUCH_SEASON)
ORIGIN = Key("SYSTEM", "ORIGIN")


class Origin(Document):
    first_monday: date
    started_at: datetime


def fix_settings(system: System, season: int) -> None:
    """Store the calendar and a season's rules, unless they are stored already. After that they never change.

    The sweep calls this as a season begins, and so does intake before it counts an event.
    """
    origin, rules = origin_of(system), rules_of(system, season)
    if _stored(system, ORIGIN, Origin) is None:
        update_document(system, ORIGIN, Origin, lambda stored: stored or origin)
    if season <= running_season(system) and _stored(system, _rules_key(season), Rules) is None:
        update_document(system, _rules_key(season), Rules, lambda stored: stored or rules)


def origin_of(system: System) -> Origin:
    stored = _stored(system, ORIGIN, Origin)
    return stored or Origin(first_monday=system.settings.first_monday, started_at=system.now())


def calendar_of(system: System) -> Calendar:
    return Calendar(origin_of(system).first_monday)


def first_season(system: System) -> int:
    """Return the season in which the deployment first ran. Earlier seasons have no finals."""
    return max(1, calendar_of(system).season_at(origin_of(system).started_at))


def running_season(system: System) -> int:
    return calendar_of(system).season_at(system.now())


def rules_of(system: System, season: int) -> Rules:
    """Return the rules that the season began with. A future season gets today's settings."""
    if season > running_season(system):
        return system.settings.rules.replace(**format_of(season).clocks)
    return _stored(system, _rules_key(season), Rules) or system.settings.rules


def invitations_at(system: System, season: int) -> datetime:
    """When the season's standings become final, and its invitations are due."""
    return calendar_of(system).invitations_at(season, rules_of(system, season).invitation_hour)


def named_season(system: System, n: str, *, current_is_previous: bool) -> int:
    """Return the season that a URL names. For the finals, `current` means the one before the running one."""
    running = max(first_season(system), running_season(system))  # The first season can be read early.
    if n == "current":
        season = running - 1 if current_is_previous else running
    elif n.isascii() and n.isdigit() and len(n) <= 6:
        season = int(n)
    else:
        raise BAD_SEASON()
    if season < (first := first_season(system)):
        raise NO_SUCH_SEASON(f"There is no season {season} here. This system started in season {first}.")
    if season > running:
        raise NO_SUCH_SEASON(f"There is no season {season} here.")
    return season


@remembered
def _stored(system: System, key: Key, model: type[V]) -> V | None:
    return system.store.load(key, model)


def _rules_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "RULES")
