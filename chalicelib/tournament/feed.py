"""Whether the game's results are coming in, for the alarms."""

from datetime import datetime, timedelta

from chalicelib.core.aws.store import Key
from chalicelib.core.system import Cache, System, log
from chalicelib.core.values import Document

FEED = Key("SYSTEM", "FEED")
NOTED_EVERY = timedelta(minutes=10)
"""By each process, so that the feed's item is no hot key."""

_NOTED = Cache[str, datetime]()


class Feed(Document):
    result_at: datetime | None = None
    """When a league or Challenge result last came."""
    rejected_at: datetime | None = None
    """When half or more of a batch was last rejected."""
    rejected_for: str | None = None


def feed_of(system: System) -> Feed:
    return system.store.load(FEED, Feed) or Feed()


def note_result(system: System) -> None:
    _note(system, "result_at")


def note_rejection(system: System, reason: str | None) -> None:
    _note(system, "rejected_at", rejected_for=reason)


def _note(system: System, field: str, **more: object) -> None:
    noted, now = _NOTED.of(system), system.now()
    if field in noted and now < noted[field] + NOTED_EVERY:
        return
    noted[field] = now
    try:
        system.store.change(FEED, Feed, lambda feed: ((feed or Feed()).but(**{field: now}, **more), ()))
    except Exception:
        log.exception("The feed's state could not be stored")  # The events are, and their sender must know.
