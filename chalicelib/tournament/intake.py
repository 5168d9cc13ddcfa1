"""Takes the game's events, from the route or the queue, and hands each to its feature exactly once.

An event's receipt and all that the event changes share a transaction, on condition that the receipt is new.
So do as many of a batch's events as fit.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from chalicelib.core.aws.queue import dead_letter
from chalicelib.core.aws.store import Item, Key, Put, Write, parse, save
from chalicelib.core.errors import BadInput, Error, Refusal, TooLarge
from chalicelib.core.events import (
    Erase,
    Event,
    Flagging,
    LeaguePrize,
    MastersPayout,
    Player,
    Void,
    as_json,
    day_it_counts,
    parse_event,
    salvage_event,
)
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of, fix_settings, running_season
from chalicelib.core.sent_json import read_json
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact_each
from chalicelib.core.values import Document, Value
from chalicelib.tournament import feed
from chalicelib.tournament.players.flags import flag_writes, flags_key
from chalicelib.tournament.players.profiles import PERSONAL_FIELDS, profile_key, profile_writes
from chalicelib.tournament.qualifying.challenge import DayEvent
from chalicelib.tournament.qualifying.seal import TooLate, in_time, seal_keys
from chalicelib.tournament.qualifying.snapshots import head_of
from chalicelib.tournament.qualifying.tallies import (
    challenge_writes,
    day_key,
    prize_writes,
    tally_key,
    voided_prize_writes,
)

MAX_BATCH = 100
MAX_AHEAD = timedelta(minutes=5)
MAX_EARLY_VOIDS = 100
NOTED = "EVENT#"
"""Under a player: the ids of their events that count for nothing, and so leave no other trace there."""
TOO_LATE = "its season's standings are final, so it is kept but does not count"

TOO_MANY_EVENTS = Error(TooLarge, "too_many_events", f"A batch holds up to {MAX_BATCH} events.")


class EventResult(Value):
    id: str | None
    """Null if the event had no usable id."""
    status: Literal["accepted", "duplicate", "late", "rejected"]
    reason: str | None = None
    """Why it was rejected or is late, or which of its fields were left out."""


class Receipt(Document):
    event: dict[str, Any] | None = None
    """None while only voids of it have arrived."""
    late: bool = False
    voided_by: tuple[str, ...] = ()
    """Players whose void names this id. Only the void of the event's own player cancels it."""


def from_queue(system: System, sqs_event: Mapping[str, Any]) -> dict[str, Any]:
    """A message is one event, or a batch as the route takes it.

    The queue has nobody to answer, so a message with a rejected event becomes a dead letter at once. One
    that fails by our fault stays in the queue, however long we are down.
    """
    failed = [record for record in sqs_event["Records"] if not _take_message(system, record)]
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in failed]}


def take(system: System, raws: Sequence[object], *, queued_at: datetime | None = None) -> list[EventResult]:
    """Store a batch of the game's events. One that is late is kept, but does not count."""
    if len(raws) > MAX_BATCH:
        raise TOO_MANY_EVENTS()
    fix_settings(system, running_season(system))
    results = _Batch(system, queued_at).take(raws)
    if late := [result.id for result in results if result.status == "late"]:
        log.warning("Results came after their standings were final", events=late)
    _note_feed(system, raws, results)
    return results


def take_one(work: UnitOfWork, raw: object) -> EventResult:
    """Add an operator's event to a unit of work."""
    batch = _Batch(work.system, queued_at=None)
    event, fault = batch.checked(raw)
    if event is None:
        return _rejected(_id_of(raw), fault)
    result, writes = batch.decide(work, event)
    work.add(*writes)
    return result


def receipt_of(system: System, event_id: str) -> Receipt:
    return _receipt_in(system.store.get(_receipt_key(event_id)))


def receipts_of(system: System, event_ids: Iterable[str]) -> list[Receipt]:
    return [_receipt_in(item) for item in system.store.get_many(map(_receipt_key, event_ids)).values()]


def _take_message(system: System, record: Mapping[str, Any]) -> bool:
    try:
        rejected = [
            result.model_dump() for result in _results_of(system, record) if result.status == "rejected"
        ]
        if rejected:
            log.warning("Events were rejected", message_id=record["messageId"], rejected=rejected)
        return not rejected or dead_letter(system, record["body"])
    except Exception:
        log.exception("A message could not be taken", message_id=record["messageId"])
        feed.note_failure(system)
        return False


def _results_of(system: System, record: Mapping[str, Any]) -> list[EventResult]:
    try:
        body = read_json(record["body"])
    except ValueError as error:
        return [EventResult(id=None, status="rejected", reason=f"the message is not JSON: {error}")]
    is_batch = isinstance(body, dict) and isinstance(body.get("events"), list)
    sent = record.get("attributes", {}).get("SentTimestamp")
    queued_at = datetime.fromtimestamp(int(sent) / 1000, UTC) if sent else None
    try:
        return take(system, body["events"] if is_batch else [body], queued_at=queued_at)
    except Refusal as refusal:
        return [EventResult(id=None, status="rejected", reason=refusal.message)]


def _note_feed(system: System, raws: Sequence[Any], results: Sequence[EventResult]) -> None:
    taken = [raw for raw, result in zip(raws, results, strict=True) if result.status != "rejected"]
    if any(raw["type"].startswith(("league_prize", "challenge")) for raw in taken):
        feed.note_result(system)
    if raws and len(taken) <= len(raws) / 2:
        feed.note_rejection(system, next(r.reason for r in results if r.status == "rejected"))


@dataclass
class _Batch:
    system: System
    queued_at: datetime | None
    _floors: dict[int, dict[int, int]] = field(default_factory=dict)

    def take(self, raws: Sequence[object]) -> list[EventResult]:
        checked = [self.checked(raw) for raw in raws]
        events = [event for event, _ in checked if event]
        recorded = iter(transact_each(self.system, events, self._read_ahead, self.decide))
        return [
            _telling(next(recorded), fault) if event else _rejected(_id_of(raw), fault)
            for raw, (event, fault) in zip(raws, checked, strict=True)
        ]

    def checked(self, raw: object) -> tuple[Event | None, str | None]:
        """The event and which of its fields were left out, or why there is none."""
        try:
            event, left_out = salvage_event(raw)
        except BadInput as refusal:
            return None, refusal.message
        if event.at > self.system.now() + MAX_AHEAD:
            return None, "at: is more than five minutes in the future"
        return event, left_out

    def _read_ahead(self, work: UnitOfWork, events: Sequence[Event]) -> None:
        work.get_many(key for event in events for key in (_receipt_key(event.id), *self._needs(work, event)))
        voids = (event for event in events if isinstance(event, Void))
        needed: list[Key] = []
        for target in filter(None, (_receipt_in(work.get(_receipt_key(v.target_id))).event for v in voids)):
            with suppress(BadInput):  # A target that no longer parses fails only its own void.
                needed += self._needs(work, parse_event(target))
        work.get_many(needed)

    def _needs(self, work: UnitOfWork, event: Event) -> list[Key]:
        if isinstance(event, LeaguePrize | DayEvent):
            day = [day_key(event.player_id, day_it_counts(event))] if isinstance(event, DayEvent) else []
            return [tally_key(self._season_of(event), event.player_id), *day, *seal_keys(work, event)]
        if isinstance(event, Flagging):
            return [flags_key(event.player_id)]
        if isinstance(event, Player | Erase):
            return [profile_key(event.player_id)]
        return [_receipt_key(event.target_id)] if isinstance(event, Void) else []

    def decide(self, work: UnitOfWork, event: Event) -> tuple[EventResult, list[Write]]:
        key, content = _receipt_key(event.id), _content(event)
        receipt = _receipt_in(work.get(key))
        if receipt.event == content:
            return EventResult(id=event.id, status="duplicate", reason=TOO_LATE if receipt.late else None), []
        if receipt.event:
            return _rejected(event.id, "id: an event with other content already has it"), []
        try:
            result, writes = (
                EventResult(id=event.id, status="accepted"),
                self._consequences(work, event, receipt),
            )
        except BadInput as refusal:
            return _rejected(event.id, refusal.message), []
        except TooLate:
            result, writes = EventResult(id=event.id, status="late", reason=TOO_LATE), []
        late = result.status == "late"
        if late or event.player_id in receipt.voided_by or isinstance(event, MastersPayout | Void | Erase):
            writes.append(_note(event))
        return result, [save(key, receipt.replace(event=content, late=late), work.get(key)), *writes]

    def _consequences(self, work: UnitOfWork, event: Event, receipt: Receipt) -> list[Write]:
        if isinstance(event, Void):
            return self._void_writes(work, event)
        guard = in_time(work, event, event.at)
        if event.player_id in receipt.voided_by and not isinstance(event, Erase):
            return guard
        return guard + self._effects(work, event, voiding=False)

    def _void_writes(self, work: UnitOfWork, void: Void) -> list[Write]:
        key = _receipt_key(void.target_id)
        receipt = _receipt_in(work.get(key))
        if void.target_id == void.id or void.player_id in receipt.voided_by:
            return []
        mark = save(key, receipt.replace(voided_by=(*receipt.voided_by, void.player_id)), work.get(key))
        if receipt.event is None:
            if len(receipt.voided_by) >= MAX_EARLY_VOIDS:
                raise BadInput(
                    "too_many", f"target_id: {MAX_EARLY_VOIDS} other players' voids already name it"
                )
            return [mark]
        target = parse_event(receipt.event)
        if target.player_id != void.player_id or isinstance(target, Void | Erase):
            return []
        if receipt.late:
            raise TooLate
        guard = in_time(work, target, void.at)
        return [mark, _note(target), *guard, *self._effects(work, target, voiding=True)]

    def _effects(self, work: UnitOfWork, event: Event, *, voiding: bool) -> list[Write]:
        if isinstance(event, LeaguePrize):
            if voiding:
                return voided_prize_writes(work, event)
            return prize_writes(work, event, self._floors_of(self._season_of(event)))
        if isinstance(event, DayEvent):
            queued_at = None if voiding else self.queued_at
            return challenge_writes(work, event, voiding=voiding, queued_at=queued_at)
        if isinstance(event, Flagging):
            return flag_writes(work, event, voiding=voiding)
        if isinstance(event, Player | Erase):
            return profile_writes(work, event, voiding=voiding)
        return []

    def _season_of(self, event: Event) -> int:
        return calendar_of(self.system).week_of(day_it_counts(event))[0]

    def _floors_of(self, season: int) -> dict[int, int]:
        if season not in self._floors:
            self._floors[season] = head_of(self.system, season, cached=True).floors
        return self._floors[season]


def _rejected(event_id: str | None, reason: str | None) -> EventResult:
    return EventResult(id=event_id, status="rejected", reason=reason)


def _telling(result: EventResult, left_out: str | None) -> EventResult:
    if not left_out or result.status == "rejected":
        return result
    log.warning("A field was left out", event_id=result.id, reason=left_out)  # The queue gives no reply.
    return result if result.reason else result.replace(reason=left_out)


def _content(event: Event) -> dict[str, Any]:
    """The event without its name and address, so that a receipt never needs erasing."""
    content = as_json(event)
    personal = [content.pop(field, None) for field in PERSONAL_FIELDS]
    if personal != [None] * len(personal):
        # Sixteen bits: enough to notice other content, and far too few to tell whose it was.
        content["checksum"] = hashlib.sha256(json.dumps([event.id, personal]).encode()).hexdigest()[:4]
    return content


def _note(event: Event) -> Write:
    return Put(Key(f"PLAYER#{event.player_id}", f"{NOTED}{event.id}"), {})


def _receipt_key(event_id: str) -> Key:
    return Key(f"EVENT#{event_id}", "RECEIPT")


def _receipt_in(item: Item | None) -> Receipt:
    return parse(Receipt, item) if item else Receipt()


def _id_of(raw: object) -> str | None:
    given = raw.get("id") if isinstance(raw, dict) else None
    return str(given) if type(given) in (str, int) and str(given).isprintable() else None
