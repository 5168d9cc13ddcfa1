"""The screens' reads. They store nothing, and gather other features' items into as few calls as they can."""

from collections.abc import Mapping
from typing import NamedTuple

from chalicelib.aws.store import Item, Key, V, parse
from chalicelib.finals.weekend import Weekend, weekend_key
from chalicelib.players.flags import flags_in, flags_key
from chalicelib.players.profiles import Profile, profile_in, profile_key
from chalicelib.prizes.awards import Award, award_key
from chalicelib.roster.model import Roster
from chalicelib.roster.store import roster_key
from chalicelib.roster.week import as_of
from chalicelib.screens.situation import Situation
from chalicelib.seasons import calendar_of, first_season, rules_of, running_season
from chalicelib.system import System
from chalicelib.tables.store import OpenTable, listing_key


class Finals(NamedTuple):
    roster: Roster | None
    weekend: Weekend | None


def load_situation(system: System, player_id: str) -> tuple[Situation, Profile]:
    """In one request."""
    running = running_season(system)
    # Postponed finals can overrun into the night after the next season's end.
    ended = [season for season in (running - 1, running - 2) if season >= first_season(system)]
    keys = [key for season in ended for key in _keys(system, season, player_id)]
    items = system.store.get_many([profile_key(player_id), *keys])
    finals = {season: _finals(system, season, items) for season in ended}
    in_view = (season for season in ended if _in_view(finals[season], latest=season == ended[0]))
    season = next(in_view, ended[0] if ended else first_season(system))
    roster, weekend = finals.get(season, (None, None))
    invited_next, now = season + (roster is not None), system.now()
    situation = Situation(
        player_id,
        now,
        season,
        calendar_of(system).invitations_at(invited_next, rules_of(system, invited_next).invitation_hour),
        roster and as_of(roster, now),
        weekend,
        _parsed(Award, items.get(award_key(season, player_id))),
        flags_in(items.get(flags_key(player_id))).at(now),
    )
    return situation, profile_in(items.get(profile_key(player_id)))


def load_own_table(system: System, situation: Situation) -> tuple[OpenTable, dict[str, Profile]] | None:
    """The player's table while it is open, with its players' profiles: one request, or none."""
    under_way = situation.weekend and situation.weekend.under_way
    if not under_way or not (seating := under_way.table_of(situation.player_id)):
        return None
    items = system.store.get_many([listing_key(seating.id), *map(profile_key, seating.seats)])
    table = _parsed(OpenTable, items.get(listing_key(seating.id)))
    return (table, {id_: profile_in(items.get(profile_key(id_))) for id_ in seating.seats}) if table else None


def _keys(system: System, season: int, player_id: str) -> list[Key]:
    """Settled finals are kept in memory, so after finals week no item is read by everyone."""
    settled: Finals | None = system.cache.get(("settled", season))
    if settled is None or settled.weekend is None:
        return [roster_key(season), weekend_key(season), flags_key(player_id), award_key(season, player_id)]
    return [award_key(season, player_id)] if player_id in settled.weekend.humans else []


def _finals(system: System, season: int, items: Mapping[Key, Item]) -> Finals:
    finals: Finals = system.cache.get(("settled", season)) or Finals(
        _parsed(Roster, items.get(roster_key(season))), _parsed(Weekend, items.get(weekend_key(season)))
    )
    if finals.roster and finals.roster.locked and finals.weekend and finals.weekend.settled:
        system.cache["settled", season] = finals
    return finals


def _in_view(finals: Finals, *, latest: bool) -> bool:
    return finals.roster is not None if latest else finals.weekend is not None and not finals.weekend.ending


def _parsed(model: type[V], item: Item | None) -> V | None:
    return parse(model, item) if item else None
