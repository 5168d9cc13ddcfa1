"""The five rounds as the rules lay them out."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from chalicelib.core.calendar import bucharest

GRAND_FINAL = 5
ROUND_GAP = timedelta(minutes=80)


class Stage(NamedTuple):
    name: str
    day: int
    """0 for Saturday, 1 for Sunday."""
    slot: int
    """How many rounds come before it that day."""
    tables: int
    seats: int
    go_on: int | None
    """How many players go on to the next round. It is None in the Grand final."""

    def points_for(self, place: int) -> int:
        return self.seats - place


STAGES = {
    1: Stage("round 1", day=0, slot=0, tables=3, seats=6, go_on=18),
    2: Stage("round 2", day=0, slot=1, tables=3, seats=6, go_on=10),
    3: Stage("round 3", day=1, slot=0, tables=2, seats=5, go_on=8),
    4: Stage("round 4", day=1, slot=1, tables=2, seats=4, go_on=6),
    GRAND_FINAL: Stage("the Grand final", day=1, slot=2, tables=1, seats=6, go_on=None),
}


def earliest_start(number: int, saturday: date, hour: int) -> datetime:
    """Sunday starts at the same local hour as Saturday, even if the clocks change in between."""
    stage = STAGES[number]
    return bucharest(saturday + timedelta(days=stage.day), hour) + stage.slot * ROUND_GAP
