"""What one engine may hold against a table's players, and when.

An engine in trouble holds back, and writes nothing that it would not have written anyway until the log
itself is overdue. So its trouble feeds neither itself nor another engine.
"""

from datetime import datetime

from chalicelib.core.system import System
from chalicelib.engine.clock import TableClock
from chalicelib.engine.reachability import ReachabilityCheck
from chalicelib.tables.clocks import STALL, Due, ServerMove, delay_until, dues, roll_call_delay, server_move
from chalicelib.tables.entries import Called, Emptied, Joined
from chalicelib.tables.table import Presence, Table


class Referee:
    def __init__(self, system: System, engine_id: str, clock: TableClock) -> None:
        self.engine_id = engine_id
        self.clock = clock
        self.reachability = ReachabilityCheck(system)
        self._hop: tuple[Table, Table] | None = None
        """Before and after the player on turn went from this engine to another."""

    def follow(self, before: Table, table: Table) -> None:
        """Take note of a stored entry."""
        self.clock.follow(table)
        hopped = (
            isinstance(table.last, Joined) and self.holds(before.on_turn) and not self.holds(table.on_turn)
        )
        if hopped and table.clock_from > before.clock_from and self.clock.lost(before.clock_from) < STALL:
            self._hop = before, table

    def next_due(self, table: Table) -> Due | None:
        humans = (p for seat, p in zip(table.seats, table.presence, strict=True) if not seat.bot)
        if table.done or table.paused or all(map(self.holds, humans)):
            self.reachability.drop()
        else:
            self.reachability.weigh(table)
        judged = [self._judged(table, due) for due in dues(table, self.engine_id)]
        return self.clock.first(table, filter(None, judged))

    def corrected_clock(self, table: Table) -> datetime | None:
        """When the turn's clock should be shown to have started, if this engine knows better than the log."""
        if not (table.playing and table.on_turn.connection):
            return None
        if self._hop:
            # The log gave the clock back in case this engine had died, and it has not.
            before, after = self._hop
            if (table.turn_number, table.clock_from) == (after.turn_number, after.clock_from):
                return before.clock_from
        owed = self.holds(table.on_turn) and self.clock.lost(table.clock_from) >= STALL
        if owed and not table.clock_given_back and server_move(table).cause == "timeout":
            return self.clock.now()
        return None

    def _judged(self, table: Table, due: Due) -> Due | None:
        """Put off by the time that was ours, or withheld."""
        match due:
            case Called(kind="started"):
                whose, at = Presence(), due.at + self.clock.lost(table.clock_from)
            case Emptied():
                whose = table.presence[due.seat]
                at = due.at + self.clock.lost(whose.left_at or due.at)
            case ServerMove(cause="timeout"):
                whose, at = table.on_turn, due.at + self.clock.lost(table.clock_from)
            case ServerMove() if not table.seats[table.game.turn].bot:
                whose, at = table.on_turn, due.at
            case _:
                return due
        if self.reachability.stands and not self.holds(whose):
            return None
        return delay_until(due, at) if whose.connection else self._for_the_absent(table, due, at)

    def _for_the_absent(self, table: Table, due: Due, at: datetime) -> Due:
        """If no other engine has acted either, a roll call shows everyone that the table is waiting."""
        owed_a_wait = self.reachability.wait_until is not None and self.reachability.wait_until > due.at
        at = max(at, self.reachability.wait_until or at)
        overdue_at = max(due.at + roll_call_delay(table), self.clock.now())
        if at > overdue_at + STALL and (owed_a_wait or not table.roll_calls):
            return Called(kind="interrupted", at=overdue_at, for_all=owed_a_wait)
        return delay_until(due, at)

    def holds(self, presence: Presence) -> bool:
        return presence.connection is not None and presence.connection.engine == self.engine_id
