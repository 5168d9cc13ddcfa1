"""Sends the game's new rows to the Masters as events."""

import logging
from typing import Any

from psycopg import Connection

from examples.game_server.masters_api import MastersApi

log = logging.getLogger("feed")

# A row that makes no event, such as a purchase in the shop, gives a null.
NEXT_BATCH = """
    SELECT note_no, (SELECT event FROM masters_json WHERE source = unsent.source AND row_no = unsent.row_no)
    FROM masters_unsent AS unsent WHERE refusal IS NULL ORDER BY note_no LIMIT 100
"""


def send_events(db: Connection[Any], masters: MastersApi) -> None:
    """A note is deleted only after the reply. After a crash we send the batch again, which does no harm."""
    while batch := db.execute(NEXT_BATCH).fetchall():
        events = {note_no: event for note_no, event in batch if event}
        results = []
        if events:
            results = masters.call("POST", "/v1/events", {"events": list(events.values())})["results"]
            log.info("Sent %d events.", len(events))
        for note_no, result in zip(events, results, strict=True):
            if result["reason"]:
                log.warning("Event %s is %s: %s", result["id"], result["status"], result["reason"])
            if result["status"] == "rejected":
                db.execute(
                    "UPDATE masters_unsent SET refusal = %s WHERE note_no = %s", [result["reason"], note_no]
                )
        sent = [note_no for note_no, _ in batch]
        db.execute("DELETE FROM masters_unsent WHERE note_no = ANY(%s) AND refusal IS NULL", [sent])
