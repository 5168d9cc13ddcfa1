"""Threads that run one at a time, only when asked to, and wait on our clock.

moto runs a state machine on threads that sleep in real time. On strands the same code is repeatable,
never sleeps, and is known to be at rest when `settle` returns.
"""

import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from chalicelib.local.clock import Clock


class Strand:
    """Stands in for `threading.Thread`."""

    def __init__(
        self, strands: "Strands", target: Callable[..., None], args: tuple[Any, ...] = (), **_: Any
    ) -> None:
        self.owner: object = strands.owner
        self.ready: Callable[[], bool] = lambda: True
        self.until: datetime | None = None
        self.cancelled = False
        self.turn = threading.Semaphore(0)
        self._strands = strands
        self._work = partial(target, *args)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()
        self._strands.alive.append(self)

    def is_alive(self) -> bool:
        return self in self._strands.alive

    def join(self, timeout: float | None = None) -> None:
        self._strands.wait(lambda: not self.is_alive(), timeout)

    def take_turn(self) -> None:
        self.turn.acquire()
        if self.cancelled:
            raise Cancelled

    def _run(self) -> None:
        self._strands.here.strand = self
        try:
            self.take_turn()
            self._strands.here.owner = self.owner
            self._work()
        except Cancelled:
            pass
        finally:
            self._strands.alive.remove(self)
            self._strands.baton.release()


class Signal:
    """Stands in for `threading.Event`."""

    def __init__(self, strands: "Strands") -> None:
        self._strands = strands
        self._set = False

    def set(self) -> None:
        self._set = True

    def wait(self, timeout: float | None = None) -> bool:
        self._strands.wait(lambda: self._set, timeout)
        return self._set


class Cancelled(BaseException):
    """Unwinds a strand, past any `except Exception`."""


class Strands:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.alive: list[Strand] = []
        self.here = threading.local()
        self.baton = threading.Semaphore(0)

    @property
    def owner(self) -> object:
        """Whom new strands belong to: set it in `here`, and their own strands inherit it."""
        return getattr(self.here, "owner", None)

    def wait(self, ready: Callable[[], bool], seconds: float | None) -> None:
        """Park the calling strand until `ready()`, or for that long on our clock."""
        strand: Strand = self.here.strand
        strand.ready = ready
        strand.until = None if seconds is None else self.clock.now() + timedelta(seconds=seconds)
        self.baton.release()
        strand.take_turn()

    def cancel(self, owner: object) -> None:
        for strand in list(self.alive):
            strand.cancelled |= strand.owner is owner

    def settle(self) -> bool:
        """Run strands, oldest first, until all are parked or ended. Says whether any ran."""
        ran = False
        while strand := next(filter(self._can_run, list(self.alive)), None):
            strand.turn.release()
            ran = self.baton.acquire()
        return ran

    def next_due(self) -> datetime | None:
        dues = (self.clock.now() if self._can_run(strand) else strand.until for strand in list(self.alive))
        return min(filter(None, dues), default=None)

    def _can_run(self, strand: Strand) -> bool:
        return strand.cancelled or strand.ready() or bool(strand.until and strand.until <= self.clock.now())
