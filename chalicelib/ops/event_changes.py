"""Changes that are made by sending an event, as the game could."""

import hashlib
from itertools import count
from typing import Any, ClassVar

from chalicelib.core.calendar import format_time
from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.core.events import OPERATOR_PREFIX, Id, day_it_counts, parse_event
from chalicelib.core.seasons import calendar_of, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.base import Change, Moment
from chalicelib.ops.flag_effects import consequences
from chalicelib.tournament import intake
from chalicelib.tournament.finals.service import can_be_corrected
from chalicelib.tournament.players.flags import FlagChange, flags_of


class ByEvent(Change):
    def season_affected(self, system: System) -> int:
        return running_season(system) - 1


class Flag(ByEvent):
    """Raise a fair-play flag."""

    example: ClassVar = {"player_id": "p007"}
    flagged: ClassVar[bool] = True

    player_id: Id
    at: Moment | None = None
    """When it takes effect. The default is now. Without an offset it is Bucharest time."""

    def describe(self, system: System) -> str:
        state = "flagged" if self.flagged else "no longer flagged"
        since = format_time(self.at) if self.at else "now"
        change = FlagChange(self.at or system.now(), self._event_id(system), self.flagged)
        before = flags_of(system, [self.player_id])[self.player_id]
        after = before.replace(changes=tuple(sorted((*before.changes, change))))
        summary = f"Player {self.player_id} is {state} from {since}, by event {change.event_id}."
        is_overruled = after.at(max(change.at, system.now())) != self.flagged
        later = ["But a later event overrules it."] if is_overruled else []
        return " ".join([summary, *later, *consequences(system, self.player_id, after)])

    def decide(self, work: UnitOfWork) -> None:
        system, at = work.system, self.at or work.now
        if flags_of(system, [self.player_id])[self.player_id].at(at) != self.flagged:
            _send(
                work,
                id=self._event_id(system),
                type="flag" if self.flagged else "unflag",
                at=at,
                player_id=self.player_id,
                reason=self.reason,
            )

    def _event_id(self, system: System) -> str:
        """Return the next unused id for an operator's event about this player. A void needs that id."""
        ids = (f"{OPERATOR_PREFIX}{_digest(self.player_id)}-{number:04}" for number in count(1))
        return next(each for each in ids if intake.receipt_of(system, each).event is None)


class Unflag(Flag):
    """Lift a fair-play flag. To clear an account fully, void the flag instead."""

    flagged: ClassVar[bool] = False


class Void(ByEvent):
    """Cancel one of the game's events, or a flag."""

    example: ClassVar = {"event_id": "e1234"}

    event_id: Id

    def describe(self, system: System) -> str:
        event = self._target(system)
        player_id, at = event["player_id"], format_time(parse_event(event).at)
        amount = f" of {event['coins']:,} coins" if "coins" in event else ""
        what = f"player {player_id}'s {event['type']}{amount} on {at}"
        lines = [f"Event {self.event_id}, {what}, counts as never sent."]
        if event["type"] in ("flag", "unflag"):
            after = flags_of(system, [player_id])[player_id].without(self.event_id)
            if after.at(system.now()):
                lines.append("The player is left flagged.")
            lines += consequences(system, player_id, after)
        elif can_be_corrected(system, _season_of(system, event)):
            lines.append("Standings that are already final change only when you run `correct-standings`.")
        return " ".join(lines)

    def decide(self, work: UnitOfWork) -> None:
        system = work.system
        event, void_id = self._target(system), _void_id(self.event_id)
        player_id, earlier_void = event["player_id"], intake.receipt_of(system, void_id)
        if player_id in intake.receipt_of(system, self.event_id).voided_by:
            return
        is_late = earlier_void.late or _send(
            work, id=void_id, type="void", at=work.now, player_id=player_id, target_id=self.event_id
        )
        if is_late and not can_be_corrected(system, _season_of(system, event)):
            raise NotNow("late", "That result's standings are final, and can no longer be corrected.")

    def _target(self, system: System) -> dict[str, Any]:
        receipt = intake.receipt_of(system, self.event_id)
        event = receipt.event
        if event is None:
            raise NotFound("no_such_event", "No event with that id has arrived.")
        if event["type"] in ("void", "erase"):
            raise NotNow("not_voidable", "Neither a void nor an erasure can be voided.")
        return event


def _season_of(system: System, event: dict[str, Any]) -> int:
    return calendar_of(system).week_of(day_it_counts(parse_event(event)))[0]


def _void_id(event_id: str) -> str:
    return f"{OPERATOR_PREFIX}void-{_digest(event_id)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _send(work: UnitOfWork, **event: object) -> bool:
    """Add an event to `work`, and return whether it is late."""
    result = intake.take_one(work, event)
    if result.status == "rejected":
        raise BadInput("bad_event", result.reason or result.status)
    return result.status == "late"
