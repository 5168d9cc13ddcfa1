"""Runs one table on one engine: it reads the log, appends what is due, and stores its players' actions."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import chain, count, islice, pairwise

from chalicelib.core.aws.store import RACES, ConditionFailed
from chalicelib.core.errors import NotNow, NotYours, Refusal
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.engine.bot_runner import BotRunner
from chalicelib.engine.health import Health
from chalicelib.engine.referee import Referee
from chalicelib.tables import secrets, store
from chalicelib.tables.clocks import ServerMove
from chalicelib.tables.entries import Called, Connection, Emptied, Entry, Joined, Left, Seat
from chalicelib.tables.table import Table
from chalicelib.whist.deal import Move

RESUMABLE_ENTRIES = 100
"""A client that is further behind than this gets a snapshot."""
THINK_AHEAD = timedelta(seconds=1.5)


class TableRunner:
    def __init__(
        self, system: System, table_id: str, referee: Referee, bot: BotRunner, health: Health
    ) -> None:
        first, self._secret_is_private = secrets.open_with_secret(system, table_id)
        tables = chain([first], store.follow(system.store, table_id, first))
        self.recent = tuple(deque(tables, RESUMABLE_ENTRIES + 1))
        """The table after each of its latest stored entries. Any thread may read this."""
        self.on_change: Callable[[], object] = lambda: None
        self.lock = threading.RLock()
        self.clock = referee.clock
        self._system = system
        self._referee = referee
        self._bot = bot
        self._health = health
        self._connections: dict[int, Connection] = {}
        self._serials = count(1)
        referee.follow(self.table, self.table)

    @property
    def table(self) -> Table:
        return self.recent[-1]

    @property
    def finished(self) -> bool:
        return self.table.done and not self._secret_is_private

    def publish_secret(self) -> None:
        if self._secret_is_private:
            secrets.publish(self._system, self.table)
            self._secret_is_private = False

    def seat_of(self, player_id: str) -> int:
        if Seat(player_id) not in self.table.seats:
            raise NotYours("not_seated", "You have no seat at this table.")
        return self.table.seats.index(Seat(player_id))

    def connection_of(self, seat: int) -> Connection | None:
        """The seat's newest connection, if this engine holds it."""
        return self._connections.get(seat)

    def catch_up(self) -> None:
        """Read the entries that other engines and operators have stored."""
        with self.lock:
            if self.table.done:
                return
            began = self._system.now()
            stored = list(store.follow(self._system.store, self.table.id, self.table))
            self._health.record_read(began, calls=min(len(stored), store.SINGLE_READS) + 1)
            self._accept(stored)

    def play(self) -> datetime | None:
        """Append every entry that is due. Returns when the next one will be, if that is known."""
        with self.lock:
            moment = self.clock.tick()
            self._append(lambda table: self._entry_due(table, moment))
            due = self._referee.next_due(self.table)
            if due and self.table.playing and due.at - moment <= THINK_AHEAD:
                self._bot.prepare(self.table)
            return due.at if due else None

    def join(self, seat: int, cut: str = "") -> Connection:
        """Give the seat to a new connection."""
        with self._player_request():
            connection = Connection(engine=self._referee.engine_id, serial=next(self._serials))

            def joining(table: Table) -> Entry | None:
                self.seat_of(table.seats[seat].player_id)  # An operator may have just barred the player.
                if table.presence[seat].connection == connection:
                    return None
                counted_cut = cut if table.may_cut(seat) else ""
                return Joined(at=self._now(table), seat=seat, connection=connection, cut=counted_cut)

            self._append(joining)
            self._connections[seat] = connection
            return connection

    def sit(self, seat: int, connection: Connection) -> None:
        """Take an empty seat back without making a move."""

        def sitting(table: Table) -> Entry | None:
            self._require_newest(seat, connection)
            joined = Joined(at=self._now(table), seat=seat, connection=connection)
            return joined if table.presence[seat].empty else None

        with self._player_request():
            self._append(sitting)

    def leave(self, seat: int, connection: Connection) -> None:
        """What was already due is stored first. If this fails, the next `play` stores the leaving."""
        with self.lock:
            try:
                self.play()
            finally:
                if self._connections.get(seat) == connection:
                    del self._connections[seat]
            self.play()

    def move(self, seat: int, connection: Connection, turn_number: int, move: Move) -> None:
        """Returns once the move is stored, by this call or by an earlier one with the same move."""

        def moving(table: Table) -> Entry | None:
            if _is_stored(table, seat, turn_number, move):
                return None
            self._require_newest(seat, connection)
            _check_turn(table, seat, turn_number)
            return table.entry_for(move, self._now(table), "player")

        with self._player_request():
            try:
                self._append(moving)
            except Refusal:
                # Refuse only on the latest state: another engine may be ahead, or have called the roll.
                self.catch_up()
                self.play()
                self._append(moving)
            if not _is_stored(self.table, seat, turn_number, move):
                raise NotNow("table_over", "This table is no longer being played.")

    def hand_over(self) -> None:
        """Make the table wait for this engine's players to reach another engine.

        That includes players who are away, because the load balancer closes their sockets before SIGTERM.
        """

        def calling(table: Table) -> Entry | None:
            someone_left = any(presence.left_at and not presence.empty for presence in table.presence)
            just_called = table.last.kind == "interrupted" and table.number > number
            needed = (had_players or someone_left) and not just_called
            return Called(kind="interrupted", at=self._now(table)) if needed else None

        with self.lock:
            had_players, number = bool(self._connections), self.table.number
            self._connections.clear()
            self._append(calling)

    @contextmanager
    def _player_request(self) -> Iterator[None]:
        """Store what was due before the request came. If we fail the request, the clocks start again."""
        with self.clock.serving_request(), self.lock:
            try:
                self.play()
                yield
            except Refusal:
                raise
            except Exception:
                self.clock.restart()
                raise

    def _require_newest(self, seat: int, connection: Connection) -> None:
        if self._connections.get(seat) != connection:
            raise NotYours("replaced", "A newer connection has this seat.")

    def _entry_due(self, table: Table, moment: datetime) -> Entry | None:
        """The next entry, if one is due. First the log is made to agree with this engine's connections."""
        for seat, presence in enumerate(table.presence):
            held, logged = self._connections.get(seat), presence.connection
            if held and not logged:
                return Joined(at=self._now(table), seat=seat, connection=held)
            if not held and self._referee.holds(presence):
                return Left(at=self._now(table), seat=seat, maybe_ours=True)
        upcoming = self._referee.next_due(table)
        if correction := self._referee.corrected_clock(table, self._now(table)):
            return correction
        due = upcoming and self.clock.if_reached(upcoming, moment)
        if isinstance(due, ServerMove):
            return table.entry_for(self._bot.choose(table), due.at, due.cause)
        return due

    def _append(self, decide: Callable[[Table], Entry | None]) -> None:
        """Store the entries that `decide` gives, until it gives none. After a lost race it is asked again.

        A write that timed out but was applied looks like a lost race, so `decide` must know its own entry.
        """
        tries = self._system.store.tries(RACES)
        next(tries)
        while states := list(islice(_states_after(self.table, decide), store.MAX_ENTRIES_PER_ITEM)):
            if self._write(states):
                self._accept(states)
            else:
                next(tries)
                self.catch_up()

    def _write(self, states: list[Table]) -> bool:
        """Returns False if another writer was first."""
        began, won = self._system.now(), True
        entries = [table.last for table in states]
        try:
            self._system.store.write(store.append(self.table.id, states[0].number, entries))
        except ConditionFailed:
            won = False
        except Exception:
            self._health.record_failed_write()
            self.clock.restart()  # No player could have moved or joined either.
            raise
        self._health.record_write(began)
        return won

    def _accept(self, stored: list[Table]) -> None:
        for before, table in pairwise([self.table, *stored]):
            self._referee.follow(before, table)
            entry = table.last
            if (isinstance(entry, Joined) and self._connections.get(entry.seat) != entry.connection) or (
                isinstance(entry, Emptied) and entry.for_good
            ):
                self._connections.pop(entry.seat, None)
            elif entry.kind == "interrupted":
                log.warning("The roll was called", table=table.id, number=table.number)
        if stored:
            self.recent = (*self.recent, *stored)[-RESUMABLE_ENTRIES - 1 :]
            self.on_change()

    def _now(self, table: Table) -> datetime:
        return max(self._system.now(), table.last.at)  # Two engines' clocks differ a little.


def _states_after(table: Table, decide: Callable[[Table], Entry | None]) -> Iterator[Table]:
    while not table.done and (entry := decide(table)):
        table = table.after(entry)
        yield table


def _is_stored(table: Table, seat: int, turn_number: int, move: Move) -> bool:
    if not 0 < turn_number < table.turn_number:
        return False
    made = table.moves[turn_number - 1]
    return (made.seat, made.move) == (seat, move) and made.cause in ("player", "last_card")


def _check_turn(table: Table, seat: int, turn_number: int) -> None:
    if turn_number < table.turn_number:
        raise NotNow("turn_over", "That turn has already been played.")
    if not table.playing:
        raise NotNow("not_playing", "The table is paused." if table.paused else "The table is waiting.")
    if (turn_number, seat) != (table.turn_number, table.game.turn):
        raise NotNow("not_your_turn", "It is not your turn.")
