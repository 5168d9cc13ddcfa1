"""The list of the latest rehearsals. Each also has a roster and a weekend, stored like a season's."""

from datetime import datetime
from typing import Literal, Self

from chalicelib.core.aws.store import Key
from chalicelib.core.events import BOT_PREFIX
from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.finals.store import load_weekend

REHEARSALS = Key("SYSTEM", "REHEARSALS")
STAND_IN = f"{BOT_PREFIX}stand-in"
"""A made-up player whose mail goes to SES's simulator, so that even a rehearsal of bots tests the mail."""

Verdict = Literal["passed", "failed", "gave way"]


class Rehearsal(Document):
    season: int
    players: tuple[str, ...]
    started_at: datetime
    passed_at: tuple[datetime, ...] = ()
    """When each step was passed."""
    problem: str | None = None
    """What the next step waits for, or failed with."""
    waiting_since: datetime | None = None
    verdict: Verdict | None = None
    ended_at: datetime | None = None
    cleared: bool = False
    """Its roster, weekend, tables and mail have been deleted."""


class Rehearsals(Document):
    recent: tuple[Rehearsal, ...] = ()
    """Oldest first."""
    release: str = ""
    released_at: datetime | None = None
    """When that release was first seen running."""

    @property
    def running(self) -> Rehearsal | None:
        return next((each for each in self.recent if each.verdict is None), None)

    @property
    def last_judged(self) -> Rehearsal | None:
        return next((each for each in reversed(self.recent) if each.verdict in ("passed", "failed")), None)

    def with_changed(self, before: Rehearsal, after: Rehearsal) -> Self:
        """Replace a rehearsal, unless another sweep has changed it first."""
        return self.replace(recent=tuple(after if each == before else each for each in self.recent))


def load_rehearsals(system: System, *, cached: bool = False) -> Rehearsals:
    return system.store.load(REHEARSALS, Rehearsals, cached=cached) or Rehearsals()


def finals_named(system: System, n: str) -> int:
    """Return the season that a URL names. A rehearsal is listed nowhere, but its number can be asked for."""
    is_number = n.isascii() and n.isdigit() and len(n) == 6
    if is_number and format_of(int(n)) is REHEARSAL and load_weekend(system, int(n)):
        return int(n)
    return named_season(system, n, current_is_previous=True)
