"""What a process has read in the last few seconds, so that a crowd on one page makes no hot key."""

from datetime import timedelta
from typing import Any

from chalicelib.system import System

KEPT = timedelta(seconds=5)


def recent(system: System) -> dict[object, Any]:
    """A dictionary that starts empty again every few seconds."""
    now = system.now()
    known: dict[object, Any]
    since, known = system.cache.get(recent, (now, {}))
    # A clock that has not moved at all is a virtual one, and says nothing of how old a read is.
    if not since < now < since + KEPT:
        known = {}
        system.cache[recent] = now, known
    return known
