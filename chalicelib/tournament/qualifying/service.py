"""Keeps the standings fresh, closes the weeks, and makes the season's order final."""

from datetime import datetime, timedelta

from chalicelib.core.agenda import Step
from chalicelib.core.calendar import WEEKS, day_of
from chalicelib.core.seasons import calendar_of, invitations_at, rules_of
from chalicelib.core.system import System
from chalicelib.tournament.qualifying import snapshots
from chalicelib.tournament.qualifying.contenders import Contenders, read_contenders
from chalicelib.tournament.qualifying.draws import issue_draws
from chalicelib.tournament.qualifying.listings import StandingsRow, standings_rows
from chalicelib.tournament.qualifying.ranking import Ranking, rank
from chalicelib.tournament.qualifying.seal import seal
from chalicelib.tournament.qualifying.snapshots import Head, head_of

INDEX_LAG = timedelta(minutes=5)
"""How late a change may reach the index and still be seen there. A later one waits for midnight."""


def advance(system: System, season: int) -> None:
    if head_of(system, season).final:
        return
    now = system.now()

    def decide(head: Head | None) -> tuple[Head, tuple[()]]:
        return _refreshed(system, season, head or snapshots.first_head(system, season), now), ()

    system.store.change(snapshots.head_key(season), Head, decide)
    issue_draws(system)


def agenda(system: System, season: int) -> list[Step]:
    head, calendar = head_of(system, season), calendar_of(system)
    ends = {week: calendar.week_end(season, week) for week in WEEKS}
    return [
        *(Step(f"close week {week}", end, head.as_of >= end) for week, end in ends.items()),
        Step("make the standings final", invitations_at(system, season), head.final),
    ]


def final_order(system: System, season: int, start: int, count: int) -> list[str] | None:
    """`count` players from index `start`, where 0 is first place; None until the standings are final."""
    snapshot = _final(system, season)
    return None if snapshot is None else [row.player_id for row in snapshot[start : start + count]]


def final_place(system: System, season: int, player_id: str) -> int | None:
    snapshot = _final(system, season)
    index = None if snapshot is None else snapshot.index_of(player_id)
    return None if index is None else index + 1


def all_rows(system: System, season: int) -> list[StandingsRow]:
    """The newest standings, without names."""
    rows = snapshots.newest(system, season, head_of(system, season))[:]
    return standings_rows(rows, range(len(rows)), {})


def _final(system: System, season: int) -> snapshots.Snapshot | None:
    head = head_of(system, season)
    return snapshots.newest(system, season, head) if head.final else None


def _refreshed(system: System, season: int, head: Head, now: datetime) -> Head:
    if head.final or now < head.as_of:
        return head
    if now >= (moment := invitations_at(system, season)):
        seal(system, season)
        return _read_whole(system, season, head.but(as_of=moment, final=True))
    since = int((head.as_of - INDEX_LAG).timestamp())
    is_new_day = day_of(head.as_of) < day_of(now)
    head = head.but(as_of=now)
    if is_new_day or head.snapshot is None:  # Midnight closes days and weeks, so the index is not trusted.
        return _read_whole(system, season, head)
    news = read_contenders(system, season, head.floors, since)
    if not news.tallies and not news.flags:
        return head
    if contenders := snapshots.stored_contenders(system, season, head):
        contenders.absorb(news)
        ranking = _rank(system, season, head, contenders)
        if contenders.floors_for(ranking) == contenders.floors:
            return snapshots.publish(system, season, head, ranking, contenders, afresh=False)
    return _read_whole(system, season, head)


def _read_whole(system: System, season: int, head: Head) -> Head:
    floors = head.floors
    while True:
        contenders = read_contenders(system, season, floors)
        ranking = _rank(system, season, head, contenders)
        floors = contenders.floors_for(ranking)
        if floors == contenders.floors:
            return snapshots.publish(system, season, head, ranking, contenders, afresh=True)


def _rank(system: System, season: int, head: Head, contenders: Contenders) -> Ranking:
    tallies = {player_id: own.tally for player_id, own in contenders.tallies.items()}
    flags = {player_id: own.flags for player_id, own in contenders.flags.items()}
    return rank(tallies, flags, calendar_of(system), season, rules_of(system, season), head.as_of)
