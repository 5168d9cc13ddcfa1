"""Corrects final standings with all that has arrived since they became final.

Late results can be too many for one transaction. So a correction counts them in memory, and commits only the
new standings and the list of what it counted. `store_counted` then brings the stored tallies into line.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.aws.store import Delete, Key, Write, save
from chalicelib.core.errors import BadInput, NotNow
from chalicelib.core.events import Event, parse_event
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact_each, update_document
from chalicelib.tournament.intake.receipts import late_list, receipt_in, receipt_key
from chalicelib.tournament.intake.recording import Recorder
from chalicelib.tournament.qualifying import published
from chalicelib.tournament.qualifying.published import Head, Ranked, head_key, head_of
from chalicelib.tournament.qualifying.refresh import rank_again


class LateResult(NamedTuple):
    """A result, or a void of one, that was answered `late`."""

    season: int
    event_id: str
    arrived_at: datetime


def late_results(system: System, season: int, limit: int | None = None) -> list[LateResult]:
    items = system.store.query(late_list(season), limit=limit)
    return [LateResult(season, item["sk"], datetime.fromisoformat(item["arrived_at"])) for item in items]


def rank_with(
    system: System, season: int, head: Head, late: Sequence[LateResult], *, quickly: bool = False
) -> Ranked:
    """Rank the season as if these results had come in time. Nothing is stored."""
    uncommitted = UnitOfWork(system)
    _read_ahead(uncommitted, late)
    for result in late:
        uncommitted.add(*_count(uncommitted, result)[1])
    return rank_again(uncommitted, season, head, quickly=quickly)


def correct_standings(work: UnitOfWork, season: int) -> Ranked:
    """Add the corrected standings to `work`, if anything has changed, and return them."""
    system, head = work.system, work.load(head_key(season), Head)
    if head is None or not head.final:
        raise NotNow("not_final", f"Season {season}'s standings are not final, so every result still counts.")
    if head.counted_late:
        raise NotNow("correcting", "The last correction is still being stored. Try again in a minute.")
    late = late_results(system, season)
    ranked = rank_with(system, season, head, late)
    corrected = published.publish(work.put_object, season, head, ranked, afresh=False)
    if late:
        counted = published.store_event_ids(work.put_object, season, [result.event_id for result in late])
        corrected = corrected.replace(counted_late=counted)
    if late or (corrected.snapshot, corrected.game_weeks) != (head.snapshot, head.game_weeks):
        work.save(head_key(season), corrected.replace(as_of=work.now))
    return ranked


def store_counted(system: System, season: int) -> None:
    """Store the late results that the last correction counted. If this is interrupted, `advance` goes on."""
    name = head_of(system, season, cached=True).counted_late
    if name is None:
        return
    counted = set(published.stored_event_ids(system, season, name))
    late = [result for result in late_results(system, season) if result.event_id in counted]
    transact_each(system, late, _read_ahead, _count)

    def finished(head: Head | None) -> Head:
        assert head
        return head.replace(counted_late=None) if head.counted_late == name else head

    update_document(system, head_key(season), Head, finished)


def _read_ahead(work: UnitOfWork, late: Sequence[LateResult]) -> None:
    receipts = work.get_many(receipt_key(result.event_id) for result in late)
    events: list[Event] = [parse_event(receipt_in(item).event) for item in receipts.values()]
    Recorder(work.system, work.now, correcting=True).read_ahead(work, events)


def _count(work: UnitOfWork, result: LateResult) -> tuple[None, list[Write]]:
    key = receipt_key(result.event_id)
    receipt = receipt_in(work.get(key))
    writes: list[Write] = [Delete(Key(late_list(result.season), result.event_id))]
    if receipt.late:
        recorder = Recorder(work.system, result.arrived_at, correcting=True)
        with suppress(BadInput):  # It passes a limit, so it would have been rejected if it had come in time.
            writes += recorder.consequences(work, parse_event(receipt.event), receipt)
            writes.append(save(key, receipt.replace(late=False), work.get(key)))
    return None, writes
