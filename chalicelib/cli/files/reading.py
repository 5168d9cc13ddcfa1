"""Reads a whole file of events, or refuses it with the row and the cause."""

import gc
import sys
from functools import partial
from itertools import islice, pairwise, starmap
from pathlib import Path
from zoneinfo import ZoneInfo

from chalicelib.cli.files.columns import BadFile, Note, Rows
from chalicelib.cli.files.contents import WORKBOOKS, as_utf8, unpacked
from chalicelib.cli.files.json_rows import is_json, json_rows
from chalicelib.cli.files.row_reader import RowReader
from chalicelib.cli.files.tables import csv_rows
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Erase, Event, Flagging, Player, Void


def read_events(
    path: Path, encoding: str | None = None, day_first: bool | None = None, time_zone: ZoneInfo | None = None
) -> list[Event]:
    """The file's events in its own order, each once. Notes on what was done go to stderr."""
    notes: dict[str, str] = {}
    gc.disable()  # Events hold no cycles, and searching a million of them for some takes seconds.
    try:
        rows, form = _rows_in(unpacked(Path(path)), encoding, notes.setdefault)
        reader = RowReader(rows, form, notes.setdefault, day_first, time_zone)
        if not (events := list(starmap(reader.event, rows()))):
            raise BadFile("the file holds no events")
        reader.check_for_swapped_dates()
        _check_years(events, rows)
        _note_unmatched_voids(events, notes.setdefault)
        return _without_repeats(events, rows, notes.setdefault)
    except (BadFile, MemoryError) as error:
        cause = str(error) or "its events do not fit in memory. Export one season at a time"
    finally:
        for words, example in notes.items():
            print(f"{path}: note: {words} ({example}).", file=sys.stderr)
        gc.enable()  # This comes last, so that a caller can turn it off again before it runs.
    raise BadInput("bad_file", f"{path}: {cause}.")


def _rows_in(data: bytes, encoding: str | None, note: Note) -> tuple[Rows, str]:
    if data.startswith(WORKBOOKS):
        from chalicelib.cli.files.workbooks import workbook_rows  # openpyxl is slow to import.

        return partial(workbook_rows, data, note), "workbook"
    text = as_utf8(data, encoding)
    return (partial(json_rows, text), "json") if is_json(text) else csv_rows(text, note)


def _check_years(events: list[Event], rows: Rows) -> None:
    """One mistyped year would move the season."""
    of_any_age = {Player, Flagging, Erase}
    by_day = {event.at.date(): event for event in events if type(event) not in of_any_age}
    for pair in pairwise(sorted(by_day)):
        if (pair[1] - pair[0]).days > 300:
            dated = " and ".join(f"{_place(by_day[day], events, rows)} is dated {day}" for day in pair)
            raise BadFile(f"{dated}, with no result between them. Correct the year, or split the file there")


def _note_unmatched_voids(events: list[Event], note: Note) -> None:
    voids = {(void.target_id, void.player_id): void.id for void in events if type(void) is Void}
    for event in events if voids else ():
        voids.pop((event.id, event.player_id), None)
    if examples := ", ".join(f"{void!r} of {target!r}" for (target, _), void in islice(voids.items(), 10)):
        note(f"voids that cancel no event of their player in this file: {len(voids):,}", examples)


def _without_repeats(events: list[Event], rows: Rows, note: Note) -> list[Event]:
    if not (repeats := len(events) - len({event.id for event in events})):
        return events
    first: dict[str, Event] = {}
    for event in events:
        if (earlier := first.setdefault(event.id, event)) != event:
            this, that = _place(event, events, rows), _place(earlier, events, rows)
            raise BadFile(f"{this}: id {event.id!r} is also that of {that}, with other content")
    note("an event that is repeated exactly counts once", f"repeats: {repeats:,}")
    return list(first.values())


def _place(event: Event, events: list[Event], rows: Rows) -> str:
    return next(islice(rows(), events.index(event), None))[0]
