"""What one engine may hold against a table's players, and when.

An engine in trouble holds back, and writes nothing that it would not have written anyway until the log
itself is overdue. So its trouble feeds neither itself nor another engine.
"""

from collections.abc import Callable
from datetime import datetime, timedelta

from chalicelib.core.system import System
from chalicelib.engine.doubt import READ_EVERY, Doubt
from chalicelib.engine.stopwatch import Stopwatch
from chalicelib.tables.clocks import OUTAGE, Due, ServerMove, dues, earliest, patience, put_off, server_move
from chalicelib.tables.entries import Called, Emptied, Joined
from chalicelib.tables.table import Presence, Table

VIRTUAL_READ_EVERY = timedelta(seconds=30)


class Referee:
    def __init__(self, system: System, engine: str, real_time: bool) -> None:
        self.doubt = Doubt(system, READ_EVERY if real_time else VIRTUAL_READ_EVERY)
        self.stopwatch = Stopwatch(system.now())
        self.simulated_move: Callable[[Table], ServerMove | None] = lambda table: None
        self._now = system.now
        self._engine = engine
        self._real_time = real_time
        self._hop: tuple[Table, Table] | None = None
        """Before and after the player on turn went from this engine to another."""

    def follow(self, before: Table, table: Table) -> None:
        """Take note of a stored entry."""
        if not self._real_time:
            return
        self.stopwatch.show(table, self._now())
        hopped = (
            isinstance(table.last, Joined) and self._holds(before.on_turn) and not self._holds(table.on_turn)
        )
        if hopped and table.clock_from > before.clock_from and self._lost(before.clock_from) < OUTAGE:
            self._hop = before, table

    def next_due(self, table: Table) -> Due | None:
        humans = (p for seat, p in zip(table.seats, table.presence, strict=True) if not seat.bot)
        if table.done or table.paused or all(map(self._holds, humans)):
            self.doubt.drop()
        else:
            self.doubt.weigh(table)
        judged = [self._judged(table, due) for due in dues(table, self._engine)]
        return earliest(table, filter(None, [*judged, self.simulated_move(table)]))

    def corrected_clock(self, table: Table) -> datetime | None:
        """When the turn's clock should be shown to have started, if this engine knows better than the log."""
        if not (table.playing and table.on_turn.connection):
            return None
        if self._hop:
            # The log gave the clock back in case this engine had died, and it has not.
            before, after = self._hop
            if (table.turn_number, table.clock_from) == (after.turn_number, after.clock_from):
                return before.clock_from
        owed = self._holds(table.on_turn) and self._lost(table.clock_from) >= OUTAGE
        if owed and not table.clock_given_back and server_move(table).cause == "timeout":
            return self._now()
        return None

    def _judged(self, table: Table, due: Due) -> Due | None:
        """Put off by the time that was ours, or withheld."""
        match due:
            case Called(kind="started"):
                whose, at = Presence(), due.at + self._lost(table.clock_from)
            case Emptied():
                whose = table.presence[due.seat]
                at = due.at + self._lost(whose.left_at or due.at)
            case ServerMove(cause="timeout"):
                whose, at = table.on_turn, due.at + self._lost(table.clock_from)
            case ServerMove() if not table.seats[table.game.turn].bot:
                whose, at = table.on_turn, due.at
            case _:
                return due
        if self.doubt.stands and not self._holds(whose):
            return None
        return put_off(due, at) if whose.connection else self._for_the_absent(table, due, at)

    def _for_the_absent(self, table: Table, due: Due, at: datetime) -> Due:
        """If no other engine has acted either, a roll call shows everyone that the table is waiting."""
        owed_a_wait = self.doubt.wait_until is not None and self.doubt.wait_until > due.at
        at = max(at, self.doubt.wait_until or at)
        overdue_at = max(due.at + patience(table), self._now())
        if at > overdue_at + OUTAGE and (owed_a_wait or not table.roll_calls):
            return Called(kind="interrupted", at=overdue_at, for_all=owed_a_wait)
        return put_off(due, at)

    def _holds(self, presence: Presence) -> bool:
        return presence.connection is not None and presence.connection.engine == self._engine

    def _lost(self, since: datetime) -> timedelta:
        return self.stopwatch.lost(since) if self._real_time else timedelta()
