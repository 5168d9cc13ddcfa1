"""A clock that can be moved forward."""

import time
from datetime import UTC, datetime, timedelta

from chalicelib.core.system import Silence


class Clock:
    """The clock stands still between moves. With `running`, it keeps ticking after each move."""

    def __init__(self, start: datetime, *, running: bool = False) -> None:
        self.running = running
        self._anchor = (start.astimezone(UTC), time.monotonic())
        self.outages_from: tuple[datetime, ...] = ()
        self.silences: tuple[Silence, ...] = ()

    def now(self) -> datetime:
        instant, since = self._anchor
        return instant + timedelta(seconds=time.monotonic() - since) if self.running else instant

    def move_to(self, instant: datetime, *, outage: bool = False) -> None:
        """The clock never goes back. The time that it skips counts as uptime, unless `outage` is set."""
        if outage and instant > self.now():
            self.outages_from += (self.now(),)
        self._anchor = (max(instant.astimezone(UTC), self.now()), time.monotonic())

    def set_quiet(self, quiet: bool) -> None:
        """While the clock is quiet, the game is silent unless it really sends something, as on AWS."""
        is_quiet = bool(self.silences) and self.silences[-1].end is None
        if quiet and not is_quiet:
            self.silences += (Silence(start=self.now()),)
        elif is_quiet and not quiet:
            self.silences = (*self.silences[:-1], self.silences[-1]._replace(end=self.now()))

    def silence_around(self, moment: datetime) -> Silence:
        for start, end in self.silences:
            if start and start <= moment and (end is None or moment < end):
                return Silence(start, end)
        return Silence(moment, moment)

    def up_until(self, probed_at: datetime) -> datetime:
        return next((start for start in self.outages_from if start >= probed_at), max(probed_at, self.now()))
