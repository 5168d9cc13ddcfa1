"""The local runtime, with every invocation exposed to faults."""

from datetime import timedelta
from functools import partial

from chalicelib.engine.core import Engine
from chalicelib.local import gateway
from chalicelib.local.runtime import ENGINE_RETRY, Runtime
from tests.simulation.faults import TRANSIENT, Died, Faults

CHANCE = {"advance": 0.025, "engine": 0.06, "step": 0.1, "intake": 0.05, "ops": 0.04, "api": 0.09}
MAIL_RETRY = timedelta(minutes=6)
EXPECTED = {"StaleAttempt", "NotNow", "NotYours"}


class Unanswered(Exception):
    """All that the caller of a function that died or failed can know."""


class StormyRuntime(Runtime):
    def __init__(self, account, dice):
        super().__init__(account)
        self.strict = False
        self.faults = Faults(dice, account.clock.now)
        self.violations = []
        self.against_scoring = None
        """What races the scoring of a table, given its season and id."""
        self.schedules_lost_until = account.clock.now()
        self.calm_request, self.request = self.request, self._request
        account.emulators.interceptors.append(self.faults)

    def exposed(self, name, work, twin=None):
        """Run one invocation. A failure with no fault to excuse it is a violation."""

        def again():
            try:
                self.exposed(name, twin or work)
            except Exception:
                return

        with self.faults.invocation(again, CHANCE[name]) as invocation:
            try:
                return work()
            except Died:
                self._start_cold(name)
                raise Unanswered from None
            except Exception as failure:
                if set(invocation.suffered) <= TRANSIENT and type(failure).__name__ not in EXPECTED:
                    self.violations.append(f"{name} failed after {invocation.suffered}: {failure!r}")
                raise

    def invoke(self, handler, event):
        scoring = handler == "step" and event["step"] == "score"
        rival = partial(self.against_scoring, event["season"], event["table_id"]) if scoring else None
        return self.exposed(handler, lambda: gateway.invoke(handler, event), rival)

    def _request(self, *request, **who):
        def answered():
            reply = self.calm_request(*request, **who)
            if reply.status >= 500:
                raise Unanswered(request[:2])
            return reply

        return self.exposed("api", answered)

    def _wake(self, handler):
        now, faults = self.clock.now(), self.faults
        if now < self.schedules_lost_until:
            faults.counts["lost schedule"] += 1
            return
        if faults.strike("late schedule", 0.08):
            self.system.wake_at(now + timedelta(seconds=faults.dice.randrange(1, 900)))
            return
        failures, mails = len(self._failures), (len(faults.mails), faults.counts["SES refusal"])
        for _ in range(1 + faults.strike("doubled schedule", 0.05)):
            super()._wake(handler)
        # The sweeps that the local scheduler skips as idle would have work to do now.
        if len(self._failures) > failures or mails != (len(faults.mails), faults.counts["SES refusal"]):
            self.system.wake_at(now + MAIL_RETRY)

    def _play_tables(self, moment, *, look):
        def play(engine):
            with gateway.role("engine"):
                return engine.play_until(max(moment, self.clock.now()), look=look)

        try:
            return self.exposed("engine", lambda: play(self.engine), lambda: self._rival_engine(moment))
        except Exception:
            return self.clock.now() + ENGINE_RETRY

    def _rival_engine(self, moment):
        """A second task, whose bot plays other cards, so that a fork in a log would show."""
        with gateway.role("engine"):
            Engine(self.system, lambda view, rng: view.legal[-1]).play_until(moment, look=True)

    def _start_cold(self, name):
        if name == "engine":
            self.faults.counts["engine death"] += 1
            self.faults.counts["death"] -= 1
            self.engine = Engine(self.system)
        self.system.cache.clear()
