"""Whether those who are missing from a table could have reached it, by the record of our uptime."""

from datetime import datetime, timedelta

from chalicelib.core.system import System, log
from chalicelib.core.uptime import UPTIME, Uptime, effective_uptime
from chalicelib.tables.clocks import stopped_by
from chalicelib.tables.table import Table

READ_EVERY = timedelta(seconds=5)
PROOF_LASTS = timedelta(seconds=150)
"""A sweep can be a minute late. When none runs, the API is probably down with it."""


class ReachabilityCheck:
    def __init__(self, system: System) -> None:
        self.stands = False
        self.may_clear_at: datetime | None = None
        """None after an outage, since then the table has to be stopped and opened again."""
        self.wait_until: datetime | None = None
        """The end of the usual wait, counted from when the doubt cleared."""
        self._system = system
        self._stored: Uptime | None = None
        self._readable = False
        self._read_at: datetime | None = None

    def forget(self) -> None:
        self._read_at = None

    def drop(self) -> None:
        """For a table that misses nobody, which has no need of the record."""
        self.stands, self.may_clear_at, self.wait_until = False, None, None

    def weigh(self, table: Table) -> None:
        self._read_if_stale()
        now, stood = self._system.now(), self.stands
        uptime = effective_uptime(self._system, self._stored)
        stopped = self._readable and stopped_by(table, uptime, now) is not None
        proved = self._readable and uptime.is_up(now) and now - uptime.up_at < PROOF_LASTS
        self.stands = stopped or not proved
        self.may_clear_at = now + READ_EVERY if self.stands and not stopped else None
        if table.all_connected:
            self.wait_until = None
        elif stood and not self.stands:
            self.wait_until = now + timedelta(seconds=table.opening.rules.table_wait_seconds)

    def _read_if_stale(self) -> None:
        if self._read_at and self._system.now() - self._read_at < READ_EVERY:
            return
        try:
            self._stored, self._readable = self._system.store.load(UPTIME, Uptime), True
        except Exception:
            log.exception("The record of our uptime cannot be read")
            self._readable = False
        self._read_at = self._system.now()
