"""When players could reach us. Every irreversible step asks this one record, which the sweep's probe keeps.

An outage is five minutes or more without proof that we were up, so a sweep that never ran counts as one
that failed.
"""

from datetime import datetime, timedelta

from chalicelib.core.aws.store import Key, Put, Write
from chalicelib.core.system import System
from chalicelib.core.values import Document

UPTIME = Key("SYSTEM", "UPTIME")
EFFECTS = "OUTAGE#EFFECTS"
SHORTEST_OUTAGE = timedelta(minutes=5)
OUTAGES_KEPT = 50


class Outage(Document):
    start: datetime
    """The last proof before it."""
    end: datetime
    """The first proof after it, or now while it lasts."""


class Uptime(Document):
    watched_since: datetime
    up_at: datetime
    """The latest proof."""
    failure: str | None = None
    """What the latest probe could not reach."""
    declared_up_until: datetime | None = None
    """Until then an operator's word stands in for a probe that fails."""
    past_outages: tuple[Outage, ...] = ()

    def ongoing(self, now: datetime) -> Outage | None:
        return Outage(start=self.up_at, end=now) if now - self.up_at >= SHORTEST_OUTAGE else None

    def outages(self, now: datetime) -> tuple[Outage, ...]:
        """Oldest first, with the one that has not ended."""
        return (*self.past_outages, *filter(None, [self.ongoing(now)]))

    def outage_since(self, moment: datetime, now: datetime) -> Outage | None:
        """The latest, if it lasted past that moment."""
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

    def proved(self, now: datetime) -> "Uptime":
        return self.replace(up_at=max(self.up_at, now), past_outages=self.outages(now)[-OUTAGES_KEPT:])


def uptime_of(system: System) -> Uptime:
    return effective_uptime(system, system.store.load(UPTIME, Uptime))


def effective_uptime(system: System, stored: Uptime | None) -> Uptime:
    """The time before the first probe is no outage."""
    if stored is None:
        return Uptime(watched_since=system.now(), up_at=system.now())
    return stored if stored.is_failing(system.now()) else stored.replace(up_at=system.up_until(stored.up_at))


def note_effect(outage: Outage, subject: str, effect: str) -> Write:
    """What an outage moved, for operators. It joins the write that moves it; a subject keeps its latest."""
    return Put(Key(EFFECTS, f"{outage.start:%Y%m%dT%H%M%S}#{subject}"), {"effect": effect})


def effects_of(system: System, outage: Outage) -> list[str]:
    return [item["effect"] for item in system.store.query(EFFECTS, f"{outage.start:%Y%m%dT%H%M%S}#")]
