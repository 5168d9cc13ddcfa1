"""Which of a file's column names, or JSON keys, are an event's fields."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, get_args, get_type_hints

from chalicelib.core.errors import BadInput
from chalicelib.core.events import Event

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


class Columns:
    """The field that each cell of a row holds. An unknown name is kept, to be reported as unread."""

    def __init__(self, names: Sequence[str], place: str, nulls: Iterable[str] = ()) -> None:
        self._empty = {"", *nulls}
        self.fields = [FIELDS.get(plain(name)) or name.strip() for name in names]
        self.position = {field: position for position, field in enumerate(self.fields)}
        for field in FIELDS.values():
            if self.fields.count(field) > 1:
                raise BadInput("bad_file", f"{place}: `{field}` is there twice. Keep one.")

    def values(self, cells: Sequence[Any]) -> dict[str, Any]:
        """The cells by field, trimmed, without the empty ones."""
        values = {}
        for field, cell in zip(self.fields, cells, strict=False):
            if type(cell) is not str:
                if cell is not None:
                    values[field] = cell
            elif cell and (text := cell.strip()) not in self._empty:
                values[field] = text
        return values


Row = tuple[str, Columns, Sequence[Any]]
"""Where it stands in the file, in words; its columns; its cells."""
