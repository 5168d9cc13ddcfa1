"""Decides what one event changes. Its receipt and its changes share a transaction, so it counts once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from chalicelib.core.aws.store import Key, Put, Write, save
from chalicelib.core.errors import BadInput
from chalicelib.core.events import (
    Erase,
    Event,
    Flagging,
    LeaguePrize,
    MastersPayout,
    Player,
    Void,
    day_it_counts,
    parse_event,
)
from chalicelib.core.seasons import calendar_of, first_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Value
from chalicelib.tournament.intake.receipts import (
    Receipt,
    content_of,
    late_list,
    note_under_player,
    receipt_in,
    receipt_key,
)
from chalicelib.tournament.players.flags import flag_writes, flags_key
from chalicelib.tournament.players.profiles import profile_key, profile_writes
from chalicelib.tournament.qualifying.challenge import DayEvent
from chalicelib.tournament.qualifying.published import head_of
from chalicelib.tournament.qualifying.seal import TooLate, require_unsealed, seal_keys
from chalicelib.tournament.qualifying.tallies import (
    challenge_writes,
    day_key,
    prize_writes,
    tally_key,
    voided_prize_writes,
)

MAX_EARLY_VOIDS = 100
TOO_LATE = "its season's standings are final, so it is kept but does not count"


class EventResult(Value):
    id: str | None
    """Null if the event had no usable id."""
    status: Literal["accepted", "duplicate", "late", "rejected"]
    reason: str | None = None
    """Why it was rejected or is late, or which of its fields were left out."""


def rejected(event_id: str | None, reason: str) -> EventResult:
    return EventResult(id=event_id, status="rejected", reason=reason)


@dataclass
class Recorder:
    system: System
    arrived_at: datetime
    """When the events reached the route or the queue."""
    correcting: bool = False
    """An operator has corrected the standings, so these results count although their season is sealed."""
    _floors: dict[int, dict[int, int]] = field(default_factory=dict)

    def read_ahead(self, work: UnitOfWork, events: Sequence[Event]) -> None:
        """Read all that deciding these events will need, in two requests."""
        work.get_many(key for event in events for key in (receipt_key(event.id), *self._needs(work, event)))
        needed: list[Key] = []
        for void in (event for event in events if isinstance(event, Void)):
            if target := receipt_in(work.get(receipt_key(void.target_id))).event:
                with suppress(BadInput):  # If a target cannot be parsed, only its own void should fail.
                    needed += self._needs(work, parse_event(target))
        work.get_many(needed)

    def decide(self, work: UnitOfWork, event: Event) -> tuple[EventResult, list[Write]]:
        key, content = receipt_key(event.id), content_of(event)
        receipt = receipt_in(work.get(key))
        if receipt.event not in (None, content):
            return rejected(event.id, "id: an event with other content already has it"), []
        if receipt.event and not receipt.late:
            return EventResult(id=event.id, status="duplicate"), []
        # A repeat of a late event is decided again. So it gets on the late list if it is not there yet.
        late = False
        try:
            writes = self.consequences(work, event, receipt)
        except BadInput as refusal:
            return rejected(event.id, refusal.message), []
        except TooLate as too_late:
            late, writes = True, self._list_as_late(event, too_late.season)
        if late or event.player_id in receipt.voided_by or isinstance(event, MastersPayout | Void | Erase):
            writes.append(note_under_player(event))
        writes.append(save(key, receipt.replace(event=content, late=late), work.get(key)))
        result = EventResult(id=event.id, status="late" if late else "accepted")
        if receipt.event:
            result = result.replace(status="duplicate")
        return result.replace(reason=TOO_LATE if late else None), writes

    def consequences(self, work: UnitOfWork, event: Event, receipt: Receipt) -> list[Write]:
        """Return the writes that make this event count, or raise `TooLate`."""
        if isinstance(event, Void):
            return self._void_writes(work, event)
        guard = self._in_time(work, event)
        if event.player_id in receipt.voided_by and not isinstance(event, Erase):
            return guard
        return guard + self._effects(work, event, voiding=False)

    def _void_writes(self, work: UnitOfWork, void: Void) -> list[Write]:
        key = receipt_key(void.target_id)
        receipt = receipt_in(work.get(key))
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
        if receipt.late and not self.correcting:
            raise TooLate(self._season_of(target))
        if receipt.late:
            return [mark]  # The target has not been counted, so there is nothing to take back.
        guard = self._in_time(work, target)
        return [mark, note_under_player(target), *guard, *self._effects(work, target, voiding=True)]

    def _effects(self, work: UnitOfWork, event: Event, *, voiding: bool) -> list[Write]:
        if isinstance(event, LeaguePrize):
            if voiding:
                return voided_prize_writes(work, event)
            return prize_writes(work, event, self._floors_of(self._season_of(event)))
        if isinstance(event, DayEvent):
            return challenge_writes(work, event, voiding=voiding, arrived_at=self.arrived_at)
        if isinstance(event, Flagging):
            return flag_writes(work, event, voiding=voiding)
        if isinstance(event, Player | Erase):
            return profile_writes(work, event, voiding=voiding)
        return []

    def _in_time(self, work: UnitOfWork, event: Event) -> list[Write]:
        if self.correcting or not isinstance(event, LeaguePrize | DayEvent):
            return []
        return require_unsealed(work, self._season_of(event), event.player_id)

    def _list_as_late(self, event: Event, season: int) -> list[Write]:
        if season < first_season(self.system):
            return []  # That season has no standings that anyone could correct.
        return [Put(Key(late_list(season), event.id), {"arrived_at": self.arrived_at.isoformat()})]

    def _needs(self, work: UnitOfWork, event: Event) -> list[Key]:
        if isinstance(event, LeaguePrize | DayEvent):
            season = self._season_of(event)
            day = [day_key(event.player_id, day_it_counts(event))] if isinstance(event, DayEvent) else []
            return [tally_key(season, event.player_id), *day, *seal_keys(work, season, event.player_id)]
        if isinstance(event, Flagging):
            return [flags_key(event.player_id)]
        if isinstance(event, Player | Erase):
            return [profile_key(event.player_id)]
        return [receipt_key(event.target_id)] if isinstance(event, Void) else []

    def _season_of(self, event: Event) -> int:
        return calendar_of(self.system).week_of(day_it_counts(event))[0]

    def _floors_of(self, season: int) -> dict[int, int]:
        if season not in self._floors:
            self._floors[season] = head_of(self.system, season, cached=True).floors
        return self._floors[season]
