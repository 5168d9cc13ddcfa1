"""The engine on virtual time, with players who need no socket. The driver steps it, in place of its loops."""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from random import Random

from chalicelib.core.errors import NotNow
from chalicelib.core.system import System
from chalicelib.engine.bot_runner import Bot
from chalicelib.engine.clock import TableClock
from chalicelib.engine.core import Engine
from chalicelib.engine.reachability import ReachabilityCheck
from chalicelib.engine.server import Job, Server
from chalicelib.engine.table_runner import TableRunner
from chalicelib.tables.clocks import Due, ServerMove
from chalicelib.tables.table import Table
from chalicelib.whist.bots.quick_bot import quick_move
from chalicelib.whist.deal import Move
from chalicelib.whist.game import View

READ_EVERY = timedelta(seconds=30)


def quick_bot(view: View, rng: Random) -> Move:
    return quick_move(view)


class VirtualClock(TableClock):
    """A gap between two ticks is a jump of the clock, and all that fell due in it happens at its own time."""

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.ahead_to: datetime | None = None
        """While this is set, the table is played up to that moment, although the clock has not reached it."""
        self.simulated_move: Callable[[Table], ServerMove | None] = lambda table: None
        """Says when a simulated player moves. The bot chooses the move."""

    def tick(self) -> datetime:
        return self.ahead_to or self.now()

    def lost(self, since: datetime) -> timedelta:
        return timedelta()

    def first(self, table: Table, candidates: Iterable[Due]) -> Due | None:
        return super().first(table, filter(None, [*candidates, self.simulated_move(table)]))

    def if_reached(self, due: Due, moment: datetime) -> Due | None:
        return due if due.at <= moment else None


class InstantCheck(ReachabilityCheck):
    """Virtual time cannot wait for a loop, so this check runs at once, and only while a player is away."""

    def request(self) -> None:
        if not self.requested:
            super().request()
            self.run()

    def passed_after(self, deadline: datetime) -> datetime | None:
        return deadline


class VirtualEngine(Engine):
    """An engine that works only when it is told to, and that can play ahead of the clock.

    Playing ahead lets it store hundreds of moves in one write.
    """

    def __init__(
        self,
        system: System,
        bot: Bot = quick_bot,
        pool: Executor | None = None,
        clock_type: type[TableClock] = VirtualClock,
        check_type: type[ReachabilityCheck] = InstantCheck,
    ) -> None:
        super().__init__(system, bot, pool, clock_type, check_type)
        self.bulletins.shortest_gap = timedelta()  # A virtual clock may stand still.
        self._read_at: datetime | None = None

    @property
    def tables(self) -> dict[str, Table]:
        """The open tables by id, as of the last step or move."""
        return {key: runner.table for key, runner in self._runners.copy().items() if key in self._open}

    def step(self, until: datetime | None = None, *, look: bool = False) -> datetime | None:
        """Store all that is due by `until`, or by now, and return when more will be due.

        With `look`, first read what others have written.
        """
        with self._lock:
            look = look or self._should_look()

            def jobs() -> Iterator[Job]:
                if look:
                    yield self.read_list
                for table_id in self.followed:
                    yield partial(self.step_table, table_id, until, look=look)
                yield self.post_bulletins

            return _run_all(jobs())

    def step_table(self, table_id: str, until: datetime | None = None, *, look: bool) -> datetime | None:
        runner = self.runner(table_id)
        if look:
            runner.catch_up()
        due = self.play_table_until(table_id, until)
        if runner.table.done:
            self.finish(runner)
        return self._end_ahead(runner.table) or due

    def play_table_until(self, table_id: str, moment: datetime | None) -> datetime | None:
        runner = self.runner(table_id)
        with runner.lock:
            _clock_of(runner).ahead_to = moment
            try:
                return runner.play()
            finally:
                _clock_of(runner).ahead_to = None

    def finish(self, runner: TableRunner) -> None:
        if not self._end_ahead(runner.table):
            super().finish(runner)

    def read_list(self) -> None:
        began = self.system.now()
        super().read_list()
        self._read_at = began

    def join(self, table_id: str, player_id: str, cut: str = "") -> None:
        """Connect a player who needs no socket, or take their seat back."""
        runner = self.runner(table_id)
        runner.join(runner.seat_of(player_id), cut)

    def leave(self, table_id: str, player_id: str) -> None:
        runner = self.runner(table_id)
        seat = runner.seat_of(player_id)
        if connection := runner.connection_of(seat):
            runner.leave(seat, connection)

    def move(self, table_id: str, player_id: str, move: Move) -> None:
        """Make a joined player's move at the turn that `tables` shows."""
        runner = self.runner(table_id)
        seat = runner.seat_of(player_id)
        if not (connection := runner.connection_of(seat)):
            raise NotNow("not_joined", "Join the table before moving.")
        runner.move(seat, connection, runner.table.turn_number, move)

    def simulate(self, table_id: str, move: Callable[[Table], ServerMove | None]) -> None:
        _clock_of(self.runner(table_id)).simulated_move = move

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Nothing happens at any table meanwhile. This is how a local run stages an outage."""
        with self._lock, ExitStack() as locks:
            for runner in self._runners.copy().values():
                locks.enter_context(runner.lock)
            yield

    def _end_ahead(self, table: Table) -> datetime | None:
        """An end that was stored ahead of the clock is reported only when the clock reaches it."""
        return table.ended_at if table.ended_at and table.ended_at > self.system.now() else None

    def _should_look(self) -> bool:
        """Seldom while tables play, since an append finds out by itself that another writer was first."""
        if not self._open or any(table.paused or table.done for table in self.tables.values()):
            return True
        return not self._read_at or self.system.now() - self._read_at >= READ_EVERY


class ServerThread:
    """The engine's WebSocket server, beside other work in the same process."""

    def __init__(self, engine: Engine, sock: socket.socket | None = None) -> None:
        sock = sock or socket.create_server(("127.0.0.1", 0))
        self.url = f"ws://127.0.0.1:{sock.getsockname()[1]}"
        self._server = Server(engine)
        self._thread = threading.Thread(target=asyncio.run, args=(self._server.run(sock),), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.stopping.set()
        self._thread.join()


def _clock_of(runner: TableRunner) -> VirtualClock:
    assert isinstance(runner.clock, VirtualClock)
    return runner.clock


def _run_all(jobs: Iterable[Job]) -> datetime | None:
    """A job that fails stops no other. Raises the first failure, or returns when the next job is due."""
    dues, failures = [], []
    for job in jobs:
        try:
            dues.append(job())
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
    return min(filter(None, dues), default=None)
