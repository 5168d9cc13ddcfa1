"""Decides when this engine may act against a player, by making their move or by emptying their seat.

It may do so once the player has had their whole time, and a check made after that shows that they could
have reached us. Until then the engine just waits. Waiting takes no write, so an engine in trouble does not
slow itself further, and does not stop another engine's clocks.
"""

from datetime import datetime, timedelta

from chalicelib.engine.clock import TableClock
from chalicelib.engine.reachability import OutageCheck, ReachabilityCheck
from chalicelib.tables.clocks import STALL, Due, ServerMove, delay_until, dues, roll_call_delay, server_move
from chalicelib.tables.entries import Called, Emptied, Joined
from chalicelib.tables.table import Presence, Table

WAIT_OVERRUN = timedelta(seconds=25)
"""After a stall, a wait for players may run this much over. A roll call would restart the whole wait."""


class Referee:
    def __init__(
        self,
        engine_id: str,
        clock: TableClock,
        engine_check: ReachabilityCheck,
        api_check: ReachabilityCheck,
        outage_check: OutageCheck,
    ) -> None:
        self.engine_id = engine_id
        self.clock = clock
        self._engine_check = engine_check
        self._api_check = api_check
        self._outage_check = outage_check
        self._unreachable = False
        self._unreachable_until: datetime | None = None
        """The latest moment at which this table's players could not reach us."""
        self._correction: tuple[Table, Joined] | None = None
        """The table just after its player on turn went to another engine, and the entry that it needs."""

    def holds(self, presence: Presence) -> bool:
        """Whether the log says that this player is connected to this engine."""
        return presence.connection is not None and presence.connection.engine == self.engine_id

    def follow(self, before: Table, table: Table) -> None:
        """Take note of a stored entry."""
        self.clock.follow(table)
        entry = table.last
        if not (isinstance(entry, Joined) and self.holds(before.on_turn) and not self.holds(table.on_turn)):
            return
        # The log gives such a player a fresh clock, in case this engine has died. It has not.
        if table.clock_from > before.clock_from and self._time_lost(before) < STALL:
            self._correction = table, entry.replace(clock_from=before.clock_from, cut="")

    def next_due(self, table: Table) -> Due | None:
        """What this engine will store next, if nothing else happens first."""
        if table.done or table.paused:
            return None
        checks = self._checks_for(table)
        for check in checks:
            if table.someone_is_away or check.failing:
                check.keep_fresh()
        was_unreachable, self._unreachable = self._unreachable, any(check.failing for check in checks)
        if was_unreachable or self._unreachable:
            self._unreachable_until = self.clock.now()
        allowed = [self._allowed(table, due) for due in dues(table, self.engine_id)]
        return self.clock.first(table, filter(None, allowed))

    def corrected_clock(self, table: Table, now: datetime) -> Joined | None:
        """An entry that sets the turn's clock right, if this engine knows better than the log."""
        if not table.playing:
            return None
        connection = table.on_turn.connection
        if self._correction:
            wrong, entry = self._correction
            if (table.turn_number, table.clock_from) == (wrong.turn_number, wrong.clock_from):
                return entry.replace(at=now, connection=connection or entry.connection)
        if not (connection and self.holds(table.on_turn)) or table.clock_given_back or self._unreachable:
            return None
        if self._time_lost(table) >= STALL and server_move(table).cause == "timeout":
            return Joined(at=now, seat=table.game.turn, connection=connection, clock_from=now)
        return None

    def _allowed(self, table: Table, due: Due) -> Due | None:
        """The same event at the time when this engine may store it, or None if that is not known yet."""
        match due:
            case Called(kind="started"):
                return self._penalty(table, due, Presence(), table.clock_from)
            case Emptied():
                player = table.presence[due.seat]
                return self._penalty(table, due, player, player.left_at or due.at)
            case ServerMove(cause="timeout"):
                return self._penalty(table, due, table.on_turn, table.clock_from)
            case ServerMove() if not table.seats[table.game.turn].bot:
                return None if self._waits_for_a_new_time(table, table.on_turn) else due
        return due

    def _penalty(self, table: Table, due: Due, player: Presence, counted_from: datetime) -> Due | None:
        if self._unreachable or self._waits_for_a_new_time(table, player):
            return None
        now, deadline = self.clock.now(), due.at + self.clock.lost(counted_from)
        # After a stall, a roll call shows everyone that the table is waiting for a missing player.
        overdue_at = max(due.at + roll_call_delay(table), now)
        allowed_overrun = WAIT_OVERRUN if table.waiting_until else STALL
        if not player.connection and not table.roll_calls and deadline > overdue_at + allowed_overrun:
            return Called(kind="interrupted", at=overdue_at)
        if self._unreachable_until:
            deadline = max(deadline, self._unreachable_until + table.absence)
        if deadline > now:
            return delay_until(due, deadline)
        passed = [check.passed_after(deadline) for check in self._checks_for(table)]
        return delay_until(due, max(filter(None, passed))) if all(passed) else None

    def _checks_for(self, table: Table) -> list[ReachabilityCheck]:
        """A player who is not connected may need the API to find the table."""
        return [self._engine_check, self._api_check] if table.someone_is_away else [self._engine_check]

    def _waits_for_a_new_time(self, table: Table, player: Presence) -> bool:
        return not self.holds(player) and self._outage_check.stops(table)

    def _time_lost(self, table: Table) -> timedelta:
        """How much of this turn its player lost by our fault."""
        unreachable_for = (self._unreachable_until or table.clock_from) - table.clock_from
        return max(self.clock.lost(table.clock_from), unreachable_for)
