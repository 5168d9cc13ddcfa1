"""The local runtime as it is deployed, with every invocation exposed to faults and outages."""

from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

from chalicelib.core.calendar import day_of
from chalicelib.core.errors import Refusal
from chalicelib.local import gateway
from chalicelib.local.loopback import HttpReply
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.advance import open_seasons
from tests.simulation.direct import DirectClient
from tests.simulation.faults import TRANSIENT, Died, Down, Faults, Unanswered
from tests.simulation.finalists import Finalists
from tests.simulation.fleet import Fleet
from tests.simulation.sweeps import Sweeps
from tests.simulation.threads import Lock, Threads
from tests.simulation.weather import Weather

CHANCE = {"advance": 0.012, "engine": 0.004, "step": 0.06, "intake": 0.05, "ops": 0.03, "api": 0.07}
STOPPED_BY = {"api": ("Lambda", "front door"), "intake": ("Lambda", "consumer"), "engine": ()}


class StormyRuntime(Runtime):
    def __init__(self, account, dice):
        super().__init__(account)
        self.violations = []
        self.against_step = None
        """What races a step of the state machine, given its event."""
        self.threads = Threads(self._virtual_threads)
        self.faults = Faults(dice, self.clock.now, self.threads.pause)
        self.weather = Weather(self.faults, self.threads, self.clock.now)
        self.fleet, self.finalists, self.sweeps = Fleet(self), Finalists(self), Sweeps(self)
        self.weather.on_change = self._weather_changed
        self.system.store.client = DirectClient(account.emulators)
        self.system.up_until = self.sweeps.vouch
        self.calm_request, self.request = self.request, self._request
        account.emulators.interceptors += [self.fleet, self.faults, self.weather]
        locks = SimpleNamespace(RLock=partial(Lock, self.threads))
        for module in ("core", "table_runner"):
            self._patches.enter_context(patch(f"chalicelib.engine.{module}.threading", locks))
        keys = account.issuer.server.answer
        account.issuer.server.answer = lambda request: (
            HttpReply(503, {}, b"") if self.weather.down("issuer") else keys(request)
        )
        self.system.tokens.load_keys()

    def step(self, limit):
        """Move to whatever is due next, or to `limit`, and do it."""
        dues = (limit, self.sweeps.next_at, self._virtual_threads.next_due(), self.scheduler.next_due())
        self.clock.move_to(min(filter(None, dues)))
        self._virtual_threads.run_until_idle()
        self.scheduler.fire_due()
        self.sweeps.run_if_due()

    def exposed(self, name, work, twin=None, task=None):
        """Run one invocation. A failure with no fault to excuse it is a violation."""

        def again():
            with suppress(Exception):
                self.exposed(name, twin or work)

        if spell := self.weather.down(*STOPPED_BY.get(name, ("Lambda",))):
            raise Down(spell)
        with self.faults.invocation(None if task else again, CHANCE[name], task) as invocation:
            try:
                return work()
            except Died:
                self._bury(task)
                raise Unanswered from None
            except Exception as failure:
                if isinstance(failure, Refusal) or type(failure).__name__ == "StaleAttempt":
                    raise
                if invocation.outage:
                    raise Down(invocation.outage) from failure
                if set(invocation.suffered) <= TRANSIENT:
                    self.violations.append(f"{name} failed after {invocation.suffered}: {failure!r}")
                raise

    def invoke(self, handler, event):
        while handler == "step" and (spell := self.weather.down("Step Functions")):
            self.threads.wait(lambda: spell not in self.weather.active)
        raced = handler == "step" and self.faults.dice.random() < 0.5
        rival = partial(self.against_step, event) if raced else None
        try:
            return self.exposed(handler, lambda: gateway.invoke(handler, event), rival)
        finally:
            if handler in ("step", "ops"):
                self.sweeps.stir(120)
            with self.faults.unseen():
                self.finalists.come_to_new_tables()

    def _request(self, *request, **who):
        def answered():
            reply = self.calm_request(*request, **who)
            if reply.status >= 500 or reply.status == 401:
                raise Unanswered(request[:2])
            return reply

        return self.exposed("api", answered)

    def _reach(self, url):
        to_the_api = url.startswith(self.system.settings.web_url)
        if spell := self.weather.down(*(STOPPED_BY["api"] if to_the_api else ("load balancer",))):
            self.faults.running.stopped_by(spell)
            raise ConnectionError
        if self.sweeps.probe_fails and not self.faults.running.task:
            raise ConnectionError
        if to_the_api:
            return super()._reach(url)
        if not any(task.engine.health.healthy for task in self.fleet.behind_the_balancer()):
            raise ConnectionError
        return b""

    def _wake(self, handler):
        if len(open_seasons(self.system)) == 1 and day_of(self.clock.now()).weekday() != 0:
            return  # Between two finals, only Monday has anything to do.
        self.sweeps.stir(self.faults.dice.uniform(1, 180) if self.faults.strike("late schedule", 0.1) else 0)

    def _weather_changed(self, spell):
        self._start_cold()
        self.fleet.scale()
        self.fleet.roused_at = self.clock.now()
        self.sweeps.stir(self.faults.dice.uniform(0, 55))

    def _bury(self, task):
        if not task:
            self._start_cold()
        elif not task.dead:
            self.faults.counts["engine death"] += 1
            self.faults.counts["death"] -= 1
            task.die()

    def _start_cold(self):
        self.system.cache.clear()
        if self.weather.down("issuer"):
            vars(self.system).pop("tokens", None)
