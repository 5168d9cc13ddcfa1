"""The `rehearse` action, and the text that reports how a rehearsal went."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from chalicelib.core.calendar import format_time
from chalicelib.core.events import Id
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.base import Change
from chalicelib.ops.names import mention
from chalicelib.tournament.finals.rehearsals import REHEARSALS, Rehearsals, load_rehearsals
from chalicelib.tournament.finals.roster.model import SEATS
from chalicelib.tournament.rehearsal.service import rehearse
from chalicelib.tournament.rehearsal.steps import STEPS, lock_roster


def _listed(given: object) -> object:
    return [each.strip() for each in given.split(",") if each.strip()] if isinstance(given, str) else given


class Rehearse(Change):
    """Play a short weekend now, for no prize and on no public screen. `status` gives its verdict."""

    players: Annotated[tuple[Id, ...], BeforeValidator(_listed), Field(max_length=SEATS)] = ()
    """The ids of players who get a mail and a seat, joined by commas. Bots take the other seats."""

    @property
    def named_players(self) -> tuple[str, ...]:
        return self.players

    def describe(self, system: System) -> str:
        named = f"Mail and a seat go to {mention(self.players)}" if self.players else "No player is mailed"
        return f"A rehearsal of about ten minutes starts within a minute. {named}, and bots fill the seats."

    def decide(self, work: UnitOfWork) -> None:
        rehearse(work, self.players)

    def foresee(self, work: UnitOfWork) -> None:
        if rehearsal := (work.load(REHEARSALS, Rehearsals) or Rehearsals()).running:
            lock_roster(work, rehearsal)


def rehearsal_steps(system: System) -> Iterator[str]:
    """Give the latest rehearsal's verdict, and then each of its steps."""
    for rehearsal in load_rehearsals(system).recent[-1:]:
        began = rehearsal.started_at
        yield f"Rehearsal {rehearsal.season} of {format_time(began)}: {rehearsal.verdict or 'under way'}."
        outcomes = [f"passed after {(at - began).total_seconds():.0f} s" for at in rehearsal.passed_at]
        outcomes.append(f"{rehearsal.verdict or 'waiting'}: {rehearsal.problem or 'the next sweep tries it'}")
        outcomes += ["not reached"] * len(STEPS)
        yield from (f"{name}: {outcome}" for name, outcome in zip(STEPS, outcomes, strict=False))


def failed_rehearsal(system: System) -> Iterator[str]:
    """A failure is reported until a later rehearsal passes."""
    if (last := load_rehearsals(system, cached=True).last_judged) and last.verdict == "failed":
        yield f"Rehearsal {last.season} failed at {list(STEPS)[len(last.passed_at)]}: {last.problem}."
