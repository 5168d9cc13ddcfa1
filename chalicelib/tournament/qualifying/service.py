"""Keeps the standings fresh, closes the weeks, and makes the season's order final."""

from datetime import datetime, timedelta

from chalicelib.core.agenda import Step
from chalicelib.core.calendar import WEEKS, day_of, format_time
from chalicelib.core.seasons import calendar_of, invitations_at, rules_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.tournament.feed import has_results_waiting
from chalicelib.tournament.outages.questions import were_up_at, when_standings_can_be_final
from chalicelib.tournament.outages.store import note_effect, uptime_of
from chalicelib.tournament.outages.uptime import OutageEffect
from chalicelib.tournament.qualifying import snapshots
from chalicelib.tournament.qualifying.contenders import Contenders, read_contenders
from chalicelib.tournament.qualifying.draws import issue_draws
from chalicelib.tournament.qualifying.listings import StandingsRow, standings_rows
from chalicelib.tournament.qualifying.ranking import Ranking, rank
from chalicelib.tournament.qualifying.seal import seal
from chalicelib.tournament.qualifying.snapshots import Head, head_of

INDEX_LAG = timedelta(minutes=5)
"""How late a change may reach the index and still be seen there. A later one waits for midnight."""


def advance(system: System, season: int) -> bool:
    """Whether the standings have just become final."""
    if head_of(system, season).final:
        return False
    now, ends_at = system.now(), invitations_at(system, season)
    sealing = now >= ends_at and _may_seal(system, season)

    def decide(stored: Head | None) -> Head:
        head = stored or snapshots.first_head(system, season)
        if sealing and not head.final:
            seal(system, season)
            return _read_whole(system, season, head.replace(as_of=ends_at, final=True))
        return _refreshed(system, season, head, min(now, ends_at))

    update_document(system, snapshots.head_key(season), Head, decide)
    issue_draws(system)
    return sealing


def final_at(system: System, season: int) -> datetime:
    """For standings that are not final yet: when they are due to be, by what is known of outages."""
    ends_at, now = invitations_at(system, season), system.now()
    return ends_at if now < ends_at else when_standings_can_be_final(uptime_of(system), ends_at, now)


def agenda(system: System, season: int) -> list[Step]:
    head, calendar = head_of(system, season, cached=True), calendar_of(system)
    ends = {week: calendar.week_end(season, week) for week in WEEKS}
    return [
        *(Step(f"close week {week}", end, head.as_of >= end) for week, end in ends.items()),
        Step("make the standings final", head.as_of if head.final else final_at(system, season), head.final),
    ]


def final_order(system: System, season: int, start: int, count: int) -> list[str] | None:
    """`count` players from index `start`, where 0 is first place; None until the standings are final."""
    snapshot = _final(system, season)
    return None if snapshot is None else [row.player_id for row in snapshot[start : start + count]]


def final_place(system: System, season: int, player_id: str) -> int | None:
    snapshot = _final(system, season)
    index = None if snapshot is None else snapshot.index_of(player_id)
    return None if index is None else index + 1


def final_count(system: System, season: int) -> int:
    return len(_final(system, season) or ())


def all_rows(system: System, season: int) -> list[StandingsRow]:
    """The newest standings, without names."""
    rows = snapshots.newest(system, season, head_of(system, season))[:]
    return standings_rows(rows, range(len(rows)), {})


def _final(system: System, season: int) -> snapshots.Snapshot | None:
    head = head_of(system, season)
    return snapshots.newest(system, season, head) if head.final else None


def _may_seal(system: System, season: int) -> bool:
    uptime, now, ends_at = uptime_of(system), system.now(), invitations_at(system, season)
    due_at = when_standings_can_be_final(uptime, ends_at, now)
    if due_at > now and not uptime.ongoing(now):
        effect = f"Season {season}'s standings become final on {format_time(due_at)}."
        system.store.write(note_effect(OutageEffect(uptime.past_outages[-1], f"standings-{season}", effect)))
        system.wake_at(due_at)
    return were_up_at(uptime, due_at, now) and not has_results_waiting(system)


def _refreshed(system: System, season: int, head: Head, now: datetime) -> Head:
    if head.final or now < head.as_of:
        return head
    since = int((head.as_of - INDEX_LAG).timestamp())
    is_new_day = day_of(head.as_of) < day_of(now)
    head = head.replace(as_of=now)
    if head.read_again_at and now >= head.read_again_at:
        return _read_whole(system, season, head.replace(read_again_at=None))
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
        head = head.replace(read_again_at=system.now() + INDEX_LAG)


def _rank(system: System, season: int, head: Head, contenders: Contenders) -> Ranking:
    tallies = {player_id: own.tally for player_id, own in contenders.tallies.items()}
    flags = {player_id: own.flags for player_id, own in contenders.flags.items()}
    return rank(tallies, flags, calendar_of(system), season, rules_of(system, season), head.as_of)
