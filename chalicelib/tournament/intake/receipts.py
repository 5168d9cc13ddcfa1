"""Each event's receipt, by which we know a repeat, and the lists through which some events are found."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from chalicelib.core.aws.store import Item, Key, Put, Write, parse
from chalicelib.core.events import Event, as_json
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.players.profiles import PERSONAL_FIELDS

NOTED = "EVENT#"
"""A player's items with this prefix name their events that count for nothing, and so leave no other item."""


class Receipt(Document):
    event: dict[str, Any] | None = None
    """None if only voids of the event have arrived."""
    late: bool = False
    voided_by: tuple[str, ...] = ()
    """The players whose void names this id. Only a void from the event's own player cancels it."""


def receipt_key(event_id: str) -> Key:
    return Key(f"EVENT#{event_id}", "RECEIPT")


def receipt_in(item: Item | None) -> Receipt:
    return parse(Receipt, item) if item else Receipt()


def receipt_of(system: System, event_id: str) -> Receipt:
    return receipt_in(system.store.get(receipt_key(event_id)))


def receipts_of(system: System, event_ids: Iterable[str]) -> list[Receipt]:
    return [receipt_in(item) for item in system.store.get_many(map(receipt_key, event_ids)).values()]


def content_of(event: Event) -> dict[str, Any]:
    """Return the event without its personal fields, so that a receipt never needs to be erased."""
    content = as_json(event)
    personal = [content.pop(field, None) for field in PERSONAL_FIELDS]
    if personal[-1] is None:
        personal.pop()  # Without an avatar, the checksum must match the receipts that are already stored.
    if personal != [None] * len(personal):
        # Sixteen bits are enough to notice other content, and far too few to tell whose it was.
        content["checksum"] = hashlib.sha256(json.dumps([event.id, personal]).encode()).hexdigest()[:4]
    return content


def note_under_player(event: Event) -> Write:
    return Put(Key(f"PLAYER#{event.player_id}", f"{NOTED}{event.id}"), {})


def late_list(season: int) -> str:
    """Return the partition that lists the season's late events by id, until a correction counts them."""
    return f"LATE#{season}"
