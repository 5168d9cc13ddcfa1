"""Fires the schedules that moto stores, on our clock."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from moto.scheduler.models import scheduler_backends

from chalicelib.local.clock import Clock
from chalicelib.local.emulators import ACCOUNT, REGION

DAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")


def next_firing(expression: str, zone: str, after: datetime) -> datetime:
    """Understands the three forms that aws/schedules.py writes. A one-off in the past fires at once."""
    if found := re.fullmatch(r"at\((.{19})\)", expression):
        return datetime.fromisoformat(found[1]).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    if found := re.fullmatch(r"rate\((\d+) minutes?\)", expression):
        return after + timedelta(minutes=int(found[1]))
    if found := re.fullmatch(r"cron\((\d+) (\d+) \? \* ([A-Z,]+) \*\)", expression):
        wall = time(int(found[2]), int(found[1]), tzinfo=ZoneInfo(zone))
        days = (after.astimezone(wall.tzinfo).date() + timedelta(days=ahead) for ahead in range(8))
        firings = (
            datetime.combine(day, wall).astimezone(UTC) for day in days if DAYS[day.weekday()] in found[3]
        )
        return next(firing for firing in firings if firing > after)
    raise ValueError(f"The local scheduler cannot read {expression}")


class Scheduler:
    """A `rate` schedule fires only once after each `rearm_sweep`, or a week would need 10,080 sweeps."""

    def __init__(self, clock: Clock, group: str, wake: Callable[[str], None]) -> None:
        self._clock = clock
        self._wake = wake
        self._stored: dict[str, Any] = scheduler_backends[ACCOUNT][REGION].schedule_groups[group].schedules
        self._due: dict[str, datetime | None] = {}

    def rearm_sweep(self) -> None:
        """Call this when something may have changed, so that the next sweep has work to do."""
        self._due = {name: due for name, due in self._due.items() if due}
        self.next_due()

    def next_due(self) -> datetime | None:
        for name in self._stored.keys() - self._due.keys():
            schedule = self._stored[name]
            zone = schedule.schedule_expression_timezone
            self._due[name] = next_firing(schedule.schedule_expression, zone, self._clock.now())
        return min(filter(None, self._due.values()), default=None)

    def fire_due(self) -> None:
        now = self._clock.now()
        for name in sorted(name for name, due in self._due.items() if due and due <= now):
            schedule = self._stored[name]
            del self._due[name]
            if schedule.action_after_completion == "DELETE":
                del self._stored[name]
            elif schedule.schedule_expression.startswith("rate"):
                self._due[name] = None
            self._wake(schedule.target["Arn"].rpartition(":")[2])
