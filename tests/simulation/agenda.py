"""What the outside world means to do, and when."""

import heapq
from functools import partial
from itertools import count

from tests.simulation.faults import Down
from tests.simulation.weather import MINUTE

TRIES = 30


def insist(call, *arguments, **who):
    """Callers try again until they have an answer, or know that we are down."""
    for _ in range(TRIES):
        try:
            return call(*arguments, **who)
        except Down:
            raise
        except Exception:
            continue
    raise AssertionError(f"no answer in {TRIES} tries to {arguments[:2]}")


class Agenda:
    def __init__(self, runtime):
        self.runtime, self.faults = runtime, runtime.faults
        self._plans, self._serial = [], count()

    def plan(self, when, *deeds):
        """Deeds planned together race each other. One that meets an outage is done again after it."""
        heapq.heappush(self._plans, (when, next(self._serial), deeds))

    def run(self):
        while self._plans and not self.runtime.violations:
            self.runtime.step(self._plans[0][0])
            if self._plans[0][0] <= self.runtime.clock.now():
                self.faults.rivals += [partial(self._attempt, deed) for deed in heapq.heappop(self._plans)[2]]
                while self.faults.rivals:
                    self.faults.rivals.pop(0)()

    def _attempt(self, deed):
        try:
            with self.faults.unseen():
                deed()
        except Down as down:
            self.plan(down.spell.end + self.faults.dice.uniform(0, 10) * MINUTE, deed)
