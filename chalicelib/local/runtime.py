"""Drives a local run: it does everything that is due, and then moves the clock to the next due time."""

import json
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from chalicelib.local import gateway, step_functions
from chalicelib.local.account import NAME, ROLE_ARN, Account, function_arn
from chalicelib.local.engine import VirtualEngine
from chalicelib.local.scheduler import Scheduler
from chalicelib.local.threads import VirtualThreads
from chalicelib.tournament.workflow.state_machine import STALE, definition

ENGINE_RETRY = timedelta(seconds=1)

Actor = Callable[[], datetime | None]
"""A simulated person or server. A call does what they want to do now, and returns when they next act."""


class Runtime:
    def __init__(self, account: Account, engine: VirtualEngine | None = None) -> None:
        self.account = account
        self.system = account.system
        self.clock = account.clock
        self.engine = engine or VirtualEngine(account.system)
        self.gateway = gateway.Gateway(account.issuer)
        self.request = self.gateway.request
        self.system.reach = self._reach
        self.actors: list[Actor] = []
        self.strict = True
        """Whether to raise a background failure. On AWS it would only be logged, and tried again."""
        self.wake_ups = 0
        """How often `advance` has been called."""
        self.target_time = account.clock.now()
        """The time at which the current `run_until` will stop."""
        self.scheduler = Scheduler(account.clock, NAME, self._wake)
        self._virtual_threads = VirtualThreads(account.clock)
        self._failures: list[Exception] = []
        self._lock = threading.RLock()
        self._patches = ExitStack()
        self._patches.enter_context(
            step_functions.running_on(self._virtual_threads, self._invoke_in_background)
        )
        self.system.client("stepfunctions").create_state_machine(
            name=NAME, definition=json.dumps(definition(function_arn("step"))), roleArn=ROLE_ARN
        )

    def close(self) -> None:
        with self._lock:
            self._patches.close()

    def invoke(self, handler: str, event: Any) -> Any:
        return gateway.invoke(handler, event)

    def run_until(self, moment: datetime, *, sweep: bool = True) -> None:
        """Do everything that is due by `moment`, each at its own time. With `sweep`, end with a sweep."""
        with self._lock:
            self.scheduler.rearm_sweep()
            self._run(moment)
            if sweep:
                self._wake("advance")
                self._run(self.clock.now())

    def be_down_until(self, moment: datetime) -> None:
        """Simulate an outage: nothing runs or answers until `advance` is called at `moment`."""
        with self._lock, self.engine.frozen():
            self.clock.move_to(moment, outage=True)
            self._wake("advance")
        self.run_until(moment)

    def _reach(self, url: str) -> bytes:
        """The engine is in this process, so only the API can fail."""
        if not url.startswith(self.system.settings.web_url):
            return b""
        reply = self.gateway.request("GET", urlsplit(url).path)
        if reply.status != 200:
            raise ConnectionError(f"HTTP {reply.status}")
        return json.dumps(reply.json).encode()

    def _run(self, moment: datetime) -> None:
        self.target_time = moment
        due = self._do_what_is_due(moment, look=True)
        while due <= moment or self.clock.now() < moment:
            self.clock.move_to(min(due, moment))
            due = self._do_what_is_due(moment, look=False)

    def _do_what_is_due(self, moment: datetime, *, look: bool) -> datetime:
        self.scheduler.fire_due()
        look |= self._virtual_threads.run_until_idle()
        engine_due = self._play_tables(moment, look=look)
        while self._virtual_threads.run_until_idle():
            engine_due = self._play_tables(moment, look=True)
        due_times = [actor() for actor in self.actors]
        # An actor may have changed what a table waits for, or ended a table.
        due_times.append(self._play_tables(moment, look=False) if self.actors else engine_due)
        failures, self._failures = self._failures, []
        if failures and self.strict:
            raise failures[0]
        return min(filter(None, (*due_times, self._virtual_threads.next_due(), self.scheduler.next_due())))

    def _play_tables(self, moment: datetime, *, look: bool) -> datetime | None:
        # Without actors nothing can interrupt a table, so we play ahead and store many moves in one write.
        until = self.clock.now() if self.actors else max(moment, self.clock.now())
        try:
            with gateway.role("engine"):
                return self.engine.step(until, look=look)
        except Exception as failure:
            self._failures.append(failure)
            return self.clock.now() + ENGINE_RETRY

    def _wake(self, handler: str) -> None:
        self.wake_ups += 1
        with suppress(Exception):
            self._invoke_in_background(handler, {})

    def _invoke_in_background(self, handler: str, event: Any) -> Any:
        if handler != "advance":
            self.scheduler.rearm_sweep()
        try:
            return self.invoke(handler, event)
        except Exception as failure:
            if type(failure).__name__ not in STALE:
                self._failures.append(failure)
            raise
