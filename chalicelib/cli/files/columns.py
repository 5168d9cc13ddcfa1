"""Which of a file's column names, or JSON keys, are an event's fields."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from chalicelib.core.events import FIELDS_OF_TYPE

Row = tuple[str, dict[str, Any]]
"""Where it stands in the file, in words, and its cells by field: trimmed, and without the empty ones."""
Rows = Callable[[], Iterator[Row]]
"""Goes through a file from its top, as often as needed."""

REQUIRED = ("id", "type", "at", "player_id")


class BadFile(Exception):
    """The place and the cause."""


class Note:
    """Tells what was assumed or left unread: each kind of thing once, with its first example."""

    def __init__(self, path: object) -> None:
        self._path, self._told = path, set[str]()

    def __call__(self, words: str, example: str = "") -> None:
        if words not in self._told:
            self._told.add(words)
            print(f"{self._path}: note: {words}{example and f' ({example})'}.", file=sys.stderr)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """The letters and digits alone, so that `Player ID`, `playerId` and `player_id` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


FIELDS = {plain(field): field for names in FIELDS_OF_TYPE.values() for field in names}


@lru_cache(maxsize=1024)
def fields_named(names: tuple[str, ...]) -> list[str]:
    """An unknown name is kept, to be reported as unread."""
    fields = [FIELDS.get(plain(name)) or name.strip() for name in names]
    if "_id" in names and fields.count("id") > 1:  # MongoDB's own, beside the game's.
        fields[names.index("_id")] = "_id"
    for field in FIELDS.values():
        if fields.count(field) > 1:
            raise ValueError(f"`{field}` is there twice. Keep one")
    return fields
