"""The formats in which games are played. The same code plays them all, and asks the format what differs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta

FIRST_REHEARSAL = 900_001
"""Rehearsals are stored as seasons with numbers from here on, which the calendar never reaches."""
PRACTICE_PREFIX = "practice-"
"""The id of every practice table starts with this."""


@dataclass(frozen=True)
class PlayFormat:
    deals: tuple[int, ...] | None = None
    """How many cards each player gets in each deal. None means the full game."""
    clocks: Mapping[str, float] = field(default_factory=dict)
    """The settings of `Rules` that this format replaces."""
    notice: timedelta | None = None
    """The time from the roster's lock to the start of play. None means that play follows the calendar."""
    has_prizes: bool = True

    @property
    def follows_calendar(self) -> bool:
        return self.notice is None


MASTERS = PlayFormat()
REHEARSAL = PlayFormat(
    deals=(2, 2),
    clocks={"table_wait_seconds": 30, "move_seconds": 10},
    notice=timedelta(minutes=2),
    has_prizes=False,
)
PRACTICE = PlayFormat(
    deals=(3, 5, 8),
    clocks={"table_wait_seconds": 900},  # The table must not start without its player while an engine starts.
    has_prizes=False,
)


def format_of(season: int) -> PlayFormat:
    return REHEARSAL if season >= FIRST_REHEARSAL else MASTERS


def is_practice(table_id: str) -> bool:
    return table_id.startswith(PRACTICE_PREFIX)
