"""What all file formats share: rows, the names of their columns, refusals and notes."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from chalicelib.core.events import FIELDS_OF_TYPE

Row = tuple[str, dict[str, Any]]
"""The row's place in the file, such as "row 7", and its trimmed cells by field, without the empty ones."""
Rows = Callable[[], Iterator[Row]]
"""Each call goes through the file again from its top."""
Note = Callable[[str, str], object]
"""Tells the user, once, what was done and where it first happened. A note never stands for a guess."""


class BadFile(Exception):
    """The message names the place, the cause and what to do."""


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Keeps only letters and digits, so that `Player ID`, `playerId` and `player_id` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


REQUIRED = ("id", "type", "at", "player_id")
NUMBER_FIELDS = ("coins", "bars", "place")
DATE_FIELDS = ("at", "day")
FIELDS = {plain(field): field for names in FIELDS_OF_TYPE.values() for field in names}
TYPES: dict[str, str] = {plain(name): name for name in FIELDS_OF_TYPE}


@lru_cache(maxsize=1024)
def fields_named(names: tuple[str, ...]) -> list[str]:
    """The field that each column holds. An unknown name is kept, so that it can be reported as unread."""
    fields = [FIELDS.get(plain(name)) or name.strip() for name in names]
    if "_id" in names and fields.count("id") > 1:  # MongoDB adds its own id beside the game's.
        fields[names.index("_id")] = "_id"
    for field in FIELDS.values():
        if fields.count(field) > 1:
            raise ValueError(f"`{field}` is there twice. Keep one")
    return fields
