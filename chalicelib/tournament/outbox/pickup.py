"""A list that the game reads page by page, and whose items it acknowledges. Rewards and notices use it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

from chalicelib.core.aws.store import Item, Key
from chalicelib.core.errors import BAD_CURSOR
from chalicelib.core.system import System
from chalicelib.tournament.outbox.ids import is_id


class HasId(Protocol):
    @property
    def id(self) -> str: ...


Listed = TypeVar("Listed", bound=HasId)


@dataclass(frozen=True)
class PickupList:
    partitions: tuple[str, ...]
    """An item's id decides its partition. So if these change, the items that are waiting cannot be found."""

    def key(self, item_id: str) -> Key:
        return Key(self.partitions[zlib.crc32(item_id.encode()) % len(self.partitions)], item_id)

    def items(
        self, system: System, cursor: str | None = None, per_partition: int | None = None
    ) -> Iterator[Item]:
        """Yield the items after `cursor`. It is an id, so acknowledging between two pages skips nothing."""
        if cursor and not is_id(cursor):
            raise BAD_CURSOR()
        first = self.partitions.index(self.key(cursor).pk) if cursor else 0
        after = cursor or ""
        for partition in self.partitions[first:]:
            yield from system.store.query(partition, after=after, limit=per_partition)
            after = ""


def first_page(rows: Iterator[Listed], limit: int) -> tuple[list[Listed], str | None]:
    """Return the first rows, and the cursor of the next page if there are more."""
    page = list(islice(rows, limit + 1))
    return page[:limit], page[limit - 1].id if len(page) > limit else None
