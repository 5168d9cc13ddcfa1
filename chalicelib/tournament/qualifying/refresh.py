"""Ranks a season from what is stored, and reads no more of it than it must."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.calendar import day_of
from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.qualifying import snapshots
from chalicelib.tournament.qualifying.contenders import Contenders, read_contenders, read_flags
from chalicelib.tournament.qualifying.game_rankings import game_rankings
from chalicelib.tournament.qualifying.ranking import Ranking, Tally, rank
from chalicelib.tournament.qualifying.snapshots import Head
from chalicelib.tournament.qualifying.tallies import tallies_changed_in, tallies_of

INDEX_LAG = timedelta(minutes=5)
"""A change that takes longer than this to reach the index is missed there, and is counted at midnight."""


class Ranked(NamedTuple):
    """A ranking, and what it was made from."""

    ranking: Ranking
    contenders: Contenders
    game_weeks: dict[int, str]
    """By week, the checksum of the game's own ranking."""


def refreshed(system: System, season: int, head: Head) -> Head:
    """Publish the live standings as they are now. On most runs only the latest changes are read."""
    now = system.now()
    if now < head.as_of:
        return head
    since = int((head.as_of - INDEX_LAG).timestamp())
    is_new_day = day_of(head.as_of) < day_of(now)
    head = head.replace(as_of=now)
    if head.read_again_at and now >= head.read_again_at:
        return published_from_all(system, season, head.replace(read_again_at=None))
    if is_new_day or head.snapshot is None:  # Midnight closes days and weeks, so the index is not trusted.
        return published_from_all(system, season, head)
    news = read_contenders(system, season, head.floors, since)
    if not (news.tallies or news.flags or head.game_weeks or game_rankings(system, season)):
        return head
    if contenders := snapshots.stored_contenders(system, season, head):
        contenders.absorb(news)
        ranked = _rank(UnitOfWork(system), season, now, contenders)
        if contenders.floors_for(ranked.ranking) == contenders.floors:
            return snapshots.publish(system, season, head, *ranked, afresh=False)
    return published_from_all(system, season, head)


def published_from_all(system: System, season: int, head: Head) -> Head:
    """Publish the standings from a consistent read of every contender."""
    contenders = read_contenders(system, season, head.floors)
    ranked = _rank_until_complete(UnitOfWork(system), season, head.as_of, contenders)
    if ranked.contenders is not contenders:
        head = head.replace(read_again_at=system.now() + INDEX_LAG)
    return snapshots.publish(system, season, head, *ranked, afresh=True)


def rank_again(work: UnitOfWork, season: int, head: Head) -> Ranked:
    """Rank the published contenders with today's flags and rankings, and with the tallies in `work`."""
    system = work.system
    contenders = snapshots.stored_contenders(system, season, head)
    if contenders is None:
        contenders = read_contenders(system, season, head.floors)
    else:
        contenders.flags = read_flags(system, season)
    return _rank_until_complete(work, season, work.now, contenders)


def _rank_until_complete(work: UnitOfWork, season: int, as_of: datetime, contenders: Contenders) -> Ranked:
    """If too few contenders are left to fill a week's ranking, lower its floor and read them again."""
    uncommitted = tallies_changed_in(work, season)
    contenders.tallies |= uncommitted
    while True:
        ranked = _rank(work, season, as_of, contenders)
        floors = contenders.floors_for(ranked.ranking)
        if floors == contenders.floors:
            return ranked
        contenders = read_contenders(work.system, season, floors, uncommitted=uncommitted)


def _rank(work: UnitOfWork, season: int, as_of: datetime, contenders: Contenders) -> Ranked:
    system, rules = work.system, rules_of(work.system, season)
    tallies: dict[str, Tally] = {player_id: own.tally for player_id, own in contenders.tallies.items()}
    flags = {player_id: own.flags for player_id, own in contenders.flags.items()}
    rankings = game_rankings(system, season)
    # Whoever earns points in the game's ranking needs their tally, even if it is too small for a contender's.
    for ranking in rankings.values():
        reach = len(rules.week_points) + sum(row.player_id in flags for row in ranking.rows)
        unread = [row.player_id for row in ranking.rows[:reach] if row.player_id not in tallies]
        tallies |= tallies_of(work, season, unread)
    rows = {week: ranking.rows for week, ranking in rankings.items()}
    return Ranked(
        rank(tallies, rows, flags, calendar_of(system), season, rules, as_of),
        contenders,
        {week: ranking.checksum for week, ranking in rankings.items()},
    )
