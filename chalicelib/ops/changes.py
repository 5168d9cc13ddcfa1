"""What an operator can change. Each names where things should end up, so a repeat changes nothing."""

import hashlib
from abc import abstractmethod
from datetime import UTC, date, datetime, timedelta
from itertools import count
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from chalicelib.core.calendar import BUCHAREST, said
from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.core.events import YEARS, Id
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tables import service as tables
from chalicelib.tournament import intake
from chalicelib.tournament.advance import advance, agenda, open_seasons
from chalicelib.tournament.outbox import mail
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.prizes import service as prizes
from chalicelib.tournament.probe import declare_up
from chalicelib.tournament.roster import service as roster
from chalicelib.tournament.workflow import operator as weekend

LONGEST_DECLARATION = timedelta(weeks=1)


def _in_utc(instant: datetime) -> datetime:
    if instant.year not in YEARS:
        raise ValueError("should be a time such as 2026-04-02T10:00")
    return (instant if instant.tzinfo else instant.replace(tzinfo=BUCHAREST)).astimezone(UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Season = Annotated[int, Field(ge=1, lt=10**6)]


class Action(Value):
    model_config = ConfigDict(extra="forbid")

    example: ClassVar[dict[str, Any]] = {}


class Change(Action):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    """Why, and on whose word. It is kept in the audit trail, so leave out names and addresses."""
    confirm: bool = False
    """Without it, the action is only previewed."""

    @abstractmethod
    def effect(self, system: System) -> str: ...

    @abstractmethod
    def run(self, system: System) -> None: ...


class RunDue(Change):
    """Do all that is due now, as a schedule would."""

    def effect(self, system: System) -> str:
        steps = ((season, step) for season in open_seasons(system) for step in agenda(system, season))
        due = [
            f"{step.what} (season {n})" for n, step in steps if not step.done and step.due_at <= system.now()
        ]
        return f"What is due is done: {'; '.join([*due, 'refresh the standings', 'send owed mail'])}."

    def run(self, system: System) -> None:
        system.store.write()  # Only the audit entry: the wake-up has no one deciding write.
        advance(system)


class DeclareUp(Change):
    """Say that players can reach us, although the probe fails."""

    example: ClassVar = {"until": "2026-04-02T10:00"}

    until: Moment
    """At most a week ahead. A moment that has passed takes an earlier declaration back."""

    def effect(self, system: System) -> str:
        return f"Until {said(self.until)} a failing probe is no outage: deadlines run, and the server plays."

    def run(self, system: System) -> None:
        if self.until > system.now() + LONGEST_DECLARATION:
            raise BadInput("too_long", "until: may be at most a week ahead")
        declare_up(system, self.until)


class Flag(Change):
    """Raise a fair-play flag."""

    example: ClassVar = {"player_id": "p007"}
    flagged: ClassVar[bool] = True

    player_id: Id
    at: Moment | None = None
    """From when; now if left out. Without an offset it is Bucharest time."""

    def effect(self, system: System) -> str:
        state = "flagged" if self.flagged else "no longer flagged"
        since = said(self.at) if self.at else "now"
        return f"Player {self.player_id} is {state} from {since}, by event {self._event_id(system)}."

    def run(self, system: System) -> None:
        at, kind = self.at or system.now(), "flag" if self.flagged else "unflag"
        if flags_of(system, [self.player_id])[self.player_id].at(at) != self.flagged:
            _send(
                system,
                id=self._event_id(system),
                type=kind,
                at=at,
                player_id=self.player_id,
                reason=self.reason,
            )

    def _event_id(self, system: System) -> str:
        """The first unused of the player's own series, which an operator can name to void it."""
        ids = (f"ops-{_digest(self.player_id)}-{number:04}" for number in count(1))
        return next(each for each in ids if intake.receipt_of(system, each).event is None)


class Unflag(Flag):
    """Lift a fair-play flag. To clear an account fully, void the flag instead."""

    flagged: ClassVar[bool] = False


class Void(Change):
    """Cancel one of the game's events, or a flag."""

    example: ClassVar = {"event_id": "e1234"}

    event_id: Id

    def effect(self, system: System) -> str:
        event = self._target(system)
        return f"The {event['type']} of player {event['player_id']} at {event['at']} counts as never sent."

    def run(self, system: System) -> None:
        player_id = self._target(system)["player_id"]
        if player_id not in intake.receipt_of(system, self.event_id).voided_by:
            now, void_id = system.now(), f"ops-void-{_digest(self.event_id)}"
            _send(system, id=void_id, type="void", at=now, player_id=player_id, target_id=self.event_id)

    def _target(self, system: System) -> dict[str, Any]:
        event = intake.receipt_of(system, self.event_id).event
        if event is None:
            raise NotFound("no_such_event", "No event with that id has arrived.")
        if event["type"] in ("void", "erase"):
            raise NotNow("not_voidable", "Neither a void nor an erasure can be voided.")
        return event


class InSeason(Change):
    example: ClassVar[dict[str, Any]] = {"season": 3}

    season: Season
    """The season being decided."""


class ForPlayer(InSeason):
    example: ClassVar = {"season": 3, "player_id": "p007"}

    player_id: Id


class AtTable(Change):
    example: ClassVar[dict[str, Any]] = {"table_id": "s3-r1-t1"}

    table_id: Id
    """As status lists it."""


class ExtendDeadline(InSeason):
    """Close the vote later, or end one reserve's offer later."""

    example: ClassVar = {"season": 3, "to": "2026-04-02T10:00"}

    to: Moment
    """The new deadline. Without an offset it is Bucharest time."""
    player_id: Id | None = None
    """The reserve; leave it out for the vote."""

    def effect(self, system: System) -> str:
        what = f"The offer to player {self.player_id}" if self.player_id else "The vote"
        return f"{what} in season {self.season} ends on {said(self.to)}."

    def run(self, system: System) -> None:
        roster.extend_deadline(system, self.season, self.to, self.player_id)


class Withdraw(ForPlayer):
    """Take a player off the roster, before the lock."""

    def effect(self, system: System) -> str:
        return (
            f"Player {self.player_id} is out of season {self.season} for good; a reserve is offered the seat."
        )

    def run(self, system: System) -> None:
        roster.withdraw(system, self.season, self.player_id)


class ResendMail(Change):
    """Write a mail afresh and send it to today's address, if it is still true."""

    example: ClassVar = {"mail_id": "invitation-3-0123456789abcdef01234567"}

    mail_id: Id
    """As status lists it."""

    def effect(self, system: System) -> str:
        return f"Mail {self.mail_id} goes out at the next wake-up, if it is still true."

    def run(self, system: System) -> None:
        mail.resend(system, self.mail_id)


class PauseTable(AtTable):
    """Stop a table's clocks."""

    def effect(self, system: System) -> str:
        return f"Table {self.table_id} takes no moves, and its clocks stand still, until it is resumed."

    def run(self, system: System) -> None:
        tables.pause_table(system, self.table_id)


class ResumeTable(AtTable):
    """Let a paused table play on."""

    def effect(self, system: System) -> str:
        return f"Table {self.table_id} waits for its players, then plays on."

    def run(self, system: System) -> None:
        tables.resume_table(system, self.table_id)


class RestartTable(InSeason, AtTable):
    """Start one table of the running round again."""

    example: ClassVar = {"season": 3, "table_id": "s3-r1-t1"}

    def effect(self, system: System) -> str:
        return f"Table {self.table_id} is given up, and its players start again with new cards."

    def run(self, system: System) -> None:
        weekend.restart_table(system, self.season, self.table_id)


class ReplayRound(InSeason):
    """Play a round again, before the next one starts."""

    example: ClassVar = {"season": 3, "round": 1}

    round: int = Field(ge=1, le=5)
    replay: int = Field(1, ge=1)
    """2 to replay the same round a second time, and so on."""

    def effect(self, system: System) -> str:
        return (
            f"Round {self.round} of season {self.season} is played again, with the same tables and new cards."
        )

    def run(self, system: System) -> None:
        weekend.replay_round(system, self.season, self.round, self.replay)


class Postpone(InSeason):
    """Move a pending lock and the unplayed rounds by whole weeks."""

    example: ClassVar = {"season": 3, "saturday": "2026-04-11"}

    saturday: date
    """The new weekend's."""

    def effect(self, system: System) -> str:
        return f"What is left of season {self.season}'s Masters moves to the weekend of {self.saturday}."

    def run(self, system: System) -> None:
        weekend.postpone(system, self.season, self.saturday)


class Cancel(InSeason):
    """Call the weekend off, before round 1 has been played."""

    def effect(self, system: System) -> str:
        return f"Season {self.season}'s weekend is cancelled for good, with no results and no prizes."

    def run(self, system: System) -> None:
        weekend.cancel(system, self.season)


class Abandon(InSeason):
    """End the weekend after round 1 or later, and pay by the order so far."""

    def effect(self, system: System) -> str:
        return f"Season {self.season}'s weekend ends for good, and is paid by the rounds played to their end."

    def run(self, system: System) -> None:
        weekend.abandon(system, self.season)


class ReleasePrize(ForPlayer):
    """Pay a held prize."""

    def effect(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} goes to the game, to be paid."

    def run(self, system: System) -> None:
        prizes.release_prize(system, self.season, self.player_id)


class VoidPrize(ForPlayer):
    """Refuse a held prize for good."""

    def effect(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} is never paid. Nobody moves up."

    def run(self, system: System) -> None:
        prizes.void_prize(system, self.season, self.player_id)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _send(system: System, **event: object) -> None:
    (result,) = intake.take(system, [event], from_game=False)
    if result.status == "rejected":
        raise BadInput("bad_event", result.reason or result.status)
    if result.status == "late":
        raise NotNow("late", f"The event changed nothing: {result.reason}.")
