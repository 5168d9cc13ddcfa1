"""Changes to how the service runs: wake-ups, the probe, mail and open tables."""

from datetime import timedelta
from typing import ClassVar

from chalicelib.core.calendar import said
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Id
from chalicelib.core.system import System
from chalicelib.ops.base import AtTable, Change, Moment
from chalicelib.tables import service as tables
from chalicelib.tournament.advance import advance, agenda, open_seasons
from chalicelib.tournament.outbox import mail
from chalicelib.tournament.probe import declare_up

LONGEST_DECLARATION = timedelta(weeks=1)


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
