"""Decides what each ranking reads: the latest changes while a season runs, and every tally to end it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, islice

from chalicelib.core.calendar import day_of
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.players.flags import Registered, registered_flags
from chalicelib.tournament.qualifying.contenders import Contenders
from chalicelib.tournament.qualifying.game_rankings import game_rankings
from chalicelib.tournament.qualifying.published import Head, Ranked, publish, stored_ranking
from chalicelib.tournament.qualifying.reranking import INDEX_LAG, NeedsEveryTally, Reranking
from chalicelib.tournament.qualifying.snapshot import Header, Snapshot
from chalicelib.tournament.qualifying.tallies import FIRST_TALLY, StoredTally, next_tallies, read_tallies

USUAL_LAG = timedelta(seconds=10)
BUSY_FROM = 1000
"""A season is busy if more tallies than this have changed within `INDEX_LAG`."""
CHECKED_A_MINUTE = 1000
"""In case the index missed a change, all tallies are read from midnight on, this many in each sweep."""


def refreshed(system: System, season: int, last: Head) -> Head:
    """Publish the live standings as they are now."""
    work = UnitOfWork(system)
    if work.now < last.as_of:
        return last
    head, is_new_day = last.replace(as_of=work.now), day_of(last.as_of) < day_of(work.now)
    if head.snapshot is None:
        return published_from_all(work, season, head)
    if is_new_day:
        head = head.replace(checked_up_to=head.checked_up_to or FIRST_TALLY)
    reads_again = head.read_again_at is not None and work.now >= head.read_again_at
    flags = dict(registered_flags(system, int((last.as_of - INDEX_LAG).timestamp())))
    changed = _changed_tallies(system, season, last, work.now)
    first = list(islice(changed, 1))
    is_due = head.checked_up_to or reads_again or head.game_weeks
    if not (first or flags or is_due or game_rankings(system, season)):
        return head.replace(busy=False)
    if (stored := stored_ranking(system, season, head)) is None:
        return published_from_all(work, season, head)

    reranking = Reranking(work, season, *stored)
    known = reranking.contenders.flags
    newer = {
        player: own
        for player, own in flags.items()
        if player not in known or own.version > known[player].version
    }
    reranking.take_flags(_read_flags(system, season) if is_new_day else known | newer, last.as_of)
    reranking.take_from_index(chain(first, changed))
    if head.checked_up_to:
        tallies, checked_up_to = next_tallies(system, season, head.checked_up_to, CHECKED_A_MINUTE)
        reranking.take_tallies(tallies)
        head = head.replace(checked_up_to=checked_up_to)
    if reads_again:
        reranking.read_contenders_again()
        head = head.replace(read_again_at=None)
    return _published(system, season, head, reranking.finish(), afresh=is_new_day)


def published_from_all(work: UnitOfWork, season: int, head: Head) -> Head:
    """Publish the standings from a consistent read of every tally that can matter."""
    head = head.replace(as_of=work.now, checked_up_to=None)
    return _published(work.system, season, head, _rank_all(work, season, head), afresh=True)


def rank_again(work: UnitOfWork, season: int, head: Head, *, quickly: bool = False) -> Ranked:
    """Rank the published standings again with today's flags and rankings, and with the tallies in `work`.

    With `quickly`, raise `NeedsEveryTally` instead of reading them all.
    """
    if (stored := stored_ranking(work.system, season, head)) is None:
        if quickly:
            raise NeedsEveryTally
        return _rank_all(work, season, head)
    reranking = Reranking(work, season, *stored)
    reranking.take_flags(_read_flags(work.system, season), head.as_of)
    return reranking.finish(quickly=quickly)


def _rank_all(work: UnitOfWork, season: int, head: Head) -> Ranked:
    contenders = Contenders(dict(head.floors), flags=_read_flags(work.system, season))
    reranking = Reranking(work, season, Snapshot(work.system, Header(), []), contenders)
    reranking.take_tallies(read_tallies(work.system, season, contenders.floors))
    return reranking.finish()


def _published(system: System, season: int, head: Head, ranked: Ranked, *, afresh: bool) -> Head:
    head = head.replace(busy=len(ranked.contenders.just_changed) > BUSY_FROM)
    if ranked.lowered_a_floor:
        head = head.replace(read_again_at=system.now() + INDEX_LAG)
    return publish(system.bucket.put, season, head, ranked, afresh=afresh)


def _changed_tallies(
    system: System, season: int, last: Head, now: datetime
) -> Iterator[tuple[str, StoredTally]]:
    """A change is normally read by every sweep until it is `INDEX_LAG` old, in case it arrives late.

    That would be most of a busy season's work, so there it is read only by the first and the last of them.
    """
    spans: list[tuple[datetime, datetime | None]] = [(last.as_of - INDEX_LAG, None)]
    if last.busy and now - INDEX_LAG < last.as_of - USUAL_LAG:
        spans = [(last.as_of - INDEX_LAG, now - INDEX_LAG), (last.as_of - USUAL_LAG, None)]
    for since, until in spans:
        seconds = int(since.timestamp()), int(until.timestamp()) if until else None
        yield from read_tallies(system, season, last.floors, changed=seconds)


def _read_flags(system: System, season: int) -> dict[str, Registered]:
    """Read the flags that can matter to the season. Its first Challenge can be won before it starts."""
    first_win = calendar_of(system).season_start(season) - timedelta(days=2)
    return dict(registered_flags(system, None, standing_since=first_win))
