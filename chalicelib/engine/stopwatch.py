"""How much of each clock at a table this engine saw run. A player is charged for that, and no more."""

from datetime import datetime, timedelta

from chalicelib.tables.clocks import OUTAGE
from chalicelib.tables.table import Table

FREE_STALLS = 2
"""In one turn. Each later one counts a little, or an engine that stays slow would never end a turn."""


class Stopwatch:
    def __init__(self, now: datetime) -> None:
        self._lost: dict[datetime, timedelta] = {}
        """By the time that a clock started."""
        self._ticked_at = now
        self._turn_number = 0
        self._stalls = 0

    def lost(self, since: datetime) -> timedelta:
        """All of it, for a clock that nobody here has been shown yet."""
        return self._lost.get(since, max(self._ticked_at - since, timedelta()))

    def show(self, table: Table, now: datetime) -> None:
        """The table's new clocks run from now, however long ago the log says that they started."""
        self.tick(now)
        absences = {p.left_at: self.lost(p.left_at) for p in table.presence if p.left_at}
        if table.turn_number != self._turn_number:
            self._lost, self._turn_number, self._stalls = {}, table.turn_number, 0
        self._lost |= absences | {table.clock_from: self.lost(table.clock_from)}

    def tick(self, now: datetime) -> None:
        gap, self._ticked_at = now - self._ticked_at, now
        if gap > OUTAGE:
            self._stalls += 1
            missed = gap if self._stalls <= FREE_STALLS else gap - OUTAGE
            self._lost = {since: lost + missed for since, lost in self._lost.items()}

    def restart(self, now: datetime) -> None:
        self._ticked_at = now
        self._lost = {since: max(now - since, timedelta()) for since in self._lost}
