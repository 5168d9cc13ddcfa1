"""A sweep's jobs and checks each ask for what they need, and a quiet sweep still reads each thing once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from chalicelib.core.aws.store import Item, Key, Put, Store, Write
from chalicelib.core.system import RECENT_FOR, System
from chalicelib.core.uptime import UPTIME
from chalicelib.tournament.qualifying.snapshots import HEAD


class _Remembering(Store):
    """It stops for good after a few seconds, or at any write but the two that every sweep makes.

    So whatever follows a change, such as the words of a mail that it has taken in hand, rests on fresh reads.
    """

    def __init__(self, system: System) -> None:
        super().__init__(system.store.client, system.store.table, system.sleep, system.store.kept)
        self._now, self._until = system.now, system.now() + RECENT_FOR
        self._quiet = True
        self._items: dict[Key, Item | None] = {}
        self._partitions: dict[str, list[Item]] = {}

    def get(self, key: Key) -> Item | None:
        if not (self._remembers and key in self._items):
            self._items[key] = super().get(key)
        return self._items[key]

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        wanted = list(keys)
        unread = [key for key in wanted if not (self._remembers and key in self._items)]
        self._items |= {**dict.fromkeys(unread), **super().get_many(unread)}
        return {key: item for key in wanted if (item := self._items[key])}

    def query(
        self, pk: str, prefix: str = "", *, after: str = "", limit: int | None = None
    ) -> Iterator[Item]:
        if prefix or after or limit or not self._remembers:
            return super().query(pk, prefix, after=after, limit=limit)
        if pk not in self._partitions:
            self._partitions[pk] = list(super().query(pk))
        return iter(self._partitions[pk])

    def write(self, *writes: Write) -> None:
        was_quiet, self._quiet = self._quiet, False
        super().write(*writes)
        routine = [w for w in writes if isinstance(w, Put) and (w.key == UPTIME or w.key.sk == HEAD)]
        self._items |= {put.key: put.item for put in routine}
        self._quiet = was_quiet and len(routine) == len(writes)

    @property
    def _remembers(self) -> bool:
        return self._quiet and self._now() < self._until


def reading_once(system: System) -> System:
    """For one sweep."""
    sweep = replace(system)
    sweep.store = _Remembering(system)
    return sweep
