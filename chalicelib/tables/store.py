"""The stored log, and the list of tables whose end is still to be reported.

The log is the lock: an item is keyed by the number of its first entry and written only where there is
none. A writer has read whole items, so two that would fork the log always want the same key.
"""

import json
from collections.abc import Generator, Iterator, Sequence

from pydantic import Field

from chalicelib.core.aws.store import ABSENT, Delete, Item, Key, Put, Store, document, parse
from chalicelib.core.values import Document
from chalicelib.tables.entries import Entry, Opened, Seat
from chalicelib.tables.table import Table

OPEN_TABLES = "TABLES"
PEEKS = 4
LONGEST_RUN = 500
"""Entries in one item: about 50 KB of the 400 allowed."""


class Run(Document):
    entries: tuple[Entry, ...]


class OpenTable(Document):
    id: str
    season: int
    round: int
    seats: tuple[Seat, ...]
    task_token: str = Field(repr=False)


def entry_key(table_id: str, number: int) -> Key:
    return Key(f"TABLE#{table_id}", f"{number:08}")


def append(table_id: str, first: int, entries: Sequence[Entry]) -> Put:
    return Put(entry_key(table_id, first), document(Run(entries=tuple(entries))), condition=ABSENT)


def follow(store: Store, table_id: str, known: Table | None) -> Iterator[Table]:
    """The table after each stored entry that `known` has not seen."""
    # A reader is nearly always up to date, or an item behind, and then a look at the next key is cheapest.
    for _ in range(PEEKS):
        item = store.get(entry_key(table_id, known.number + 1 if known else 0))
        if item is None:
            return
        known = yield from _replay(item, known)
    assert known
    pk, after = entry_key(table_id, known.number)
    for item in store.query(pk, after=after):
        known = yield from _replay(item, known)


def with_cards(store: Store, table: Table) -> Put:
    """Entry 0 of a table that is done, with the deals added. The first release reads no table without."""
    key = entry_key(table.id, 0)
    item = store.get(key)
    assert item
    run = json.loads(item["body"])  # Not through the models, which would drop a later release's seat fields.
    run["entries"][0]["deals"] = table.game.setup.deals
    return Put(key, item | {"body": json.dumps(run, separators=(",", ":"))})


def listing_key(table_id: str) -> Key:
    return Key(OPEN_TABLES, table_id)


def enlist(listed: OpenTable) -> Put:
    return Put(listing_key(listed.id), {**document(listed), "token": listed.task_token})


def delist(listed: OpenTable) -> Delete:
    """Fails if a newer token has come, since that one must be answered too."""
    return Delete(listing_key(listed.id), condition="#token = :token", values={"token": listed.task_token})


def _replay(item: Item, table: Table | None) -> Generator[Table, None, Table | None]:
    for entry in parse(Run, item).entries:
        if table:
            table = table.after(entry)
        else:
            assert isinstance(entry, Opened)
            table = Table.open(entry)
        yield table
    return table
