"""Which of a file's column names, or JSON keys, are an event's fields."""

import unicodedata
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, get_args, get_type_hints

from chalicelib.errors import BadInput
from chalicelib.events import Event

Row = tuple[str, dict[str, Any]]
"""Where it stands in the file, in words, and its values by field, with the empty ones left out."""

REQUIRED = ("id", "type", "at", "player_id")
FIELDS_OF_TYPE = {
    name: frozenset(field.name for field in fields(kind))
    for kind in get_args(Event)
    for name in get_args(get_type_hints(kind)["type"])
}


def plain(name: str) -> str:
    """The letters and digits alone, so that `Player ID`, `playerId` and `player_id` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


FIELDS = {plain(field): field for names in FIELDS_OF_TYPE.values() for field in names}


def fields_named(names: Sequence[str], place: str) -> list[str]:
    """The field that each name stands for. Any other name is kept, so that it can be reported as unread."""
    found = [FIELDS.get(plain(name)) or name.strip() for name in names]
    for field in FIELDS.values():
        if found.count(field) > 1:
            raise BadInput("bad_file", f"{place}: `{field}` is there twice. Keep one.")
    return found
