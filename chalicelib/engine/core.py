"""The engine without its sockets. It is synchronous and thread-safe, and `server.py` calls it in loops."""

import secrets
import threading
from concurrent.futures import Executor
from contextlib import suppress
from datetime import datetime

from botocore.exceptions import ClientError

from chalicelib.core.aws.store import ConditionFailed
from chalicelib.core.formats import is_practice
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.engine.bot_runner import Bot, BotRunner
from chalicelib.engine.bulletin_poster import BulletinPoster
from chalicelib.engine.clock import TableClock
from chalicelib.engine.health import Health
from chalicelib.engine.reachability import OutageCheck, ReachabilityCheck
from chalicelib.engine.referee import Referee
from chalicelib.engine.table_runner import TableRunner
from chalicelib.tables import store
from chalicelib.tables.service import open_tables
from chalicelib.tables.store import OpenTable
from chalicelib.tournament.outages.health_check import ask_api, ask_engine

ENDED_TABLES_KEPT = 20
STALE_TOKEN = {"TaskTimedOut", "InvalidToken", "TaskDoesNotExist"}


class Engine:
    def __init__(
        self,
        system: System,
        bot: Bot,
        pool: Executor | None,
        clock_type: type[TableClock] = TableClock,
        check_type: type[ReachabilityCheck] = ReachabilityCheck,
    ) -> None:
        """The bot thinks in `pool`, if there is one. Local runs hand in their own clock and check."""
        self.system = system
        self.health = Health(system.now)
        self.checks = (check_type(system, ask_engine), check_type(system, ask_api))
        self._id = secrets.token_hex(4)
        self.bulletins = BulletinPoster(system, self._id)
        self._bot = bot
        self._pool = pool
        self.practice_pool = pool
        """Where the bots of practice tables think. With a pool of their own, they delay no real table's."""
        self._clock_type = clock_type
        self._outage_check = OutageCheck(system)
        self._lock = threading.RLock()
        self._runners: dict[str, TableRunner] = {}
        self._open: dict[str, OpenTable] = {}

    @property
    def followed(self) -> list[str]:
        """The ids of the open tables, and of any others that may yet go on, such as a stopped table.

        A practice table is never listed as open, so only an engine that its player has reached follows it.
        """
        unfinished = [key for key, runner in self._runners.copy().items() if not runner.finished]
        return list(dict.fromkeys([*self._open, *unfinished]))

    def runner(self, table_id: str) -> TableRunner:
        """The table need not be open. Raises NotFound if it does not exist."""
        if runner := self._runners.get(table_id):
            return runner
        referee = Referee(self._id, self._clock_type(self.system), *self.checks, self._outage_check)
        bot = BotRunner(self.system, self._bot, self.practice_pool if is_practice(table_id) else self._pool)
        return self._runners.setdefault(
            table_id, TableRunner(self.system, table_id, referee, bot, self.health)
        )

    def read_list(self) -> None:
        """Learn which tables are open."""
        with self._lock:
            began = self.system.now()
            self._open = {table.id: table for table in open_tables(self.system)}
            finished = [key for key, runner in self._runners.copy().items() if runner.finished]
            for table_id in finished[:-ENDED_TABLES_KEPT]:
                del self._runners[table_id]
            # While a table is in play, the engine is healthy only if it can read that table's log too.
            if all(key in self._runners and self._runners[key].table.done for key in self.followed):
                self.health.record_read(began)

    def play_table(self, table_id: str) -> datetime | None:
        """Read the table's log and store what is due. Returns when more will be due."""
        runner = self.runner(table_id)
        runner.catch_up()
        due = runner.play()
        if runner.table.done:
            self.finish(runner)
        return due

    def finish(self, runner: TableRunner) -> None:
        """Publish the secret of a table that is done, report its end, and take it off the list."""
        runner.publish_secret()
        with self._lock:
            if listed := self._open.get(runner.table.id):
                if runner.table.ended_at:
                    self._report_end(listed)
                with suppress(ConditionFailed):
                    self.system.store.write(store.delist(listed))
                self._open = {key: other for key, other in self._open.items() if key != listed.id}

    def post_bulletins(self) -> None:
        runners = self._runners.copy().items()
        self.bulletins.post_news(runner.table for table_id, runner in runners if not is_practice(table_id))

    def hand_over(self) -> None:
        """Before a clean stop, make each table wait for this engine's players to reach another engine."""
        for table_id, runner in self._runners.copy().items():
            try:
                runner.hand_over()
            except Exception:
                log.exception("A table could not be handed over", table=table_id)

    def _report_end(self, listed: OpenTable) -> None:
        try:
            self.system.client("stepfunctions").send_task_success(taskToken=listed.task_token, output="{}")
        except ClientError as error:
            # Another engine was first, or the execution was replaced and will bring a new token.
            if error.response["Error"]["Code"] not in STALE_TOKEN:
                raise
        log.info("A table has ended", table=listed.id)
