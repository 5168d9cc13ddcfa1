"""Keeps the standings fresh, makes them final, and tells the finals their order."""

from datetime import datetime
from typing import Literal

from chalicelib.core.agenda import Step
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import calendar_of, invitations_at
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact, update_document
from chalicelib.tournament.feed import has_results_waiting
from chalicelib.tournament.outages.questions import effect_on_standings, were_up_at
from chalicelib.tournament.outages.store import note_effect, uptime_of
from chalicelib.tournament.qualifying.draws import issue_draws
from chalicelib.tournament.qualifying.published import Head, first_head, head_key, head_of, newest
from chalicelib.tournament.qualifying.refresh import published_from_all, refreshed
from chalicelib.tournament.qualifying.seal import seal_writes
from chalicelib.tournament.qualifying.snapshot import Snapshot
from chalicelib.tournament.qualifying.waiting import wait_of


def advance(system: System, season: int) -> bool:
    """Do what is due, and return whether the standings have just become final."""
    if head_of(system, season).final:
        return False
    if system.now() >= invitations_at(system, season):
        transact(system, _seal_if_due, season)

    def ranked(stored: Head | None) -> Head:
        head = stored or first_head(system, season)
        if head.final:
            return head
        if head.is_sealed:
            return published_from_all(UnitOfWork(system), season, head.replace(final=True))
        return refreshed(system, season, head)

    head = update_document(system, head_key(season), Head, ranked)
    issue_draws(system)
    return head.final


def hold_or_release(work: UnitOfWork, season: int, decision: Literal["held", "released"]) -> None:
    head = work.load(head_key(season), Head) or first_head(work.system, season)
    if head.is_sealed and decision == "held":
        raise NotNow("final", f"Season {season}'s standings are already final. Use `correct-standings`.")
    if not head.is_sealed:
        work.save(head_key(season), head.replace(operator=decision))


def final_at(system: System, season: int) -> datetime:
    """Return the earliest time at which standings that are not final yet can be."""
    planned_at, now = invitations_at(system, season), system.now()
    if now < planned_at:
        return planned_at
    return wait_of(system, season, head_of(system, season, cached=True)).until or now


def agenda(system: System, season: int) -> list[Step]:
    head, calendar = head_of(system, season, cached=True), calendar_of(system)
    ends = {week: calendar.week_end(season, week) for week in WEEKS}
    return [
        *(Step(f"close week {week}", end, head.as_of >= end) for week, end in ends.items()),
        Step("make the standings final", head.as_of if head.final else final_at(system, season), head.final),
    ]


def final_order(system: System, season: int, start: int, count: int) -> list[str] | None:
    """Return `count` players from index `start`, where 0 is first place, or None if that is not final."""
    snapshot = _final_snapshot(system, season)
    return None if snapshot is None else [row.player_id for row in snapshot[start : start + count]]


def final_place(system: System, season: int, player_id: str) -> int | None:
    snapshot = _final_snapshot(system, season)
    index = None if snapshot is None else snapshot.index_of(player_id)
    return None if index is None else index + 1


def final_count(system: System, season: int) -> int:
    return len(_final_snapshot(system, season) or ())


def _final_snapshot(system: System, season: int) -> Snapshot | None:
    head = head_of(system, season)
    return newest(system, season, head) if head.final else None


def _seal_if_due(work: UnitOfWork, season: int) -> None:
    """A hold is stored in the head too. So either the hold commits first, or it is refused."""
    head = work.load(head_key(season), Head) or first_head(work.system, season)
    if not head.is_sealed and _may_seal(work, season, head):
        work.add(*seal_writes(season))
        work.save(head_key(season), head.replace(sealed=True))


def _may_seal(work: UnitOfWork, season: int, head: Head) -> bool:
    if head.operator == "released":
        return True
    system, wait = work.system, wait_of(work.system, season, head)
    if wait.until is None:
        return False
    uptime = uptime_of(system)
    if work.now >= wait.until:
        return were_up_at(uptime, wait.until, work.now) and not has_results_waiting(system, wait.until)
    if not wait.after_outage:
        system.wake_at(wait.until)
    elif effect := effect_on_standings(uptime, season, wait.until, work.now):
        work.add(note_effect(effect))
        system.wake_at(wait.until)
    return False
