"""Reads and writes the uptime record, and the notes of what each outage moved."""

from datetime import datetime

from chalicelib.core.aws.store import Key, Put, Write
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tournament.outages.uptime import Outage, OutageEffect, Uptime

UPTIME = Key("SYSTEM", "UPTIME")
EFFECTS = "OUTAGE#EFFECTS"


def uptime_of(system: System, *, cached: bool = False) -> Uptime:
    return effective_uptime(system, system.store.load(UPTIME, Uptime, cached=cached))


def record_probe(work: UnitOfWork, failure: str | None, began_at: datetime) -> None:
    """`failure` says what the probe could not reach."""
    uptime = effective_uptime(work.system, work.load(UPTIME, Uptime))
    work.save(UPTIME, uptime.replace(failure=failure).observed(began_at))


def declare_up(work: UnitOfWork, until: datetime) -> None:
    """Count the time until then as uptime even if the probe fails. `advance` must still run."""
    uptime = effective_uptime(work.system, work.load(UPTIME, Uptime))
    if uptime.declared_up_until != until:
        work.save(UPTIME, uptime.replace(declared_up_until=until).observed(work.now))


def effective_uptime(system: System, stored: Uptime | None) -> Uptime:
    """The time before a deployment's first probe is no outage."""
    if stored is None:
        return Uptime(watched_since=system.now(), up_at=system.now())
    return stored if stored.is_failing(system.now()) else stored.replace(up_at=system.up_until(stored.up_at))


def note_effect(effect: OutageEffect) -> Write:
    return Put(Key(EFFECTS, _prefix(effect.outage) + effect.subject), {"effect": effect.text})


def effects_of(system: System, outage: Outage) -> list[str]:
    return [item["effect"] for item in system.store.query(EFFECTS, _prefix(outage))]


def _prefix(outage: Outage) -> str:
    return f"{outage.start:%Y%m%dT%H%M%S}#"
