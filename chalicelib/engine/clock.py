"""One table's time, as this engine saw it pass. A player is charged for that time and for no other."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from chalicelib.core.system import System
from chalicelib.tables.clocks import STALL, Due, delay_until, earliest
from chalicelib.tables.table import Table

FREE_STALLS = 2
"""In one turn. Each later stall is charged in part, or an engine that stays slow would never end a turn."""


class TableClock:
    """A long gap between two ticks is a stall of the engine, and the players get that time back."""

    def __init__(self, system: System) -> None:
        self.now = system.now
        self._lost: dict[datetime, timedelta] = {}
        """For each countdown, by the time at which it started, how much of it this engine missed."""
        self._ticked_at = self.now()
        self._turn_number = 0
        self._stalls = 0
        self._request_times: list[datetime] = []

    def tick(self) -> datetime:
        """Note that the engine is running. Returns the moment up to which the table may be played."""
        now = self.now()
        gap, self._ticked_at = now - self._ticked_at, now
        if gap > STALL:
            self._stalls += 1
            missed = gap if self._stalls <= FREE_STALLS else gap - STALL
            self._lost = {since: lost + missed for since, lost in self._lost.items()}
        return now

    def lost(self, since: datetime) -> timedelta:
        """How much the engine missed of the countdown that began then: all of it, if it never saw it."""
        return self._lost.get(since, max(self._ticked_at - since, timedelta()))

    def follow(self, table: Table) -> None:
        """The table's new countdowns run from now, however long ago the log says that they started."""
        self.tick()
        absences = {p.left_at: self.lost(p.left_at) for p in table.presence if p.left_at}
        if table.turn_number != self._turn_number:
            self._lost, self._turn_number, self._stalls = {}, table.turn_number, 0
        self._lost |= absences | {table.clock_from: self.lost(table.clock_from)}

    def restart(self) -> None:
        """Start every countdown again."""
        now = self._ticked_at = self.now()
        self._lost = {since: max(now - since, timedelta()) for since in self._lost}

    @contextmanager
    def serving_request(self) -> Iterator[None]:
        """However long a player's request waits, nothing that falls due meanwhile goes before it."""
        self._request_times.append(arrived_at := self.now())
        try:
            yield
        finally:
            self._request_times.remove(arrived_at)

    def first(self, table: Table, candidates: Iterable[Due]) -> Due | None:
        return earliest(table, candidates)

    def if_reached(self, due: Due, moment: datetime) -> Due | None:
        """What to store, if its time has come. It is dated now, so that the next turn gets its whole time."""
        if due.at > min([moment, *self._request_times]):
            return None
        return delay_until(due, self.now())
