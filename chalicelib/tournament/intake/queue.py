"""Takes messages from the events queue. A message is one event, or a batch as the route takes it.

The queue has nobody to answer, so a message with a rejected event becomes a dead letter at once. A message
that fails by our own fault stays in the queue, however long we are down.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from chalicelib.core.aws.queue import dead_letter
from chalicelib.core.errors import Refusal
from chalicelib.core.log import log
from chalicelib.core.sent_json import read_json
from chalicelib.core.system import System
from chalicelib.tournament import feed
from chalicelib.tournament.intake.batches import take
from chalicelib.tournament.intake.recording import EventResult, rejected

Record = Mapping[str, Any]


def from_queue(system: System, sqs_event: Mapping[str, Any]) -> dict[str, Any]:
    records = sqs_event["Records"]
    # Note the retries before anything else, because a function that times out cannot note its failure.
    for record in filter(_is_retry, records):
        feed.note_failing_message(system, record["messageId"], _queued_at(system, record))
    failed = [record for record in records if not _take_message(system, record)]
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in failed]}


def _take_message(system: System, record: Record) -> bool:
    """Return whether the queue may delete the message."""
    message_id = record["messageId"]
    try:
        rejections = [each.model_dump() for each in _results_of(system, record) if each.status == "rejected"]
        if rejections:
            log.warning("Events were rejected", message_id=message_id, rejected=rejections)
            if not dead_letter(system, record["body"]):
                return False
        if _is_retry(record):
            feed.forget_failing_message(system, message_id)
    except Exception:
        log.exception("A message could not be taken", message_id=message_id)
        feed.note_failing_message(system, message_id, _queued_at(system, record))
        return False
    return True


def _results_of(system: System, record: Record) -> list[EventResult]:
    try:
        body = read_json(record["body"])
    except ValueError as error:
        return [rejected(None, f"the message is not JSON: {error}")]
    is_batch = isinstance(body, dict) and isinstance(body.get("events"), list)
    try:
        return take(system, body["events"] if is_batch else [body], queued_at=_queued_at(system, record))
    except Refusal as refusal:
        return [rejected(None, refusal.message)]


def _is_retry(record: Record) -> bool:
    return int(record.get("attributes", {}).get("ApproximateReceiveCount", 1)) > 1


def _queued_at(system: System, record: Record) -> datetime:
    sent = record.get("attributes", {}).get("SentTimestamp")
    return datetime.fromtimestamp(int(sent) / 1000, UTC) if sent else system.now()
