"""Whether the game's results are coming in. The alarms ask, and so do standings that are due to be final."""

from collections.abc import Callable
from datetime import datetime, timedelta

from chalicelib.core.aws.queue import holds_only_messages_from, is_empty
from chalicelib.core.aws.store import Delete, Key, Put
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document

FEED = Key("SYSTEM", "FEED")
NOTED_EVERY = timedelta(minutes=10)
"""A process writes each kind of note no more often than this, so that the item is not a hot key."""
FAILING_MESSAGES = "FAILING_MESSAGES"
"""A partition that lists queued messages that have failed. SQS leaves those out of its metric of age."""
GONE_AFTER = timedelta(days=1)
"""The queue retries a message every few minutes. If one is not tried for this long, it has been removed."""


class Feed(Document):
    result_at: datetime | None = None
    """When the latest league result, Challenge result or weekly ranking arrived."""
    first_result_in: dict[int, datetime] = {}  # noqa: RUF012
    """By season, when the first of those arrived while that season was running."""
    rejected_at: datetime | None = None
    """When half or more of a batch was last rejected."""
    rejected_for: str | None = None


def feed_of(system: System) -> Feed:
    return system.store.load(FEED, Feed) or Feed()


def first_heard_after(system: System, season: int) -> datetime | None:
    """Return when the game was first heard from after the season ended, if it has been."""
    heard = [at for running, at in feed_of(system).first_result_in.items() if running > season]
    silence = system.silence_around(calendar_of(system).season_end(season))
    return min(filter(None, [*heard, silence.end]), default=None)


def last_heard(system: System, feed: Feed) -> datetime | None:
    return max(filter(None, [feed.result_at, system.silence_around(system.now()).start]), default=None)


def note_result(system: System, arrived_at: datetime) -> None:
    """A queued result counts from when it was queued. An old message does not show that the game is up."""
    season = calendar_of(system).season_at(arrived_at)

    def noted(feed: Feed) -> Feed:
        return feed.replace(
            result_at=max(arrived_at, feed.result_at or arrived_at),
            first_result_in={season: arrived_at} | feed.first_result_in,
        )

    _note(system, f"result in season {season}", noted)


def note_rejection(system: System, reason: str | None) -> None:
    _note(system, "rejection", lambda feed: feed.replace(rejected_at=system.now(), rejected_for=reason))


def note_failing_message(system: System, message_id: str, queued_at: datetime) -> None:
    times = {"queued_at": queued_at.isoformat(), "tried_at": system.now().isoformat()}
    try:
        system.store.write(Put(Key(FAILING_MESSAGES, message_id), times))
    except Exception:  # The other messages of the batch must still be tried.
        log.exception("A failing message could not be noted", message_id=message_id)


def forget_failing_message(system: System, message_id: str) -> None:
    system.store.write(Delete(Key(FAILING_MESSAGES, message_id)))


def failing_messages(system: System) -> dict[str, datetime]:
    """Return, by message id, when each message that has failed and is still in the queue was queued."""
    return {
        item["sk"]: datetime.fromisoformat(item["queued_at"])
        for item in system.store.query(FAILING_MESSAGES)
        if system.now() < datetime.fromisoformat(item["tried_at"]) + GONE_AFTER
    }


def has_results_waiting(system: System, queued_before: datetime) -> bool:
    """A busy game's queue is never empty. So only failing messages, and those from before then, count."""
    if is_empty(system):
        return False
    return bool(failing_messages(system)) or not holds_only_messages_from(system, queued_before)


def _note(system: System, kind: str, change: Callable[[Feed], Feed]) -> None:
    noted_at, now = system.cache.lasting.get(("feed", kind)), system.now()
    if noted_at and now < noted_at + NOTED_EVERY:
        return
    try:
        update_document(system, FEED, Feed, lambda feed: change(feed or Feed()))
    except Exception:  # The events were stored, so do not fail the request. The next request tries again.
        log.exception("The feed's state could not be stored")
    else:
        system.cache.lasting.put(("feed", kind), now)
