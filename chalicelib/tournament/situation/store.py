"""Reading a situation. It stores nothing, and gathers other features' items into as few calls as it can."""

from collections.abc import Mapping
from dataclasses import replace

from chalicelib.core.aws.store import Item, Key, parse_if_found
from chalicelib.core.seasons import first_season, invitations_at, running_season
from chalicelib.core.system import Cache, RecentCache, System
from chalicelib.core.uptime import UPTIME, Uptime, as_it_stands
from chalicelib.tables.store import OpenTable, listing_key
from chalicelib.tournament.finals.weekend import Weekend, weekend_key
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import Profile, profile_in, profile_key
from chalicelib.tournament.prizes.awards import Award, award_key
from chalicelib.tournament.qualifying.service import final_place
from chalicelib.tournament.roster.deadlines import as_of, as_shown
from chalicelib.tournament.roster.model import SEATS, Roster
from chalicelib.tournament.roster.plan import Plan, plan_key
from chalicelib.tournament.roster.store import roster_key
from chalicelib.tournament.situation.model import Finals as Finals
from chalicelib.tournament.situation.model import Situation

_SETTLED = Cache[int, Finals]()
_RECENT = RecentCache[int, Finals]()
_RECENT_PLANS = RecentCache[int, Plan | None]()


def load_situation(system: System, player_id: str) -> tuple[Situation, Profile]:
    """One batch holds all that is needed."""
    running = running_season(system)
    # Postponed finals can overrun into the night after the next season's end.
    ended = [season for season in (running - 1, running - 2) if season >= first_season(system)]
    known = {season: _known(system, season, player_id) for season in ended}
    shared = [key(season) for season in ended if not known[season] for key in (roster_key, weekend_key)]
    own = [
        profile_key(player_id),
        flags_key(player_id),
        *(award_key(season, player_id) for season in ended[:1]),
    ]
    plans = _RECENT_PLANS.of(system)
    unread = [season for season in (*ended[:1], max(running, first_season(system))) if season not in plans]
    items = system.store.get_many([*own, *shared, *[UPTIME] * bool(shared), *map(plan_key, unread)])
    plans |= {season: parse_if_found(Plan, items.get(plan_key(season))) for season in unread}
    finals = {season: known[season] or _remembered(system, season, items) for season in ended}
    season = _in_view(finals, player_id) or first_season(system)
    roster, weekend = finals.get(season, (None, None))
    invited_next, now = season + (roster is not None), system.now()
    situation = Situation(
        player_id,
        now,
        season,
        invitations_at(system, invited_next),
        roster and as_of(roster, now),
        weekend,
        parse_if_found(Award, items.get(award_key(season, player_id))),
        flags_in(items.get(flags_key(player_id))).at(now),
        plan=plans.get(invited_next),
    )
    if situation.may_be_reserve:
        situation = replace(situation, season_place=final_place(system, season, player_id))
    return situation, profile_in(items.get(profile_key(player_id)))


def load_own_table(system: System, situation: Situation) -> tuple[OpenTable, dict[str, Profile]] | None:
    """The player's table while it is open, with its players' profiles: one request, or none."""
    under_way = situation.weekend and situation.weekend.under_way
    if not under_way or situation.disqualified or not (seating := under_way.table_of(situation.player_id)):
        return None
    items = system.store.get_many([listing_key(seating.id), *map(profile_key, seating.seats)])
    table = parse_if_found(OpenTable, items.get(listing_key(seating.id)))
    return (table, {id_: profile_in(items.get(profile_key(id_))) for id_ in seating.seats}) if table else None


def _known(system: System, season: int, player_id: str) -> Finals | None:
    """So that a crowd makes no hot key: settled finals for good, and others for a few seconds."""
    settled, lately = _SETTLED.of(system).get(season), _RECENT.of(system).get(season)
    if not settled and lately and lately.roster and _only_looks_on(system, lately.roster, player_id):
        return lately
    return settled


def _only_looks_on(system: System, roster: Roster, player_id: str) -> bool:
    """Whoever is on the roster, or may be offered a seat next, must see a change at once."""
    if roster.claim_of(player_id) or roster.first_reserve(player_id):
        return False
    place = None if roster.locked else final_place(system, roster.season, player_id)
    return place is None or place > roster.reached + SEATS


def _remembered(system: System, season: int, items: Mapping[Key, Item]) -> Finals:
    roster, weekend = (
        parse_if_found(Roster, items.get(roster_key(season))),
        parse_if_found(Weekend, items.get(weekend_key(season))),
    )
    uptime = as_it_stands(system, parse_if_found(Uptime, items.get(UPTIME)))
    finals = _RECENT.of(system)[season] = Finals(roster and as_shown(roster, uptime, system.now()), weekend)
    if roster and roster.locked and weekend and weekend.settled:
        _SETTLED.of(system)[season] = finals
    return finals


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
