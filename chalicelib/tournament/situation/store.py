"""Reading a situation. It stores nothing, and of a player who only looks on it reads the profile alone."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from chalicelib.core.aws.store import Item, Key, Store, parse_if_found
from chalicelib.core.seasons import first_season, invitations_at, running_season
from chalicelib.core.system import Cache, System
from chalicelib.core.uptime import UPTIME, Uptime, effective_uptime
from chalicelib.tables.entries import Seat
from chalicelib.tables.store import OpenTable, listing_key
from chalicelib.tournament.finals.rehearsals import REHEARSALS, Rehearsals
from chalicelib.tournament.finals.weekend import Weekend, weekend_key
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import Profile, profile_in, profile_key
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.qualifying.service import final_place
from chalicelib.tournament.qualifying.snapshots import head_of, newest
from chalicelib.tournament.roster.deadlines import as_shown
from chalicelib.tournament.roster.model import SEATS, Roster
from chalicelib.tournament.roster.plan import Plan, plan_key
from chalicelib.tournament.roster.store import roster_key
from chalicelib.tournament.situation.model import Finals, Situation

_SETTLED = Cache[int, Finals]()


class Outlook(NamedTuple):
    situation: Situation
    profile: Profile
    finals: dict[int, Finals]
    """Of the last two seasons, since postponed finals can overrun into the season after next."""
    has_part_in: list[int]
    """Those of them in which the player has a seat, or may soon have one."""
    rehearsal: Weekend | None
    """Only for its own players, while it runs."""

    @property
    def weekends(self) -> list[Weekend]:
        return [weekend for _, weekend in self.finals.values() if weekend]


def load_situation(system: System, player_id: str) -> tuple[Situation, Profile]:
    return load_outlook(system, player_id)[:2]


def load_outlook(system: System, player_id: str) -> Outlook:
    """The finals come from the shared reads. Only whoever has a part in them reads them anew."""
    running, first, now = running_season(system), first_season(system), system.now()
    ended, shared = [n for n in (running - 1, running - 2) if n >= first], system.shared_reads()
    plans = map(plan_key, (*ended[:1], max(running, first)))
    items = shared.get_many([*_keys(system, ended), *plans, REHEARSALS], anew=[profile_key(player_id)])
    finals = {n: _stored(system, n, items) for n in ended}
    has_part_in = [n for n in ended if _has_part(system, n, finals[n].roster, player_id)]
    unlocked = [n for n, (roster, _) in finals.items() if roster and not roster.locked]

    # In a round there is nothing to answer, and a finalist's screen asks every few seconds.
    own = [n for n in has_part_in if not ((weekend := finals[n].weekend) and weekend.under_way)]
    anew = [*_keys(system, own), *(award_key(n, player_id) for n in own)]
    if own or any(_place(system, n, player_id) for n in unlocked):
        anew.append(flags_key(player_id))
    items |= shared.get_many([UPTIME] if unlocked else [], anew)
    finals |= {n: _stored(system, n, items) for n in own}
    for n, (roster, weekend) in finals.items():
        if roster and not roster.locked:
            uptime = effective_uptime(system, shared.load(UPTIME, Uptime))
            finals[n] = Finals(as_shown(roster, uptime, now), weekend)

    season = _in_view(finals, player_id) or first
    roster, weekend = finals.get(season, (None, None))
    invited_next = season + (roster is not None)
    situation = Situation(
        player_id,
        now,
        season,
        invitations_at(system, invited_next),
        roster,
        weekend,
        parse_if_found(Award, items.get(award_key(season, player_id))),
        flags_in(items.get(flags_key(player_id))).at(now),
        plan=parse_if_found(Plan, items.get(plan_key(invited_next))),
    )
    if situation.may_be_reserve:
        situation = replace(situation, season_place=final_place(system, season, player_id))
    rehearsal = _rehearsal(shared, player_id)
    if rehearsal and not (situation.claim and situation.claim.unanswered):  # A real call comes first.
        roster = shared.load(roster_key(rehearsal.season), Roster)
        situation = Situation(player_id, now, rehearsal.season, roster=roster, weekend=rehearsal)
    return Outlook(situation, profile_in(items.get(profile_key(player_id))), finals, has_part_in, rehearsal)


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
        items = system.shared_reads().get_many([listing_key(table.id), *map(profile_key, ids)])
        if listing_key(table.id) in items:
            return table, {id_: profile_in(items.get(profile_key(id_))) for id_ in ids}
    return None


def _keys(system: System, seasons: Iterable[int]) -> Iterator[Key]:
    return (key(n) for n in seasons if n not in _SETTLED.of(system) for key in (roster_key, weekend_key))


def _stored(system: System, season: int, items: Mapping[Key, Item]) -> Finals:
    roster, weekend = finals = _SETTLED.of(system).get(season) or Finals(
        parse_if_found(Roster, items.get(roster_key(season))),
        parse_if_found(Weekend, items.get(weekend_key(season))),
    )
    if roster and roster.locked and weekend and weekend.settled:
        _SETTLED.of(system)[season] = finals
    return finals


def _has_part(system: System, season: int, roster: Roster | None, player_id: str) -> bool:
    claim = roster.claim_of(player_id) if roster else None
    if roster and roster.locked:
        return bool(claim and claim.holds_seat)
    if roster and (claim or roster.first_reserve(player_id)):
        return True
    # The shared copy may be from just before their invitation or offer.
    place = system.now() >= invitations_at(system, season) and _place(system, season, player_id)
    return bool(place and place <= (roster.reached if roster else SEATS) + SEATS)


def _rehearsal(shared: Store, player_id: str) -> Weekend | None:
    running = (shared.load(REHEARSALS, Rehearsals) or Rehearsals()).running
    if running and player_id in running.players:
        return shared.load(weekend_key(running.season), Weekend)
    return None


def _place(system: System, season: int, player_id: str) -> int | None:
    index = newest(system, season, head_of(system, season, may_lag=True)).index_of(player_id)
    return None if index is None else index + 1


def _in_view(finals: Mapping[int, Finals], player_id: str) -> int | None:
    """The latest ended season, unless the finals of the one before are still to be played."""
    if len(finals) < 2:
        return max(finals, default=None)
    (older, (_, weekend)), (latest, (roster, _)) = sorted(finals.items())
    if weekend is None or weekend.ending:
        return latest
    # One of their finalists who is invited again sees the invitation between rounds, until they answer it.
    claim = roster.claim_of(player_id) if roster else None
    plays = player_id in weekend.humans and (weekend.under_way or not (claim and claim.unanswered))
    return older if roster is None or plays else latest
