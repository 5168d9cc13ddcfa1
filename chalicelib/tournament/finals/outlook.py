"""Reads a player's situation for their screens. It stores nothing, and it is cheap enough for a crowd.

Most players only look on. They get the finals from the cache, so their request reads only their profile.
Whoever has a part in the finals reads them fresh, so that they always see their own answer.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from chalicelib.core.aws.store import Item, Key, parse_if_found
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
    finals_in,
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
from chalicelib.tournament.players.accounts import account_keys, accounts_in
from chalicelib.tournament.players.flags import Flags, flags_in, flags_key
from chalicelib.tournament.players.profiles import Profile, profile_in, profile_key
from chalicelib.tournament.qualifying.published import head_key, head_of, newest, published_place

ROUND_IS_NEAR = timedelta(hours=1)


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
    """Return the finals as a player's answer would find them now, even if the sweep is late."""
    if finals.roster is None or finals.roster.locked:
        return finals
    return catch_up(finals, Facts(uptime_of(system, cached=True)), system.now(), "player")[0]


def load_outlook(system: System, player_id: str, *, with_flags: bool = False) -> Outlook:
    """`with_flags` reads any player's flags, to explain what one took. Home does without, to stay cheap.

    The flags and the profile then come from the cache, where `/v1/me` has just put them.
    """
    running, first, now = running_season(system), first_season(system), system.now()
    ended = [season for season in (running - 1, running - 2) if season >= first]
    unsettled = [season for season in ended if not settled_finals(system, season)]

    # One request fills the cache for the reads that follow.
    shared = [*(key for n in unsettled for key in finals_keys(n)), plan_key(max(running, first)), REHEARSALS]
    if with_flags:
        shared += [flags_key(player_id), profile_key(player_id), *map(head_key, ended)]
    items = system.store.get_many(shared, cached=True, fresh=[] if with_flags else [profile_key(player_id)])
    recent = load_many_finals(system, ended, cached=True)
    has_part_in = [season for season in ended if _has_part(system, recent[season], player_id)]
    fresh = _keys_to_read_fresh(system, recent, has_part_in, player_id)
    # Only a reserve near the front is told exactly how many are ahead, since that reads their accounts.
    rivals = {season: _reserves_ahead(system, recent[season], player_id) for season in has_part_in}
    shared = [key for ids in rivals.values() for key in account_keys(ids or ())]
    if any(finals.roster and not finals.roster.locked for finals in recent.values()):
        shared.append(UPTIME)
    items |= system.store.get_many(shared, cached=True, fresh=fresh)
    if fresh:
        recent = load_many_finals(system, ended, cached=True)
    recent = {season: as_shown(system, finals) for season, finals in recent.items()}

    seasons = list(recent.values()) or [finals_in(system, first, items)]
    situation = _most_pressing(
        [_situation(system, each, player_id, items, rivals.get(each.season)) for each in seasons]
    )
    rehearsal = _own_rehearsal(system, player_id)
    if rehearsal and not (situation.claim and situation.claim.unanswered):  # A real invitation comes first.
        situation = Situation(player_id, now, rehearsal)
    elif with_flags:
        flags = flags_in(items.get(flags_key(player_id)))
        situation = replace(situation, lost_to_flag=_lost_to_flag(system, situation, flags))
    profile = profile_in(items.get(profile_key(player_id)), system.settings.avatar_origins)
    return Outlook(situation, profile, recent, has_part_in, rehearsal.weekend if rehearsal else None)


def _situation(
    system: System, finals: Finals, player_id: str, items: Mapping[Key, Item], rivals: list[str] | None
) -> Situation:
    """`rivals` are the reserves ahead whose accounts are in `items`."""
    now, roster = system.now(), finals.roster
    next_season = finals.season + 1 if roster else finals.season
    may_be_reserve = roster and not roster.locked and not roster.claim_of(player_id)
    unavailable = None
    if rivals is not None:
        still_ahead = set(rivals).intersection(_reserves_ahead(system, finals, player_id) or ())
        unavailable = sum(not each.may_sit(now) for each in accounts_in(items, still_ahead).values())
    return Situation(
        player_id,
        now,
        finals,
        invitations_at(system, next_season),
        award=parse_if_found(Award, items.get(award_key(finals.season, player_id))),
        flagged=flags_in(items.get(flags_key(player_id))).at(now),
        season_place=published_place(system, finals.season, player_id) if may_be_reserve else None,
        plan=parse_if_found(Plan, items.get(plan_key(next_season))),
        unavailable_ahead=unavailable,
    )


def _most_pressing(situations: list[Situation]) -> Situation:
    """Choose which season's finals the screen is about. The latest season is first in the list."""
    latest, older = situations[0], situations[-1]
    if older is latest or older.phase in ("qualifying", "over", "cancelled"):
        return latest
    if not older.may_still_play:
        return latest if latest.roster else older
    first, second = sorted(situations, key=_urgency)
    return replace(first, other_finals=second if second.state != "none" else None)


def _urgency(situation: Situation) -> tuple[bool, bool, bool, bool, datetime]:
    """A round of one's own comes first, then a question to answer, and then the earlier start."""
    weekend, number = situation.weekend, situation.next_round
    start = situation.round_start(number) if number else None
    is_due = start is not None and start - situation.now <= ROUND_IS_NEAR
    in_a_round = bool(weekend and (weekend.under_way or is_due))
    can_answer = bool({"confirm", "vote"}.intersection(situation.seat.actions))
    return not situation.may_still_play, not in_a_round, not can_answer, start is None, start or situation.now


def _reserves_ahead(system: System, finals: Finals, player_id: str) -> list[str] | None:
    """Return None unless the player is waiting for an offer."""
    roster = finals.roster
    if roster is None or roster.locked or roster.claim_of(player_id):
        return None
    reinstated = [reserve.player_id for reserve in roster.first_reserves]
    if player_id in reinstated:
        return reinstated[: reinstated.index(player_id)]
    snapshot = newest(system, finals.season, head_of(system, finals.season, cached=True))
    between = [row.player_id for row in snapshot[roster.reached : snapshot.index_of(player_id) or 0]]
    return reinstated + [id_ for id_ in between if id_ not in reinstated and not roster.claim_of(id_)]


def _lost_to_flag(system: System, situation: Situation, flags: Flags) -> Literal["standings", "turn"] | None:
    roster, season, player_id = situation.roster, situation.season, situation.player_id
    if roster is None or situation.state != "none" or roster.first_reserve(player_id):
        return None
    if situation.phase in ("over", "cancelled"):
        return None
    head = head_of(system, season, cached=True)
    snapshot = newest(system, season, head)
    index = snapshot.index_of(player_id)
    if index is None:
        # A player who has a week's points and no place was left out by a flag, even one voided since.
        earned = any(
            row.points for rows in snapshot.weeks.values() for row in rows if row.player_id == player_id
        )
        return "standings" if earned or flags.at(head.as_of) else None
    turn_has_come = not roster.voting and (index < roster.reached or not roster.reserves_left)
    return "turn" if turn_has_come and flags.during(roster.vote_closes_at, situation.now) else None


def tables_in_play(weekend: Weekend) -> list[OpenTable]:
    """List the tables from the weekend, without tokens, so that a crowd never reads the engine's list."""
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
    """Return the player's table and its players' profiles, once the engine is ready to seat them."""
    tables = tables_in_play(situation.weekend) if situation.weekend and not situation.disqualified else ()
    for table in (table for table in tables if Seat(situation.player_id) in table.seats):
        ids = [seat.player_id for seat in table.seats]
        items = system.store.get_many([listing_key(table.id), *map(profile_key, ids)], cached=True)
        if listing_key(table.id) in items:
            origins = system.settings.avatar_origins
            return table, {id_: profile_in(items.get(profile_key(id_)), origins) for id_ in ids}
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
    if keys or any(published_place(system, season, player_id) for season in unlocked):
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
    place = system.now() >= invitations_at(system, season) and published_place(system, season, player_id)
    return bool(place and place <= (roster.reached if roster else SEATS) + SEATS)


def _own_rehearsal(system: System, player_id: str) -> Finals | None:
    running = load_rehearsals(system, cached=True).running
    if running and player_id in running.players:
        finals = load_finals(system, running.season, cached=True)
        return finals if finals.weekend else None
    return None
