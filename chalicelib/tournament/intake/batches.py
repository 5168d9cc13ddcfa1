"""Checks a batch of events and stores the good ones, as many in one transaction as fit."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from chalicelib.core.brand import origin_of
from chalicelib.core.errors import BadInput, Error, TooLarge
from chalicelib.core.events import FIELDS_OF_TYPE, ChallengeEvent, Event, LeaguePrize, Player, salvage_event
from chalicelib.core.log import log
from chalicelib.core.seasons import fix_settings, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact_each
from chalicelib.tournament import feed
from chalicelib.tournament.intake.recording import EventResult, Recorder, rejected

MAX_BATCH = 100
MAX_AHEAD = timedelta(minutes=5)
IGNORED_FIELDS_NAMED = 10

TOO_MANY_EVENTS = Error(TooLarge, "too_many_events", f"A batch holds up to {MAX_BATCH} events.")


class _Usable(NamedTuple):
    event: Event
    left_out: str
    """Which of its fields we could not use, if any."""


def take(system: System, raws: Sequence[object], *, queued_at: datetime | None = None) -> list[EventResult]:
    """Store a batch of the game's events. One that is late is kept, but does not count."""
    if len(raws) > MAX_BATCH:
        raise TOO_MANY_EVENTS()
    fix_settings(system, running_season(system))
    recorder = Recorder(system, arrived_at=queued_at or system.now())
    checked = [_check(raw, system, system.now()) for raw in raws]
    events = [each.event for each in checked if isinstance(each, _Usable)]
    recorded = transact_each(system, events, recorder.read_ahead, recorder.decide)

    in_order = iter(recorded)
    results = [
        _with_left_out(next(in_order), each.left_out) if isinstance(each, _Usable) else each
        for each in checked
    ]
    if late := [result.id for result in results if result.status == "late"]:
        log.warning("Results came after their standings were final", events=late)
    stored = (event for event, result in zip(events, recorded, strict=True) if result.status != "rejected")
    if any(isinstance(event, LeaguePrize | ChallengeEvent) for event in stored):
        feed.note_result(system, recorder.arrived_at)
    rejections = [result.reason for result in results if result.status == "rejected"]
    if rejections and 2 * len(rejections) >= len(results):
        feed.note_rejection(system, rejections[0])
    return results


def take_one(work: UnitOfWork, raw: object) -> EventResult:
    """Add an operator's event to a unit of work."""
    checked = _check(raw, work.system, work.now)
    if isinstance(checked, EventResult):
        return checked
    result, writes = Recorder(work.system, work.now).decide(work, checked.event)
    work.add(*writes)
    return result


def _check(raw: Any, system: System, now: datetime) -> _Usable | EventResult:
    """Return the event, or its rejection."""
    try:
        event, unusable = salvage_event(raw)
    except BadInput as refusal:
        return rejected(_id_of(raw), refusal.message)
    if event.at > now + MAX_AHEAD:
        return rejected(event.id, "at: is more than five minutes in the future")
    notes = [unusable]
    if isinstance(event, Player):
        notes += _ignored_fields(raw)
        if event.avatar_url and origin_of(event.avatar_url) not in system.settings.avatar_origins:
            notes.append("avatar_url: is not on one of the stage's avatar_origins, so it is not shown")
    return _Usable(event, "; ".join(filter(None, notes)))


def _ignored_fields(raw: dict[str, Any]) -> list[str]:
    """Name any misspelt field. Nulls are skipped, because generated clients send every field."""
    names = [name for name in raw if name not in FIELDS_OF_TYPE["player"] and raw[name] is not None]
    return [
        f"{json.dumps(name[:40])}: is not a field of a player event, so it was left out"
        for name in names[:IGNORED_FIELDS_NAMED]
    ]


def _with_left_out(result: EventResult, left_out: str) -> EventResult:
    if not left_out or result.status == "rejected":
        return result
    log.warning("A field was left out", event_id=result.id, reason=left_out)  # The queue gives no reply.
    return result if result.reason else result.replace(reason=left_out)


def _id_of(raw: object) -> str | None:
    given = raw.get("id") if isinstance(raw, dict) else None
    return str(given) if type(given) in (str, int) and str(given).isprintable() else None
