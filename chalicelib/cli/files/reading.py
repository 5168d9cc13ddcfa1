"""Reads a whole file of events, or refuses it with the row and the cause."""

import gc
import io
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TextIO

from chalicelib.cli.files.columns import Row
from chalicelib.cli.files.csv_rows import csv_rows, find_header
from chalicelib.cli.files.encoding import encoding_of
from chalicelib.cli.files.json_rows import LONGEST_EVENT, is_json, json_rows
from chalicelib.cli.files.row_reader import RowReader, quoted
from chalicelib.cli.files.shortcut import Shortcut
from chalicelib.cli.files.times import DAY_FIRST, MONTH_FIRST
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Event


def read_events(path: Path, *, encoding: str | None = None, day_first: bool | None = None) -> list[Event]:
    """The file's events in its own order, each once. What was assumed or left unread is told on stderr."""

    @cache
    def note(message: str) -> None:
        print(f"{path}: note: {message}", file=sys.stderr)

    gc.disable()  # Events hold no cycles, and searching a million of them for some takes seconds.
    try:
        return _events(Path(path).read_bytes(), encoding, day_first, note)
    except OSError as error:
        raise BadInput("bad_file", f"{path}: cannot be read: {error.strerror}.") from None
    except BadInput as error:
        raise BadInput("bad_file", f"{path}: {error.message}") from None
    finally:
        gc.enable()


def _events(
    data: bytes, encoding: str | None, day_first: bool | None, note: Callable[[str], None]
) -> list[Event]:
    if not data or data.isspace():
        raise BadInput("bad_file", "the file is empty.")
    encoding = encoding_of(data, encoding, note)

    def text() -> TextIO:
        return io.TextIOWrapper(io.BytesIO(data), encoding)

    header = None if is_json(text().read(LONGEST_EVENT)) else find_header(text(), note)

    def rows() -> Iterator[Row]:
        return csv_rows(text(), header) if header else json_rows(text())

    reader = RowReader(
        rows,
        note,
        date_order=None if day_first is None else DAY_FIRST if day_first else MONTH_FIRST,
        # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
        point_is_decimal=not header or header.separator != ";",
    )
    events: dict[str, Event] = {}
    repeats = 0
    shortcut = Shortcut()
    for place, columns, cells in rows():
        event = shortcut.event(columns, cells)
        if event is None:
            event = reader.event(place, columns.values(cells))
            shortcut.learn(columns, cells, event)
        if (earlier := events.setdefault(event.id, event)) is not event:
            if earlier != event:
                first = next(
                    place for place, columns, cells in rows() if str(columns.values(cells)["id"]) == event.id
                )
                raise BadInput(
                    "bad_file", f"{place}: id {event.id!r} is also that of {first}, with other content."
                )
            repeats += 1
    if not events:
        raise BadInput("bad_file", "the file holds no events.")
    if unread := reader.unread:
        shown = ", ".join(f"{quoted(name)} ({place})" for name, place in list(unread.items())[:10])
        note(f"values that their event has no field for were not read: {shown}{', …' * (len(unread) > 10)}.")
    if repeats:
        note(f"exact repeats of an earlier event count once: {repeats:,}.")
    return list(events.values())
