"""The record of when players could reach us. The probe in every sweep keeps it up to date."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.values import Document

SHORTEST_OUTAGE = timedelta(minutes=5)
"""An outage is this long or longer with no good probe. A probe that never ran counts as one that failed."""
OUTAGES_KEPT = 50


class Outage(Document):
    start: datetime
    """The time of the last good probe before the outage."""
    end: datetime
    """The time of the first good probe after the outage, or the present while it lasts."""


class OutageEffect(NamedTuple):
    """Something that an outage moved, described for operators."""

    outage: Outage
    subject: str
    """What was moved, such as `roster-3`. Only the latest effect on each subject is kept."""
    text: str


class Uptime(Document):
    watched_since: datetime
    up_at: datetime
    """The time of the latest good probe."""
    failure: str | None = None
    """What the latest probe could not reach."""
    declared_up_until: datetime | None = None
    """An operator has said that until this time players can reach us, even if the probe fails."""
    past_outages: tuple[Outage, ...] = ()

    def ongoing(self, now: datetime) -> Outage | None:
        return Outage(start=self.up_at, end=now) if now - self.up_at >= SHORTEST_OUTAGE else None

    def outages(self, now: datetime) -> tuple[Outage, ...]:
        """Return the outages, oldest first, including one that has not ended."""
        return (*self.past_outages, *filter(None, [self.ongoing(now)]))

    def outage_since(self, moment: datetime, now: datetime) -> Outage | None:
        """Return the latest outage, if it lasted past `moment`."""
        return next((outage for outage in self.outages(now)[-1:] if outage.end > moment), None)

    def downtime_since(self, moment: datetime, now: datetime) -> timedelta:
        lost = (each.end - max(each.start, moment) for each in self.outages(now) if each.end > moment)
        return sum(lost, timedelta())

    def is_declared_up(self, now: datetime) -> bool:
        return now < (self.declared_up_until or now)

    def is_failing(self, now: datetime) -> bool:
        return self.failure is not None and not self.is_declared_up(now)

    def is_up(self, now: datetime) -> bool:
        return not (self.is_failing(now) or self.ongoing(now))

    def observed(self, now: datetime) -> "Uptime":
        """Count `now` as a moment when we were up, unless the probe is failing. That ends any outage."""
        if self.is_failing(now):
            return self
        return self.replace(up_at=max(self.up_at, now), past_outages=self.outages(now)[-OUTAGES_KEPT:])
