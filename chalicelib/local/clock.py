"""A clock that can be moved forward."""

import time
from datetime import UTC, datetime, timedelta


class Clock:
    """Stands still between moves, or with `running` goes on from wherever it was moved."""

    def __init__(self, start: datetime, *, running: bool = False) -> None:
        self.running = running
        self._anchor = (start.astimezone(UTC), time.monotonic())
        self.outages_from: tuple[datetime, ...] = ()

    def now(self) -> datetime:
        instant, since = self._anchor
        return instant + timedelta(seconds=time.monotonic() - since) if self.running else instant

    def move_to(self, instant: datetime, *, outage: bool = False) -> None:
        """Never backwards. A jump stands for the sweeps that it skips, unless it is an `outage`."""
        if outage and instant > self.now():
            self.outages_from += (self.now(),)
        self._anchor = (max(instant.astimezone(UTC), self.now()), time.monotonic())

    def up_until(self, probed_at: datetime) -> datetime:
        return next((start for start in self.outages_from if start >= probed_at), max(probed_at, self.now()))
