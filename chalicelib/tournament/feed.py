"""Whether the game's results are coming in, for the alarms and the seal."""

from datetime import datetime, timedelta

from chalicelib.core.aws.queue import has_backlog
from chalicelib.core.aws.store import Key
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document

FEED = Key("SYSTEM", "FEED")
NOTED_EVERY = timedelta(minutes=10)
"""By each process, so that the feed's item is no hot key."""
RETRIED_WITHIN = timedelta(minutes=25)
"""The queue's 12 minutes between tries, after the wait for the next note."""


class Feed(Document):
    result_at: datetime | None = None
    """When a league or Challenge result last came."""
    rejected_at: datetime | None = None
    """When half or more of a batch was last rejected."""
    rejected_for: str | None = None
    failed_at: datetime | None = None
    """When a queued message last failed by our fault."""


def feed_of(system: System) -> Feed:
    return system.store.load(FEED, Feed) or Feed()


def note_result(system: System) -> None:
    _note(system, "result_at")


def note_rejection(system: System, reason: str | None) -> None:
    _note(system, "rejected_at", rejected_for=reason)


def note_failure(system: System) -> None:
    _note(system, "failed_at")


def has_results_waiting(system: System) -> bool:
    """SQS leaves a message that keeps failing out of its oldest's age, so our own note of one counts too."""
    failed_at = feed_of(system).failed_at
    return has_backlog(system, stuck=failed_at is not None and system.now() < failed_at + RETRIED_WITHIN)


def _note(system: System, field: str, **more: object) -> None:
    noted_at, now = system.cache.lasting.get(("feed", field)), system.now()
    if noted_at and now < noted_at + NOTED_EVERY:
        return
    system.cache.lasting.put(("feed", field), now)
    try:
        update_document(system, FEED, Feed, lambda feed: (feed or Feed()).replace(**{field: now}, **more))
    except Exception:  # The events were stored, so do not fail the request.
        log.exception("The feed's state could not be stored")
