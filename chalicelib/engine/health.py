"""Whether this engine can do its work, judged by its own calls to the store."""

from collections.abc import Callable
from datetime import datetime, timedelta

UNHEALTHY_AFTER = timedelta(minutes=1)
SLOWEST_CALL = timedelta(seconds=2)
"""This is generous, so that a slow store does not get every task replaced while play can still go on."""


class Health:
    def __init__(self, now: Callable[[], datetime]) -> None:
        self._now = now
        self._read_at: datetime | None = None
        self._bad_writes: tuple[datetime, datetime] | None = None
        """The first and the latest slow or failed write since the last good one."""

    @property
    def healthy(self) -> bool:
        now = self._now()
        first, latest = self._bad_writes or (now, now)
        cannot_write = now - latest < UNHEALTHY_AFTER <= latest - first
        return self._read_at is not None and now - self._read_at < UNHEALTHY_AFTER and not cannot_write

    def record_read(self, began: datetime, calls: int = 1) -> None:
        if self._now() - began <= calls * SLOWEST_CALL:
            self._read_at = self._now()

    def record_write(self, began: datetime) -> None:
        if self._now() - began <= SLOWEST_CALL:
            self._bad_writes = None
        else:
            self.record_failed_write()

    def record_failed_write(self) -> None:
        now = self._now()
        first, latest = self._bad_writes or (now, now)
        self._bad_writes = (first if now - latest < UNHEALTHY_AFTER else now, now)
