"""The objects of JSON Lines, of a JSON array, or of the `{"events": [...]}` that the API takes.

They are decoded one at a time: a million at once would not fit in memory.
"""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from chalicelib.cli.files.columns import Columns, Row
from chalicelib.core.errors import BadInput

LONGEST_EVENT = 1 << 18
_GAP = r"(?:[\s,\ufeff]++|//.*|```.*)*+"
_BETWEEN_EVENTS = re.compile(_GAP)
_ARRAY_START = re.compile(_GAP + r'(\{\s*"events"\s*:\s*)?\[(?![^\W\d])')
_ARRAY_END = re.compile(r"\]")
_WRAPPED_END = re.compile(r"\]\s*\}")
_OBJECT_START = re.compile(_GAP + r"\{")
# As pairs, an object still shows a key that was given twice.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)


def is_json(start: str) -> bool:
    return bool(_ARRAY_START.match(start) or _OBJECT_START.match(start))


def json_rows(text: TextIO) -> Iterator[Row]:
    window = _Window(text)
    array = window.take(_ARRAY_START)
    end = array and (_WRAPPED_END if array[1] else _ARRAY_END)
    columns: dict[tuple[str, ...], Columns] = {}
    count = 0
    while window.reaches_more():
        if end and window.take(end):
            end = None
            continue
        count += 1
        place = f"line {window.line}, event {count}" if array else f"line {window.line}"
        pairs = window.take_value(place)
        if type(pairs) is not tuple or not pairs:
            raise BadInput("bad_file", f"{place}: an event should be a JSON object with its fields.")
        keys, values = zip(*pairs, strict=True)
        if keys not in columns:
            columns[keys] = Columns(keys, place)
        yield place, columns[keys], values
    if end:
        raise BadInput("bad_file", f"line {window.line}: the array is never closed. Was the file cut short?")


class _Window:
    """Moves through the text, always holding enough of it for one more event."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._held = text.read(2 * LONGEST_EVENT)
        self._at = 0
        self.line = 1

    def reaches_more(self) -> bool:
        self.take(_BETWEEN_EVENTS)
        while len(self._held) - self._at < LONGEST_EVENT and (more := self._text.read(LONGEST_EVENT)):
            self._held, self._at = self._held[self._at :] + more, 0
            self.take(_BETWEEN_EVENTS)
        return self._at < len(self._held)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._held, self._at):
            self._move_to(match.end())
        return match

    def take_value(self, place: str) -> object:
        try:
            value, end = _DECODER.raw_decode(self._held, self._at)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep, or too long a number"
            raise BadInput(
                "bad_file", f"{place}: not a JSON object of up to {LONGEST_EVENT:,} characters ({cause})."
            ) from None
        self._move_to(end)
        return value

    def _move_to(self, position: int) -> None:
        self.line += self._held.count("\n", self._at, position)
        self._at = position
