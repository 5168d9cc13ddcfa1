"""The stored log, and the list of tables whose end is still to be reported.

An item's key is the number of its first entry, and an item is written only if that key is free. Writers
read whole items, so two writers that would fork the log always ask for the same key, and only one gets it.
"""

from collections.abc import Generator, Iterator, Sequence

from pydantic import Field

from chalicelib.core.aws.store import ABSENT, Delete, Item, Key, Put, Store, document, parse
from chalicelib.core.values import Document
from chalicelib.tables.entries import Entry, Opened, Seat
from chalicelib.tables.table import Table

OPEN_TABLES = "TABLES"
SINGLE_READS = 4
MAX_ENTRIES_PER_ITEM = 500
"""That is about 50 KB, of the 400 KB that DynamoDB allows."""


class LogItem(Document):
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
    return Put(entry_key(table_id, first), document(LogItem(entries=tuple(entries))), condition=ABSENT)


def follow(store: Store, table_id: str, known: Table | None) -> Iterator[Table]:
    """The table after each stored entry that `known` has not seen."""
    # A reader is nearly always up to date or one item behind, and then reading the next key is cheapest.
    for _ in range(SINGLE_READS):
        item = store.get(entry_key(table_id, known.number + 1 if known else 0))
        if item is None:
            return
        known = yield from _replay(item, known)
    assert known
    pk, after = entry_key(table_id, known.number)
    for item in store.query(pk, after=after):
        known = yield from _replay(item, known)


def listing_key(table_id: str) -> Key:
    return Key(OPEN_TABLES, table_id)


def enlist(listed: OpenTable) -> Put:
    return Put(listing_key(listed.id), {**document(listed), "token": listed.task_token})


def delist(listed: OpenTable) -> Delete:
    """Fails if a newer token has come, since that one must be answered too."""
    return Delete(listing_key(listed.id), condition="#token = :token", values={"token": listed.task_token})


def _replay(item: Item, table: Table | None) -> Generator[Table, None, Table | None]:
    for entry in parse(LogItem, item).entries:
        if table:
            table = table.after(entry)
        else:
            assert isinstance(entry, Opened)
            table = Table.open(entry)
        yield table
    return table
