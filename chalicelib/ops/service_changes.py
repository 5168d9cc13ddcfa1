"""Changes to how the service runs: due work, the probe, the announcement, mail and open tables."""

from datetime import timedelta
from typing import Annotated, ClassVar, Self

from pydantic import StringConstraints, model_validator

from chalicelib.core.calendar import format_time
from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.core.events import Id
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.base import AtTable, Change, Moment
from chalicelib.tables import service as tables
from chalicelib.tournament.advance import advance, agenda, open_seasons
from chalicelib.tournament.announcement import announce, showing
from chalicelib.tournament.emails.service import compose
from chalicelib.tournament.finals.service import change_finals
from chalicelib.tournament.outages.store import declare_up
from chalicelib.tournament.outbox import mail
from chalicelib.tournament.player_data.service import PlayerData

LONGEST_DECLARATION = timedelta(weeks=1)
LONGEST_ANNOUNCEMENT = timedelta(weeks=4)

Announced = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class RunDue(Change):
    """Do all that is due now, as a schedule would."""

    always_acts: ClassVar[bool] = True

    def describe(self, system: System) -> str:
        steps = ((season, step) for season in open_seasons(system) for step in agenda(system, season))
        due = [
            f"{step.what} (season {n})" for n, step in steps if not step.done and step.due_at <= system.now()
        ]
        jobs = "; ".join([*due, "refresh the standings", "send owed mail"])
        return f"The work that is due is done now: {jobs}."

    def decide(self, work: UnitOfWork) -> None:
        """A sweep makes many transactions of its own, so `follow_up` runs it after the audit entry."""

    def foresee(self, work: UnitOfWork) -> None:
        for season in open_seasons(work.system):
            change_finals(work, season)

    def follow_up(self, system: System) -> None:
        advance(system)


class DeclareUp(Change):
    """Say that players can reach us, although the probe fails."""

    example: ClassVar = {"until": "2026-04-02T10:00"}

    until: Moment
    """At most a week ahead. A moment that has passed takes an earlier declaration back."""

    def describe(self, system: System) -> str:
        if self.until <= system.now():
            return "No declaration stands: a failing probe is an outage."
        until = format_time(self.until)
        return f"Until {until} a failing probe is no outage: deadlines run, and the server plays."

    def decide(self, work: UnitOfWork) -> None:
        if self.until > work.now + LONGEST_DECLARATION:
            raise BadInput("too_long", "until: may be at most a week ahead")
        declare_up(work, self.until)


class Announce(Change):
    """Show a short text on Home and at the tables, in place of any earlier one."""

    example: ClassVar = {"text": "Round 2 starts at 19:45.", "until": "2026-04-04T19:45"}

    text: Announced
    """The text in English. It is also shown to anyone whose language has no text."""
    until: Moment
    """At most four weeks ahead. A moment that has passed takes the announcement down."""
    ro: Announced | None = None
    """In Romanian."""
    ru: Announced | None = None
    """In Russian."""
    bn: Announced | None = None
    """In Bengali."""

    def describe(self, system: System) -> str:
        if self.until <= system.now():
            return "The announcement is taken down."
        texts = " / ".join(f"“{text}”" for text in self._texts.values())
        return f"Until {format_time(self.until)} everyone sees: {texts}"

    def decide(self, work: UnitOfWork) -> None:
        if self.until > work.now + LONGEST_ANNOUNCEMENT:
            raise BadInput("too_long", "until: may be at most four weeks ahead")
        if self.until > work.now or showing(work.system):
            announce(work, self._texts, self.until)

    @property
    def _texts(self) -> dict[str, str]:
        texts = {"en": self.text, "ro": self.ro, "ru": self.ru, "bn": self.bn}
        return {language: text for language, text in texts.items() if text}


class ResendMail(Change):
    """Send a mail again, to the player's present address, if it still applies."""

    example: ClassVar = {"player_id": "p007"}

    player_id: Id | None = None
    """Send this player's latest mail that still applies."""
    mail_id: Id | None = None
    """Or send this one mail. `player` and `status` list the ids."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.player_id is None) == (self.mail_id is None):
            raise ValueError("Give either player_id or mail_id.")
        return self

    def describe(self, system: System) -> str:
        chosen, true = self._choose(system)
        what = f"The {chosen.kind} mail of season {chosen.season} to player {chosen.player_id}"
        if not true:
            return f"{what} is no longer true, so it is dropped and not sent."
        if failed := PlayerData(system, chosen.player_id).failure_at_current_address:
            return (
                f"{what} goes out within a minute, but to an address that has already failed "
                f"({failed.problem}). Unless you have fixed the cause, have the game send a new address."
            )
        return f"{what} goes out within a minute."

    def decide(self, work: UnitOfWork) -> None:
        chosen, true = self._choose(work.system)
        mail.resend(work, chosen.id, obsolete=not true)

    def _choose(self, system: System) -> tuple[mail.Mail, bool]:
        """Return the mail to send, and whether it is still true."""
        named = [mail.load_mail(system, self.mail_id)] if self.mail_id else []
        mails = named or PlayerData(system, self.player_id or "").mails
        for each in mails:
            if message := compose(system, each.replace(tried_at=system.now())):
                if not message.to:
                    raise NotNow("no_address", "The player has no address. Have the game send one first.")
                return each, True
        if named:
            return named[0], False
        if mails:
            raise NotNow(
                "obsolete", "None of the player's mail is still true. `player` shows where they stand."
            )
        raise NotFound("no_such_mail", "No mail has been owed to that player.")


class PauseTable(AtTable):
    """Stop a table's clocks."""

    def describe(self, system: System) -> str:
        return f"Table {self.table_id} takes no moves, and its clocks stand still, until it is resumed."

    def decide(self, work: UnitOfWork) -> None:
        tables.pause_table(work, self.table_id)


class ResumeTable(AtTable):
    """Let a paused table play on."""

    def describe(self, system: System) -> str:
        return f"Table {self.table_id} waits for its players, then plays on."

    def decide(self, work: UnitOfWork) -> None:
        tables.resume_table(work, self.table_id)
