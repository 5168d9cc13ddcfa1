"""A clock that can be moved forward."""

import time
from datetime import UTC, datetime, timedelta


class Clock:
    """Stands still between moves, or with `running` goes on from wherever it was moved."""

    def __init__(self, start: datetime, *, running: bool = False) -> None:
        self.running = running
        self._anchor = (start.astimezone(UTC), time.monotonic())

    def now(self) -> datetime:
        instant, since = self._anchor
        return instant + timedelta(seconds=time.monotonic() - since) if self.running else instant

    def move_to(self, instant: datetime) -> None:
        """Never backwards: a moment already past leaves the clock where it is."""
        self._anchor = (max(instant.astimezone(UTC), self.now()), time.monotonic())
