"""The two caches that a process keeps in memory."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

import cachetools

RECENT_FOR = timedelta(seconds=5)
RECENT_ITEMS = 5_000
LASTING_BYTES = 75_000_000
USUAL_BYTES = 75_000
"""What a lasting value counts as, unless it is bytes or gives its own `cached_bytes`."""


class Cache:
    """A cachetools cache that several threads can share."""

    def __init__(self, entries: "cachetools.Cache[Any, Any]") -> None:
        self._entries = entries
        self._lock = threading.Lock()
        self.generation = 0
        """Goes up whenever entries are dropped."""

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            return self._entries.get(key, default)

    def put(self, key: Hashable, value: Any) -> None:
        with self._lock:
            self._entries[key] = value

    def put_unless_outdated(self, entries: Mapping[Any, Any], read_in_generation: int) -> None:
        """Another thread may have written an item, and dropped it here, while this thread was reading it."""
        with self._lock:
            if read_in_generation == self.generation:
                self._entries.update(entries)

    def drop(self, keys: Iterable[Hashable]) -> None:
        with self._lock:
            self.generation += 1
            for key in keys:
                self._entries.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


class Caches:
    def __init__(self, now: Callable[[], datetime]) -> None:
        self.recent = Cache(cachetools.TTLCache(RECENT_ITEMS, RECENT_FOR, now))
        """What the store has read in the last few seconds, so that a crowd on one page makes no hot key."""
        self.lasting = Cache(cachetools.LRUCache(LASTING_BYTES, _size_of))
        """Values that never change once they exist."""

    def clear(self) -> None:
        self.recent.clear()
        self.lasting.clear()


def _size_of(value: Any) -> int:
    size = len(value) if isinstance(value, bytes) else getattr(value, "cached_bytes", USUAL_BYTES)
    return min(max(size, USUAL_BYTES), LASTING_BYTES // 2)
