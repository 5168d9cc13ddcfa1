"""The engine's two tasks as they are deployed, with a loop for the list, each table and each check."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial

from chalicelib.engine.core import Engine
from chalicelib.local import gateway
from chalicelib.local.engine import quick_bot
from tests.simulation.faults import WRITES, Unanswered
from tests.simulation.weather import OUTAGES, SECOND

BOTS = (quick_bot, lambda view, rng: view.legal[-1])
"""They play different cards, so that a fork in a log would show."""
START_UP = 45 * SECOND
POLL = 2 * SECOND
"""An engine also looks whenever a log grows. Polling ten times a second would find nothing more."""
QUIET_AFTER = 200 * SECOND


class Fleet:
    def __init__(self, runtime):
        self.runtime, self.tasks = runtime, {}
        self.writes = Counter()
        """By table id, and under "" to the list of tables."""
        self.roused_at = runtime.clock.now()
        self._all_tasks = []
        self._wanted = 0

    def __call__(self, call, perform):
        reply = perform()
        if call.operation in WRITES and reply.status == 200:
            self.writes.update(re.findall(r'"TABLE(?:S|#([^"]+))"', call.request.body.decode()))
        elif call.operation == "UpdateService":
            self._wanted = call.json["desiredCount"]
            self.scale()
        return reply

    def scale(self):
        for slot in (0, 1):
            if self.runtime.weather.down() and slot in self.tasks:
                self.tasks[slot].die()
            elif slot >= self._wanted and slot in self.tasks:
                self.tasks[slot].drain()
            elif slot < self._wanted and slot not in self.tasks and not self.runtime.weather.down():
                self.tasks[slot] = Task(self, slot)
                self._all_tasks.append(self.tasks[slot])

    def one_served_throughout(self, start, end):
        """An engine that started later cannot know that players could reach another, so it waits again."""
        return any(task.ready_at <= start and (task.stopped_at or end) >= end for task in self._all_tasks)

    def rouse(self):
        """Idle loops sleep, where real ones would poll. Before a probe they catch up."""
        if self.tasks:
            self.roused_at = self.runtime.clock.now()
            self.runtime.threads.pause(2.5)

    def behind_the_balancer(self):
        """With no healthy task, a load balancer tries any."""
        started = [task for task in self.tasks.values() if task.engine]
        healthy = [task for task in started if task.engine.health.healthy]
        return [] if self.runtime.weather.down("load balancer") else healthy or started


class Task:
    def __init__(self, fleet, slot):
        self.slot, self.engine, self.serving, self.dead = slot, None, True, False
        self._checks_made = 0
        self._fleet, self._runtime = fleet, fleet.runtime
        self._threads, self._now = fleet.runtime.threads, fleet.runtime.clock.now
        self.ready_at, self.stopped_at = self._now() + START_UP, None
        self._threads.start(self._run)

    def call(self, work, *arguments):
        if self.dead:
            raise Unanswered
        with gateway.role("engine"):
            return self._runtime.exposed("engine", partial(work, *arguments), task=self)

    def die(self):
        self.dead = True
        self._stop_serving()

    def drain(self):
        """The load balancer cuts the sockets, and SIGTERM follows."""

        def hand_over():
            self._threads.pause(5)
            with suppress(Exception):
                self.call(self.engine.hand_over)
            self.dead = True

        self._stop_serving()
        self._threads.start(hand_over)

    def _stop_serving(self):
        if self.serving:
            self.serving = False
            del self._fleet.tasks[self.slot]
            self.stopped_at = self._now()
            self._fleet.scale()

    def _run(self):
        self._threads.pause(START_UP.seconds)
        engine = self.engine = Engine(self._runtime.system, BOTS[self.slot], None)
        self._threads.start(self._repeat, "", engine.read_list)
        for check in engine.checks:
            self._threads.start(self._check, check)
        started = set()

        def follow(table_id):
            self._repeat(table_id, partial(engine.play_table, table_id))
            started.remove(table_id)

        while not self.dead:
            # `followed` is too slow to ask at every turn of every thread.
            known = len(engine._runners), engine._open
            for table_id in engine.followed:
                if table_id not in started:
                    started.add(table_id)
                    self._threads.start(follow, table_id)
            self._threads.wait(lambda known=known: self.dead or known != (len(engine._runners), engine._open))

    def _check(self, check):
        """A real loop would also repeat a failed check while every table's loop is asleep."""
        while not self.dead:
            roused_at = self._fleet.roused_at
            with suppress(Exception):
                self.call(check.run)
            self._checks_made += 1
            self._threads.wait(
                lambda at=roused_at: self.dead or check.requested or self._fleet.roused_at != at
            )

    def _repeat(self, table_id, job):
        fleet, seen, changed_at = self._fleet, None, self._now()

        def news():
            return fleet.writes[table_id], fleet.roused_at, self.dead, table_id and self._checks_made

        while not self.dead and (not table_id or table_id in self.engine.followed):
            changed_at = changed_at if seen and seen[0] == news()[0] else self._now()
            seen = news()
            try:
                due = self.call(job)
                runner = self.engine._runners.get(table_id)
                idle = not runner or runner.table.paused or (runner.table.done and not due)
            except Exception:
                due, idle = None, False
            now = self._now()
            quiet = now > max(changed_at + QUIET_AFTER, fleet.roused_at + 4 * POLL)
            idle |= quiet and bool(self._runtime.weather.down(*OUTAGES, not table_id and "throttled list"))
            again = max(min(due or now + POLL, now + POLL), now + SECOND / 10)
            self._threads.wait(lambda seen=seen: news() != seen, None if idle else again)
