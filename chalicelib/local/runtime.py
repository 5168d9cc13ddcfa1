"""The driver: it does what is due, waits for rest, then jumps the clock to whatever is due next."""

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
from chalicelib.local.strands import Strands
from chalicelib.tournament.workflow.state_machine import STALE, definition

ENGINE_RETRY = timedelta(seconds=1)

Actor = Callable[[], datetime | None]
"""Someone outside the system: does what they want to do now, and says when they next will."""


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
        """Raise a background failure, which on AWS would only be logged and tried again."""
        self.wake_ups = 0
        self.heading_for = account.clock.now()
        """Where the present run will leave the clock."""
        self.scheduler = Scheduler(account.clock, NAME, self._wake)
        self._strands = Strands(account.clock)
        self._failures: list[Exception] = []
        self._driving = threading.RLock()
        self._patches = ExitStack()
        self._patches.enter_context(step_functions.running_on(self._strands, self._invoke_in_background))
        self.system.client("stepfunctions").create_state_machine(
            name=NAME, definition=json.dumps(definition(function_arn("step"))), roleArn=ROLE_ARN
        )

    def close(self) -> None:
        with self._driving:
            self._patches.close()

    def invoke(self, handler: str, event: Any) -> Any:
        return gateway.invoke(handler, event)

    def run_until(self, moment: datetime, *, sweep: bool = True) -> None:
        """Fire all that falls due by `moment`, each at its own time, and with `sweep` end on one."""
        with self._driving:
            self.scheduler.stir()
            self._run(moment)
            if sweep:
                self._wake("advance")
                self._run(self.clock.now())

    def be_down_until(self, moment: datetime) -> None:
        """Nothing of ours runs or answers on the way, and the first wake-up comes at `moment`."""
        with self._driving, self.engine.frozen():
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
        self.heading_for = moment
        due = self._come_to_rest(moment, look=True)
        while due <= moment or self.clock.now() < moment:
            self.clock.move_to(min(due, moment))
            due = self._come_to_rest(moment, look=False)

    def _come_to_rest(self, moment: datetime, *, look: bool) -> datetime:
        self.scheduler.fire_due()
        look |= self._strands.settle()
        engine_due = self._play_tables(moment, look=look)
        while self._strands.settle():
            engine_due = self._play_tables(moment, look=True)
        dues = [actor() for actor in self.actors]
        # What an actor did may have changed what the tables wait for, or ended one.
        dues.append(self._play_tables(moment, look=False) if self.actors else engine_due)
        failures, self._failures = self._failures, []
        if failures and self.strict:
            raise failures[0]
        return min(filter(None, (*dues, self._strands.next_due(), self.scheduler.next_due())))

    def _play_tables(self, moment: datetime, *, look: bool) -> datetime | None:
        # With nobody to interrupt them, tables can be played ahead of the clock, many moves a write.
        until = self.clock.now() if self.actors else max(moment, self.clock.now())
        try:
            with gateway.role("engine"):
                return self.engine.play_until(until, look=look)
        except Exception as failure:
            self._failures.append(failure)
            return self.clock.now() + ENGINE_RETRY

    def _wake(self, handler: str) -> None:
        self.wake_ups += 1
        with suppress(Exception):
            self._invoke_in_background(handler, {})

    def _invoke_in_background(self, handler: str, event: Any) -> Any:
        if handler != "advance":
            self.scheduler.stir()
        try:
            return self.invoke(handler, event)
        except Exception as failure:
            if type(failure).__name__ not in STALE:
                self._failures.append(failure)
            raise
