"""The engine without its sockets: synchronous, thread-safe, and as good on a virtual clock as a real one."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial

from botocore.exceptions import ClientError

from chalicelib.core.aws.store import ConditionFailed
from chalicelib.core.errors import NotNow
from chalicelib.core.system import System, log
from chalicelib.engine.dealer import Dealer
from chalicelib.engine.reporter import Reporter
from chalicelib.engine.thinker import Bot, Thinker, quick_bot
from chalicelib.engine.vitals import Vitals
from chalicelib.tables import store
from chalicelib.tables.service import open_tables
from chalicelib.tables.store import OpenTable
from chalicelib.tables.table import Table
from chalicelib.whist.deal import Move

LOOK_EVERY = timedelta(seconds=30)
ENDED_TABLES_KEPT = 20
STALE_TOKEN = {"TaskTimedOut", "InvalidToken", "TaskDoesNotExist"}

Chore = Callable[[], datetime | None]
"""Says when it is next due."""


def each_regardless(chores: Iterable[Chore]) -> datetime | None:
    """One that fails stops no other. Raises the first failure, or says when the next is due."""
    dues, failures = [], []
    for chore in chores:
        try:
            dues.append(chore())
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
    return min(filter(None, dues), default=None)


class Engine:
    def __init__(
        self, system: System, bot: Bot = quick_bot, *, real_time: bool = False, pool: Executor | None = None
    ) -> None:
        """With `real_time`, a gap between steps is a stall, and no player is charged for it.

        Without it, a gap is a jump of the clock, and all that fell due in it happens at its own time.
        """
        self.system = system
        self.looked_at: datetime | None = None
        """When it last read the list of open tables."""
        self.vitals = Vitals(system.now)
        self._id = secrets.token_hex(4)
        self.reporter = Reporter(system, self._id)
        self._bot = bot
        self._real_time = real_time
        self._pool = pool
        self._lock = threading.RLock()
        self._dealers: dict[str, Dealer] = {}
        self._open: dict[str, OpenTable] = {}

    @property
    def tables(self) -> dict[str, Table]:
        """The open tables by id, as of the last step or move."""
        return {key: dealer.table for key, dealer in self._dealers.copy().items() if key in self._open}

    @property
    def followed(self) -> list[str]:
        """The listed tables, and all others that it knows and that may yet go on, as a stopped one will."""
        unfinished = [key for key, dealer in self._dealers.copy().items() if not dealer.finished]
        return list(dict.fromkeys([*self._open, *unfinished]))

    def dealer(self, table_id: str) -> Dealer:
        """Of any table, open or not, or NotFound."""
        if dealer := self._dealers.get(table_id):
            return dealer
        thinker = Thinker(self.system, self._bot, self._pool)
        dealer = Dealer(self.system, table_id, self._id, thinker, self._real_time, self.vitals)
        return self._dealers.setdefault(table_id, dealer)

    def step(self, *, look: bool = False) -> datetime | None:
        """Do all that is due now, and say when more will be."""
        return self.play_until(self.system.now(), look=look)

    def play_until(self, moment: datetime, *, look: bool = False) -> datetime | None:
        """Store all that is due by `moment`, even ahead of the clock, and say when more will be.

        An end is reported only once the clock has reached it; until then that is a moment due.
        `look` first reads what others have written: new tables, an operator's entries, another engine's.
        """
        with self._lock:
            look = look or self._should_look()

            def chores() -> Iterator[Chore]:
                if look:
                    yield self.read_list
                for table_id in self.followed:
                    yield partial(self.play_table, table_id, moment, look=look)
                yield self.post_bulletins

            return each_regardless(chores())

    def read_list(self) -> None:
        with self._lock:
            began = self.system.now()
            self._open = {table.id: table for table in open_tables(self.system)}
            self.looked_at = began
            self._forget_old_tables()
            if not self.followed:  # Otherwise it is the tables that it must be able to read.
                self.vitals.read(began)

    def play_table(
        self, table_id: str, moment: datetime | None = None, *, look: bool = True
    ) -> datetime | None:
        """One table's share of `play_until`. It waits neither for the list nor for another table."""
        dealer = self.dealer(table_id)
        if look:
            dealer.catch_up()
        due = dealer.play_until(moment or self.system.now())
        table = dealer.table
        if table.ended_at and table.ended_at > self.system.now():
            return table.ended_at
        if table.done:
            dealer.publish_secret()
            self._finish(table)
        return due

    def post_bulletins(self) -> None:
        self.reporter.report(dealer.table for dealer in self._dealers.copy().values())

    def join(self, table_id: str, player_id: str, cut: str = "") -> None:
        """Connect a player who needs no socket, or take their seat back."""
        dealer = self.dealer(table_id)
        dealer.join(dealer.seat_of(player_id), cut)

    def leave(self, table_id: str, player_id: str) -> None:
        dealer = self.dealer(table_id)
        seat = dealer.seat_of(player_id)
        if connection := dealer.connection_of(seat):
            dealer.leave(seat, connection)

    def move(self, table_id: str, player_id: str, move: Move) -> None:
        """Make a joined player's move at the turn that `tables` shows."""
        dealer = self.dealer(table_id)
        seat = dealer.seat_of(player_id)
        if not (connection := dealer.connection_of(seat)):
            raise NotNow("not_joined", "Join the table before moving.")
        dealer.move(seat, connection, dealer.table.turn_number, move)

    def hand_over(self) -> None:
        """Before a clean stop: each table with a player here waits for them to reach another engine."""
        each_regardless(dealer.hand_over for dealer in self._dealers.copy().values())

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Nothing happens at any table meanwhile: how a local run stages an outage."""
        with self._lock, ExitStack() as locks:
            for dealer in self._dealers.copy().values():
                locks.enter_context(dealer.lock)
            yield

    def _should_look(self) -> bool:
        """Seldom while tables play: an append finds out by itself when another has written first."""
        if not self._open or any(table.paused or table.done for table in self.tables.values()):
            return True
        return not self.looked_at or self.system.now() - self.looked_at >= LOOK_EVERY

    def _finish(self, table: Table) -> None:
        with self._lock:
            if listed := self._open.get(table.id):
                if table.ended_at:
                    self._report(listed)
                with suppress(ConditionFailed):
                    self.system.store.write(store.delist(listed))
                self._open = {key: other for key, other in self._open.items() if key != table.id}

    def _forget_old_tables(self) -> None:
        done = [key for key, dealer in self._dealers.copy().items() if dealer.finished]
        for table_id in done[:-ENDED_TABLES_KEPT]:
            del self._dealers[table_id]

    def _report(self, listed: OpenTable) -> None:
        try:
            self.system.client("stepfunctions").send_task_success(taskToken=listed.task_token, output="{}")
        except ClientError as error:
            # Another engine was first, or the execution was replaced and will bring a new token.
            if error.response["Error"]["Code"] not in STALE_TOKEN:
                raise
        log.info("A table has ended", table=listed.id)
