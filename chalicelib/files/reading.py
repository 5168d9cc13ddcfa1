"""Reads a whole file of events, or refuses it with the row and the cause."""

import io
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from chalicelib.errors import BadInput
from chalicelib.events import Event, parse_event
from chalicelib.files.columns import FIELDS_OF_TYPE, REQUIRED, Row
from chalicelib.files.csv_rows import csv_rows, find_header
from chalicelib.files.encoding import encoding_of
from chalicelib.files.json_rows import LONGEST_EVENT, is_json, json_rows
from chalicelib.files.numbers import DECIMAL_COMMA, DECIMAL_POINT
from chalicelib.files.times import DAY_FIRST, MONTH_FIRST
from chalicelib.files.values import ValueReader, type_named


def read_events(path: Path, *, encoding: str | None = None, day_first: bool | None = None) -> list[Event]:
    """The file's events in its own order, each once. What was assumed or left unread is told on stderr."""

    @cache
    def note(message: str) -> None:
        print(f"{path}: note: {message}", file=sys.stderr)

    try:
        return _events(Path(path).read_bytes(), encoding, day_first, note)
    except OSError as error:
        raise BadInput("bad_file", f"{path}: cannot be read: {error.strerror}.") from None
    except BadInput as error:
        raise BadInput("bad_file", f"{path}: {error.message}") from None


def _events(
    data: bytes, encoding: str | None, day_first: bool | None, note: Callable[[str], None]
) -> list[Event]:
    if not data.strip():
        raise BadInput("bad_file", "the file is empty.")
    encoding = encoding_of(data, encoding, note)

    def text() -> TextIO:
        return io.TextIOWrapper(io.BytesIO(data), encoding)

    header = None if is_json(text().read(LONGEST_EVENT)) else find_header(text(), note)

    def rows() -> Iterator[Row]:
        return csv_rows(text(), header) if header else json_rows(text())

    reader = ValueReader(
        rows,
        note,
        date_order=None if day_first is None else DAY_FIRST if day_first else MONTH_FIRST,
        # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
        usual_decimal=DECIMAL_COMMA if header and header.separator == ";" else DECIMAL_POINT,
    )
    events: dict[str, Event] = {}
    unread: dict[str, str] = {}
    repeats = 0
    for place, values in rows():
        event = _event(place, values, reader, unread)
        if (earlier := events.setdefault(event.id, event)) is not event:
            if earlier != event:
                first = next(place for place, values in rows() if str(values["id"]) == event.id)
                raise BadInput(
                    "bad_file", f"{place}: id {event.id!r} is also that of {first}, with other content."
                )
            repeats += 1
    if not events:
        raise BadInput("bad_file", "the file holds no events.")
    if unread:
        shown = ", ".join(f"{_short(name)} ({place})" for name, place in list(unread.items())[:10])
        note(f"values that their event has no field for were not read: {shown}{', …' * (len(unread) > 10)}.")
    if repeats:
        note(f"exact repeats of an earlier event count once: {repeats:,}.")
    return list(events.values())


def _event(place: str, values: dict[str, Any], reader: ValueReader, unread: dict[str, str]) -> Event:
    kind = type_named(str(values.get("type")))
    if kind is None:
        missing = [field for field in REQUIRED if field not in values]
        cause = (
            f"this is no event: it has no {', '.join(missing)}"
            if "type" in missing
            else f"type {_short(values['type'])} is not one of {', '.join(FIELDS_OF_TYPE)}"
        )
        raise BadInput("bad_file", f"{place}: {cause}.")
    fields, readers = FIELDS_OF_TYPE[kind], reader.by_field
    for field, value in values.items():
        if field not in fields:
            unread.setdefault(field, place)
        elif field in readers:
            try:
                values[field] = readers[field](value)
            except (ValueError, OverflowError) as error:
                raise BadInput("bad_file", f"{place}: {field} {_short(value)}: {error}.") from None
    values["type"] = kind
    try:
        return parse_event(values)
    except BadInput as error:
        raise BadInput("bad_file", f"{place}: {error.message}.") from None


def _short(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")
