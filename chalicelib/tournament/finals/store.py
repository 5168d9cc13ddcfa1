"""Reads the stored finals. Each of their three parts is one item. Only `change_finals` writes them."""

from collections.abc import Collection, Mapping
from functools import partial

from chalicelib.core.aws.store import Item, Key, parse, parse_if_found
from chalicelib.core.seasons import calendar_of, first_season, running_season
from chalicelib.core.system import System
from chalicelib.tournament.finals.model import Finals, Plan
from chalicelib.tournament.finals.roster.model import Roster
from chalicelib.tournament.finals.weekend.model import Weekend


def plan_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "PLAN")


def roster_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "ROSTER")


def weekend_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "WEEKEND")


def finals_keys(season: int) -> tuple[Key, Key, Key]:
    return plan_key(season), roster_key(season), weekend_key(season)


def finals_in(system: System, season: int, items: Mapping[Key, Item]) -> Finals:
    return Finals(
        season,
        calendar_of(system),
        parse_if_found(Plan, items.get(plan_key(season))) or Plan(),
        parse_if_found(Roster, items.get(roster_key(season))),
        parse_if_found(Weekend, items.get(weekend_key(season))),
    )


def load_finals(system: System, season: int, *, cached: bool = False) -> Finals:
    return load_many_finals(system, [season], cached=cached)[season]


def load_many_finals(system: System, seasons: Collection[int], *, cached: bool = False) -> dict[int, Finals]:
    """Finals that are settled never change again, so a process reads those only once."""
    settled = {season: settled_finals(system, season) for season in seasons}
    keys = (key for season in seasons if not settled[season] for key in finals_keys(season))
    items = system.store.get_many(keys, cached=cached)
    found = {season: settled[season] or finals_in(system, season, items) for season in seasons}
    for season, finals in found.items():
        if finals.weekend and finals.weekend.settled and season < running_season(system):
            system.cache.lasting.put(("finals", season), finals)
    return found


def load_roster_or_plan(system: System, season: int) -> Finals:
    """Read only what a screen of the roster shows. It may be a few seconds old."""
    read = partial(system.store.get_many, cached=True)
    return finals_in(system, season, read([roster_key(season)]) or read([plan_key(season)]))


def finals_in_sight(system: System) -> list[Finals]:
    """The finals of the last two seasons and of the running one. They may be a few seconds old."""
    first, running = first_season(system), running_season(system)
    ended = range(max(first, running - 2), running)
    season = max(first, running)
    # One request reads the plan, and fills the cache for the finals.
    keys = [key for n in ended if not settled_finals(system, n) for key in finals_keys(n)]
    plan = parse_if_found(
        Plan, system.store.get_many([*keys, plan_key(season)], cached=True).get(plan_key(season))
    )
    running_finals = Finals(season, calendar_of(system), plan or Plan())
    return [*load_many_finals(system, ended, cached=True).values(), running_finals]


def settled_finals(system: System, season: int) -> Finals | None:
    """Return the finals if this process already knows that they are settled."""
    finals: Finals | None = system.cache.lasting.get(("finals", season))
    return finals


def load_weekend(system: System, season: int, *, cached: bool = False) -> Weekend | None:
    """Read the weekend alone. It is None until the season's roster is locked or cancelled."""
    return system.store.load(weekend_key(season), Weekend, cached=cached)


def recent_weekends(system: System) -> list[Weekend]:
    """Return the last two seasons' weekends, since a postponed one can overrun into the season after next.

    They may be a few seconds old.
    """
    running = running_season(system)
    items = system.store.get_many([weekend_key(running - 1), weekend_key(running - 2)], cached=True)
    return [parse(Weekend, item) for item in items.values()]
