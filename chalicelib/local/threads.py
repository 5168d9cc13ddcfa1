"""Threads that run one at a time, only when `run_until_idle` is called, and that wait on our clock.

moto runs a state machine on real threads that sleep in real time. On these threads the same code always
runs in the same order and never sleeps, and we can tell when it has nothing more to do.
"""

import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from chalicelib.local.clock import Clock


class VirtualThread:
    """Stands in for `threading.Thread`."""

    def __init__(
        self, threads: "VirtualThreads", target: Callable[..., None], args: tuple[Any, ...] = (), **_: Any
    ) -> None:
        self.owner: object = threads.owner
        self.ready: Callable[[], bool] = lambda: True
        self.wakes_at: datetime | None = None
        self.cancelled = False
        self.turn = threading.Semaphore(0)
        self._threads = threads
        self._work = partial(target, *args)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()
        self._threads.alive.append(self)

    def is_alive(self) -> bool:
        return self in self._threads.alive

    def join(self, timeout: float | None = None) -> None:
        self._threads.wait(lambda: not self.is_alive(), timeout)

    def wait_for_turn(self) -> None:
        self.turn.acquire()
        if self.cancelled:
            raise Cancelled

    def _run(self) -> None:
        self._threads.local.thread = self
        try:
            self.wait_for_turn()
            self._threads.local.owner = self.owner
            self._work()
        except Cancelled:
            pass
        finally:
            self._threads.alive.remove(self)
            self._threads.turn_ended.release()


class VirtualEvent:
    """Stands in for `threading.Event`."""

    def __init__(self, threads: "VirtualThreads") -> None:
        self._threads = threads
        self._set = False

    def set(self) -> None:
        self._set = True

    def wait(self, timeout: float | None = None) -> bool:
        self._threads.wait(lambda: self._set, timeout)
        return self._set


class Cancelled(BaseException):
    """Ends a thread. It is not an `Exception`, so the thread's own handlers do not catch it."""


class VirtualThreads:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.alive: list[VirtualThread] = []
        self.local = threading.local()
        self.turn_ended = threading.Semaphore(0)

    @property
    def owner(self) -> object:
        """The owner of any thread that the caller starts. Set `local.owner`, and new threads inherit it."""
        return getattr(self.local, "owner", None)

    def wait(self, ready: Callable[[], bool], seconds: float | None) -> None:
        """Block the calling thread until `ready()` is true, or until `seconds` have passed on our clock."""
        thread: VirtualThread = self.local.thread
        thread.ready = ready
        thread.wakes_at = None if seconds is None else self.clock.now() + timedelta(seconds=seconds)
        self.turn_ended.release()
        thread.wait_for_turn()

    def cancel(self, owner: object) -> None:
        for thread in list(self.alive):
            if thread.owner is owner:
                thread.cancelled = True

    def run_until_idle(self) -> bool:
        """Run the threads, oldest first, until each is waiting or has ended. Returns whether any ran."""
        ran = False
        while thread := next(filter(self._can_run, list(self.alive)), None):
            thread.turn.release()
            self.turn_ended.acquire()
            ran = True
        return ran

    def next_due(self) -> datetime | None:
        times = (self.clock.now() if self._can_run(each) else each.wakes_at for each in list(self.alive))
        return min(filter(None, times), default=None)

    def _can_run(self, thread: VirtualThread) -> bool:
        timed_out = thread.wakes_at is not None and thread.wakes_at <= self.clock.now()
        return thread.cancelled or thread.ready() or timed_out
