"""The sweep runs every minute, and nearly always finds nothing to do. This runs those that may not.

It reads our stored state, but only to choose when to sweep.
"""

from contextlib import suppress

from chalicelib.local import gateway
from chalicelib.tournament.finals.store import recent_weekends
from chalicelib.tournament.outages.store import UPTIME
from chalicelib.tournament.outages.uptime import Uptime
from chalicelib.tournament.outbox.mail import queued
from tests.simulation.faults import Down
from tests.simulation.weather import API_DOWN, DAY, MINUTE, NO_SWEEPS, SECOND


class Sweeps:
    def __init__(self, runtime):
        self.runtime, self.faults, self.weather = runtime, runtime.faults, runtime.weather
        self.now = runtime.clock.now
        self.next_at = self.now()
        self.after_each = lambda: None
        self.probe_fails = False
        """This sweep's probe gets no answer, although players do. It never happens twice running."""
        self._died_at = []
        self._pause, self._situation = MINUTE, None
        for name in ("sweep", "day-close"):
            del runtime.scheduler._stored[name]

    def stir(self, seconds=60):
        """Something has happened, so the next sweep is worth running."""
        at = self.now() + seconds * SECOND
        self.next_at = min(self.next_at or at, at)

    def vouch(self, probed_at):
        """A good probe stands for the skipped ones after it, until one of those would have been lost."""
        spells = self.weather.struck_between(probed_at + SECOND / 1000, self.now(), API_DOWN + NO_SWEEPS)
        ends = [*(spell.start for spell in spells), *(at for at in self._died_at if at >= probed_at)]
        return max(probed_at, min(ends, default=self.now()))

    def run_if_due(self):
        if self.next_at and self.next_at <= self.now():
            self.next_at = None
            self.runtime.fleet.rouse()
            if self.weather.down(*NO_SWEEPS):
                self.faults.counts["lost schedule"] += 1
                return
            for _ in range(1 + self.faults.strike("doubled schedule", 0.03)):
                self.run()

    def run(self):
        runtime, began, hopeless, failed = self.runtime, self.now(), [], True
        self.probe_fails = not self.probe_fails and self.faults.strike("failed probe", 0.1)

        def advance():
            try:
                gateway.invoke("advance", {})
            finally:
                hopeless.append(self.faults.running.outage and not self.faults.running.dead)

        try:
            with suppress(Down):
                runtime.exposed("advance", advance)
                failed = False
        except Exception:
            self._died_at.append(began)
            self.faults.mishaps.append(began)
        with self.faults.unseen():
            runtime.finalists.come_to_new_tables()
            self._plan_the_next(failed, hopeless=bool(hopeless and hopeless[-1]))
            self.after_each()

    def _plan_the_next(self, failed, hopeless):
        system, now = self.runtime.system, self.now()
        weekends = [weekend for weekend in recent_weekends(system) if not weekend.settled]
        uptime = system.store.load(UPTIME, Uptime)
        situation = weekends, self.weather.active, uptime and uptime.failure
        self._pause = min(self._pause * 6, DAY) if hopeless and situation == self._situation else MINUTE
        self._situation = situation
        moments = []
        if failed or not uptime or uptime.failure:
            moments.append(now + self._pause)
        for mail in (mail for mail in queued(system) if not mail.done_at):
            hopeless = f"{mail.player_id}@example.com" in self.faults.unsendable and mail.tries >= 2
            pause = max(14 * MINUTE, now - mail.owed_at) if hopeless else self._pause
            if mail.tried_at and now - mail.tried_at > 10 * MINUTE:  # The sweeps are passing it over.
                pause = max(pause, now - mail.tried_at)
            moments.append(max(now + pause, mail.retry_at or now))
        for weekend in weekends:
            if weekend.under_way or weekend.ending:
                moments.append(now + max(self._pause, 2 * MINUTE))
            elif not weekend.held:
                due = weekend.starts_at(weekend.next_number)
                offsets = (-15, 0, 3) if self.weather.active else (3,)
                ahead = [due + minutes * MINUTE for minutes in offsets if due + minutes * MINUTE > now]
                moments += ahead or [now + self._pause]
        for moment in moments:
            self.stir((moment - now).total_seconds())
