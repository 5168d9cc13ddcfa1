"""One engine's hand in one table: it follows the log, appends what is due, and acts for its players."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import chain, count, islice, pairwise

from chalicelib.core.aws.store import RACES, ConditionFailed
from chalicelib.core.errors import NotNow, NotYours, Refusal
from chalicelib.core.system import System, log
from chalicelib.engine.referee import Referee
from chalicelib.engine.thinker import Thinker
from chalicelib.engine.vitals import Vitals
from chalicelib.tables import secrets, store
from chalicelib.tables.clocks import ServerMove, put_off
from chalicelib.tables.entries import Called, Connection, Emptied, Entry, Joined, Left, Seat
from chalicelib.tables.table import Table
from chalicelib.whist.deal import Move

REMEMBERED = 100
"""The entries that a client can resume over. One further behind gets a snapshot."""
THINK_AHEAD = timedelta(seconds=1.5)
TICK = timedelta(seconds=2)
"""On a real clock, the longest that a dealer asks to be left: any longer would soon count as a stall."""


class Dealer:
    def __init__(
        self,
        system: System,
        table_id: str,
        engine: str,
        thinker: Thinker,
        real_time: bool,
        vitals: Vitals | None = None,
    ) -> None:
        first, self._sealed = secrets.opened_face_up(system, table_id)
        tables = chain([first], store.follow(system.store, table_id, first))
        self.recent = tuple(deque(tables, REMEMBERED + 1))
        """The table after each of its latest stored entries. Safe to read from any thread."""
        self.on_change: Callable[[], object] = lambda: None
        self._system = system
        self._engine = engine
        self._thinker = thinker
        self._real_time = real_time
        self.lock = threading.RLock()
        self._connections: dict[int, Connection] = {}
        self._serials = count(1)
        self._vitals = vitals or Vitals(system.now)
        self._referee = Referee(system, engine, real_time)
        self._referee.follow(self.table, self.table)
        self._arrivals: list[datetime] = []
        """When each request that is still unanswered came."""

    @property
    def table(self) -> Table:
        return self.recent[-1]

    @property
    def finished(self) -> bool:
        return self.table.done and not self._sealed

    def publish_secret(self) -> None:
        if self._sealed:
            secrets.publish(self._system, self.table)
            self._sealed = False

    def seat_of(self, player_id: str) -> int:
        if Seat(player_id) not in self.table.seats:
            raise NotYours("not_seated", "You have no seat at this table.")
        return self.table.seats.index(Seat(player_id))

    def connection_of(self, seat: int) -> Connection | None:
        """The seat's newest connection, if this engine holds it."""
        return self._connections.get(seat)

    def simulate(self, move: Callable[[Table], ServerMove | None]) -> None:
        """For local runs: `move` says when a joined player on turn moves, and the bot chooses for them."""
        self._referee.simulated_move = move

    def catch_up(self) -> None:
        with self.lock:
            if self.table.done:
                return
            began = self._system.now()
            stored = list(store.follow(self._system.store, self.table.id, self.table))
            self._vitals.read(began, calls=min(len(stored), store.PEEKS) + 1)
            self._accept(stored)
            if not self._real_time:  # A clock that stands still says nothing of how old a read is.
                self._referee.doubt.forget()

    def play_until(self, moment: datetime) -> datetime | None:
        """Append all that is due by `moment`, or on a real clock by now, and say when to come again."""
        with self.lock:
            if self._real_time:
                moment = self._system.now()
                self._referee.stopwatch.tick(moment)
            self._append(lambda table: self._due(table, moment))
            due = self._referee.next_due(self.table)
            if due and self.table.playing and due.at - moment <= THINK_AHEAD:
                self._thinker.prepare(self.table)
            again = min(
                filter(None, [due.at if due else None, self._referee.doubt.may_clear_at]), default=None
            )
            return min(again, self._system.now() + TICK) if again and self._real_time else again

    def join(self, seat: int, cut: str = "") -> Connection:
        """Give the seat to a new connection."""
        with self._for_a_player():
            connection = Connection(engine=self._engine, serial=next(self._serials))

            def joining(table: Table) -> Entry | None:
                counted = cut if table.may_cut(seat) else ""
                joined = Joined(at=self._now(table), seat=seat, connection=connection, cut=counted)
                return None if table.presence[seat].connection == connection else joined

            self._append(joining)
            self._connections[seat] = connection
            return connection

    def sit(self, seat: int, connection: Connection) -> None:
        """Take an empty seat back without making a move."""

        def sitting(table: Table) -> Entry | None:
            self._require(seat, connection)
            joined = Joined(at=self._now(table), seat=seat, connection=connection)
            return joined if table.presence[seat].empty else None

        with self._for_a_player():
            self._append(sitting)

    def leave(self, seat: int, connection: Connection) -> None:
        """What was already due comes first. If this fails, the next `play_until` still tells the log."""
        with self.lock:
            try:
                self.play_until(self._system.now())
            finally:
                if self._connections.get(seat) == connection:
                    del self._connections[seat]
            self.play_until(self._system.now())

    def move(self, seat: int, connection: Connection, turn_number: int, move: Move) -> None:
        """Return once the move is stored, now or by an earlier sending of it."""

        def moving(table: Table) -> Entry | None:
            if _is_made(table, seat, turn_number, move):
                return None
            self._require(seat, connection)
            _check_turn(table, seat, turn_number)
            return table.entry_for(move, self._now(table), "player")

        with self._for_a_player():
            try:
                self._append(moving)
            except Refusal:
                # Refuse only on the latest state: another engine may be ahead, or have called the roll.
                self.catch_up()
                self.play_until(self._system.now())
                self._append(moving)
            if not _is_made(self.table, seat, turn_number, move):
                raise NotNow("table_over", "This table is no longer being played.")

    def hand_over(self) -> None:
        """Wait for the players here, and for any who are away: the load balancer cuts them off first."""

        def calling(table: Table) -> Entry | None:
            cut_off = any(presence.left_at and not presence.empty for presence in table.presence)
            just_called = table.last.kind == "interrupted" and table.number > number
            needed = (had_players or cut_off) and not just_called
            return Called(kind="interrupted", at=self._now(table)) if needed else None

        with self.lock:
            had_players, number = bool(self._connections), self.table.number
            self._connections.clear()
            self._append(calling)

    @contextmanager
    def _for_a_player(self) -> Iterator[None]:
        """However long a request waits for the store, nothing that falls due meanwhile goes before it."""
        self._arrivals.append(arrival := self._system.now())
        with self.lock:
            try:
                self.play_until(self._system.now())
                yield
            except Refusal:
                raise
            except Exception:
                self._referee.stopwatch.restart(self._system.now())
                raise
            finally:
                self._arrivals.remove(arrival)

    def _require(self, seat: int, connection: Connection) -> None:
        if self._connections.get(seat) != connection:
            raise NotYours("replaced", "A newer connection has this seat.")

    def _due(self, table: Table, moment: datetime) -> Entry | None:
        """The next entry, if one is due. Before all else the log must agree with the connections here."""
        for seat, presence in enumerate(table.presence):
            held, logged = self._connections.get(seat), presence.connection
            if held and not logged:
                return Joined(at=self._now(table), seat=seat, connection=held)
            if logged and not held and logged.engine == self._engine:
                return Left(at=self._now(table), seat=seat, maybe_ours=self._real_time)
        if (since := self._referee.corrected_clock(table)) and (connection := table.on_turn.connection):
            return Joined(at=self._now(table), seat=table.game.turn, connection=connection, clock_from=since)
        due = self._referee.next_due(table)
        if due is None or due.at > self._horizon(moment):
            return None
        if self._real_time:  # The next clock starts now, not when this fell due.
            due = put_off(due, self._system.now())
        if not isinstance(due, ServerMove):
            return due
        return table.entry_for(self._thinker.choose(table), due.at, due.cause)

    def _horizon(self, moment: datetime) -> datetime:
        return min([moment, *self._arrivals]) if self._real_time else moment

    def _append(self, decide: Callable[[Table], Entry | None]) -> None:
        """Store the entries that `decide` gives until it has none. A lost race decides again.

        So does a write that timed out but was applied: `decide` must know its own entry when it sees it.
        """
        tries = self._system.store.tries(RACES)
        next(tries)
        while run := list(islice(_following(self.table, decide), store.LONGEST_RUN)):
            if self._write(run):
                self._accept(run)
            else:
                next(tries)
                self.catch_up()

    def _write(self, run: list[Table]) -> bool:
        """Whether it won the race."""
        began, won = self._system.now(), True
        try:
            self._system.store.write(
                store.append(self.table.id, run[0].number, [table.last for table in run])
            )
        except ConditionFailed:
            won = False
        except Exception:
            self._vitals.failed_to_write()
            self._referee.stopwatch.restart(self._system.now())  # Nobody could have moved or joined.
            raise
        self._vitals.wrote(began)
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
            self.recent = (*self.recent, *stored)[-REMEMBERED - 1 :]
            self.on_change()

    def _now(self, table: Table) -> datetime:
        return max(self._system.now(), table.last.at)  # Two engines' clocks differ a little.


def _following(table: Table, decide: Callable[[Table], Entry | None]) -> Iterator[Table]:
    while not table.done and (entry := decide(table)):
        table = table.after(entry)
        yield table


def _is_made(table: Table, seat: int, turn_number: int, move: Move) -> bool:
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
