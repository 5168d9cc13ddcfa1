"""How the engine finds out whether players can reach us, before it acts against one of them."""

from collections.abc import Callable
from datetime import datetime, timedelta

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.tables.table import Table
from chalicelib.tournament.outages.health_check import error_of
from chalicelib.tournament.outages.questions import delay_of_table
from chalicelib.tournament.outages.store import UPTIME, uptime_of
from chalicelib.tournament.outages.uptime import Uptime

REPEAT_EVERY = timedelta(seconds=5)
SOCKET_READ_SECONDS = 0.1
"""A check first waits this long. If the process was frozen, moves sent in time are still in its sockets."""


class ReachabilityCheck:
    """Asks one public address, as a player would.

    Tables only request a check and read its result. It runs in a loop of its own, so it blocks no table.
    """

    def __init__(self, system: System, ask: Callable[[System], None]) -> None:
        self.requested = False
        self.failing = False
        self._system = system
        self._ask = ask
        self._latest: tuple[datetime, datetime] | None = None
        """When the latest check began and ended."""
        self._unanswered_since: datetime | None = None

    def request(self) -> None:
        self.requested = True

    def keep_fresh(self) -> None:
        if not self._latest or self._system.now() - self._latest[1] >= REPEAT_EVERY:
            self.request()

    def passed_after(self, deadline: datetime) -> datetime | None:
        """When a check that began after the deadline passed. If there is no such check, one is requested."""
        if self._latest and self._latest[0] >= deadline and not self.failing:
            return self._latest[1]
        self.request()
        return None

    def run(self) -> None:
        """Check the address if that was requested. One that does not answer is watched until it does."""
        if self._unanswered_since:
            self.keep_fresh()
        if not self.requested:
            return
        began = self._system.now()
        self._system.sleep(SOCKET_READ_SECONDS)
        if self._answers(began):
            self._unanswered_since, self.failing = None, False
        else:
            self._unanswered_since = self._unanswered_since or began
            self.failing = not self._sweep_got_through(self._unanswered_since)
        self._latest, self.requested = (began, self._system.now()), False

    def _answers(self, began: datetime) -> bool:
        if error := error_of(lambda: self._ask(self._system)):
            log.warning(
                "The engine could not reach a public address", check=self._ask.__name__, error=repr(error)
            )
            return False
        return self._system.now() - began < REPEAT_EVERY  # A long silence was a fault too.

    def _sweep_got_through(self, since: datetime) -> bool:
        """If so, or if an operator has declared us up, the fault is in this check and must not stop play."""
        try:
            uptime = self._system.store.load(UPTIME, Uptime)
        except Exception:
            log.exception("The uptime record cannot be read")
            return False
        return uptime is not None and uptime.up_at > since and uptime.is_up(self._system.now())


class OutageCheck:
    """After an outage a table goes on only at a time that its players are told, so the sweep must stop it."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._uptime: Uptime | None = None
        self._read_at: datetime | None = None

    def stops(self, table: Table) -> bool:
        now = self._system.now()
        if not self._read_at or now - self._read_at >= REPEAT_EVERY:
            self._read_at = now
            try:
                self._uptime = uptime_of(self._system)
            except Exception:
                log.exception("The uptime record cannot be read")
        return self._uptime is None or delay_of_table(self._uptime, table.reachable_until, now) is not None
