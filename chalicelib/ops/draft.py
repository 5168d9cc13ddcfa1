"""A system whose writes stay in memory, so that looking and previewing can judge the present, unswept."""

from dataclasses import replace
from typing import Any

from chalicelib.core.aws.store import Item, Key, Put, Store, Write
from chalicelib.core.system import Cache, System

_OWN_CACHES = Cache[Cache[Any, Any], dict[Any, Any]]()
"""Apart from the real system's, which must not take a draft for something stored."""


class DraftStore(Store):
    """`get` sees what has been put. Queries do not, and other writes are dropped."""

    def __init__(self, real: Store) -> None:
        super().__init__(real.client, real.table)
        self._real = real
        self._drafts: dict[Key, Item] = {}

    def get(self, key: Key) -> Item | None:
        return self._drafts.get(key) or self._real.get(key)

    def write(self, *writes: Write) -> None:
        self._drafts |= {w.key: w.item for w in writes if isinstance(w, Put)}


def draft_of(system: System) -> System:
    draft = replace(system, cache=_OWN_CACHES.of(system))
    draft.store = DraftStore(system.store)
    return draft
