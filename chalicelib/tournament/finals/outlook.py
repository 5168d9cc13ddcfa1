"""Reads a player's situation for their screens. It stores nothing, and it is cheap enough for a crowd.

Most players only look on. They get the finals from the cache, so their request reads only their profile.
Whoever has a part in the finals reads them fresh, so that they always see their own answer.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from chalicelib.core.aws.store import Key, parse_if_found
from chalicelib.core.seasons import first_season, invitations_at, running_season
from chalicelib.core.system import System
from chalicelib.tables.entries import Seat
from chalicelib.tables.store import OpenTable, listing_key
from chalicelib.tournament.finals.awards import Award, award_key
from chalicelib.tournament.finals.catch_up import Facts, catch_up
from chalicelib.tournament.finals.model import Finals, Plan
from chalicelib.tournament.finals.rehearsals import REHEARSALS, load_rehearsals
from chalicelib.tournament.finals.roster.model import SEATS
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.store import (
    finals_keys,
    load_finals,
    load_many_finals,
    plan_key,
    roster_key,
    settled_finals,
    weekend_key,
)
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outages.store import UPTIME, uptime_of
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import Profile, profile_in, profile_key
from chalicelib.tournament.qualifying.snapshots import head_key, head_of, newest


class Outlook(NamedTuple):
    situation: Situation
    profile: Profile
    finals: dict[int, Finals]
    """The last two seasons' finals, since postponed finals can overrun into the season after next."""
    has_part_in: list[int]
    """The seasons among those in which the player has a seat, or may soon have one."""
    rehearsal: Weekend | None
    """The rehearsal that is running, if the player is in it."""

    @property
    def weekends(self) -> list[Weekend]:
        return [finals.weekend for finals in self.finals.values() if finals.weekend]


def as_shown(system: System, finals: Finals) -> Finals:
    """Return the finals as a player's answer would find them now, even if the scheduled run is late."""
    if finals.roster is None or finals.roster.locked:
        return finals
    return catch_up(finals, Facts(uptime_of(system, cached=True)), system.now(), "player")[0]


def load_outlook(system: System, player_id: str) -> Outlook:
    running, first, now = running_season(system), first_season(system), system.now()
    ended = [season for season in (running - 1, running - 2) if season >= first]
    unsettled = [season for season in ended if not settled_finals(system, season)]

    # One request fills the cache for the reads that follow.
    shared = [*(key for n in unsettled for key in finals_keys(n)), plan_key(max(running, first)), REHEARSALS]
    shared += map(head_key, (running, *ended))
    items = system.store.get_many(shared, cached=True, fresh=[profile_key(player_id)])
    recent = load_many_finals(system, ended, cached=True)
    has_part_in = [season for season in ended if _has_part(system, recent[season], player_id)]
    fresh = _keys_to_read_fresh(system, recent, has_part_in, player_id)
    is_any_open = any(finals.roster and not finals.roster.locked for finals in recent.values())
    items |= system.store.get_many([UPTIME] if is_any_open else [], cached=True, fresh=fresh)
    if fresh:
        recent = load_many_finals(system, ended, cached=True)
    recent = {season: as_shown(system, finals) for season, finals in recent.items()}

    finals = _finals_in_view(recent, player_id) or load_finals(system, first, cached=True)
    next_season = finals.season + 1 if finals.roster else finals.season
    may_be_reserve = finals.roster and not finals.roster.locked and not finals.roster.claim_of(player_id)
    situation = Situation(
        player_id,
        now,
        finals,
        invitations_at(system, next_season),
        award=parse_if_found(Award, items.get(award_key(finals.season, player_id))),
        flagged=flags_in(items.get(flags_key(player_id))).at(now),
        season_place=_place(system, finals.season, player_id) if may_be_reserve else None,
        plan=parse_if_found(Plan, items.get(plan_key(next_season))),
    )
    rehearsal = _own_rehearsal(system, player_id)
    if rehearsal and not (situation.claim and situation.claim.unanswered):  # A real invitation comes first.
        situation = Situation(player_id, now, rehearsal)
    profile = profile_in(items.get(profile_key(player_id)))
    return Outlook(situation, profile, recent, has_part_in, rehearsal.weekend if rehearsal else None)


def tables_in_play(weekend: Weekend) -> list[OpenTable]:
    """By the weekend's word, and so without tokens. The engine's own list is not for a crowd to read."""
    return [
        OpenTable(
            id=table.id,
            season=weekend.season,
            round=current.number,
            seats=tuple(Seat(player, bot=player not in weekend.humans) for player in table.seats),
            task_token="",
        )
        for current in filter(None, [weekend.under_way])
        for table in current.tables
        if not table.outcome
    ]


def load_own_table(system: System, situation: Situation) -> tuple[OpenTable, dict[str, Profile]] | None:
    """The player's table with its players' profiles, once the engine's list shows that it will take them."""
    tables = tables_in_play(situation.weekend) if situation.weekend and not situation.disqualified else ()
    for table in (table for table in tables if Seat(situation.player_id) in table.seats):
        ids = [seat.player_id for seat in table.seats]
        items = system.store.get_many([listing_key(table.id), *map(profile_key, ids)], cached=True)
        if listing_key(table.id) in items:
            return table, {id_: profile_in(items.get(profile_key(id_))) for id_ in ids}
    return None


def _keys_to_read_fresh(
    system: System, recent: Mapping[int, Finals], has_part_in: Iterable[int], player_id: str
) -> list[Key]:
    keys = []
    for season in has_part_in:
        weekend = recent[season].weekend
        if weekend and weekend.under_way:
            continue  # There is nothing to answer in a round, and a finalist's screen asks every few seconds.
        keys.append(award_key(season, player_id))
        if not (weekend and weekend.settled):
            keys += [roster_key(season), weekend_key(season)]
    unlocked = (season for season, finals in recent.items() if finals.roster and not finals.roster.locked)
    if keys or any(_place(system, season, player_id) for season in unlocked):
        keys.append(flags_key(player_id))
    return keys


def _has_part(system: System, finals: Finals, player_id: str) -> bool:
    season, roster = finals.season, finals.roster
    claim = roster.claim_of(player_id) if roster else None
    if roster and roster.locked:
        return bool(claim and claim.holds_seat)
    if roster and (claim or roster.first_reserve(player_id)):
        return True
    # The cached copy may be from just before their invitation or offer.
    place = system.now() >= invitations_at(system, season) and _place(system, season, player_id)
    return bool(place and place <= (roster.reached if roster else SEATS) + SEATS)


def _own_rehearsal(system: System, player_id: str) -> Finals | None:
    running = load_rehearsals(system, cached=True).running
    if running and player_id in running.players:
        finals = load_finals(system, running.season, cached=True)
        return finals if finals.weekend else None
    return None


def _place(system: System, season: int, player_id: str) -> int | None:
    index = newest(system, season, head_of(system, season, cached=True)).index_of(player_id)
    return None if index is None else index + 1


def _finals_in_view(recent: Mapping[int, Finals], player_id: str) -> Finals | None:
    """Choose the latest ended season's finals, unless those of the season before are still to be played."""
    if len(recent) < 2:
        return next(iter(recent.values()), None)
    older, latest = recent[min(recent)], recent[max(recent)]
    if older.weekend is None or older.weekend.ending:
        return latest
    # A player in the older finals who is invited again sees the unanswered invitation between rounds.
    claim = latest.roster.claim_of(player_id) if latest.roster else None
    plays = player_id in older.weekend.humans and (
        older.weekend.under_way or not (claim and claim.unanswered)
    )
    return older if latest.roster is None or plays else latest
