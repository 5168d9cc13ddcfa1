"""Reads a whole file of events, or refuses it with the row and the cause."""

import gc
from collections import Counter
from datetime import timedelta
from functools import partial
from itertools import islice, starmap
from pathlib import Path
from zoneinfo import ZoneInfo

from chalicelib.cli.files.columns import BadFile, Note, Rows
from chalicelib.cli.files.contents import WORKBOOKS, as_utf8, unpacked
from chalicelib.cli.files.json_rows import is_json, json_rows
from chalicelib.cli.files.row_reader import RowReader, quoted
from chalicelib.cli.files.tables import csv_rows, workbook_rows
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Event, Player, Void

STRAY = timedelta(days=180)


def read_events(
    path: Path,
    *,
    encoding: str | None = None,
    day_first: bool | None = None,
    time_zone: ZoneInfo | None = None,
) -> list[Event]:
    """The file's events in its own order, each once. What was assumed or left unread is told on stderr."""
    note = Note(path)
    gc.disable()  # Events hold no cycles, and searching a million of them for some takes seconds.
    try:
        rows, separator = _rows_in(unpacked(Path(path)), encoding, note)
        reader = RowReader(rows, note, separator, day_first, time_zone)
        if not (events := list(starmap(reader.event, rows()))):
            raise BadFile("the file holds no events")
        if unread := [f"{quoted(name)} ({place})" for name, place in reader.unread.items()]:
            note(f"values that their event has no field for were not read: {_some(unread)}")
        _note_idle_voids(events, note)
        _note_strays(events, rows, note)
        return _distinct(events, rows, note)
    except BadFile as error:
        cause = str(error)
    except MemoryError:
        cause = "its events do not fit in memory. Export one season at a time"
    finally:
        gc.enable()
    raise BadInput("bad_file", f"{path}: {cause}.")


def _rows_in(data: bytes, encoding: str | None, note: Note) -> tuple[Rows, str | None]:
    if data.startswith(WORKBOOKS):
        return partial(workbook_rows, data, note), None
    text = as_utf8(data, encoding, note)
    return (partial(json_rows, text), None) if is_json(text) else csv_rows(text, note)


def _distinct(events: list[Event], rows: Rows, note: Note) -> list[Event]:
    if not (repeats := len(events) - len({event.id for event in events})):
        return events
    first: dict[str, Event] = {}
    for event in events:
        if (earlier := first.setdefault(event.id, event)) != event:
            this, that = _place(event, events, rows), _place(earlier, events, rows)
            raise BadFile(f"{this}: id {event.id!r} is also that of {that}, with other content")
    note(f"exact repeats of an earlier event count once: {repeats:,}")
    return list(first.values())


def _note_idle_voids(events: list[Event], note: Note) -> None:
    voids = {(void.target_id, void.player_id): void.id for void in events if type(void) is Void}
    for event in events if voids else ():
        voids.pop((event.id, event.player_id), None)
    if idle := [f"{void!r} (of {target!r})" for (target, _), void in voids.items()]:
        note(f"voids that match no event of their player in this file: {_some(idle)}")


def _note_strays(events: list[Event], rows: Rows, note: Note) -> None:
    """A mistyped year would move the season. Profiles are left aside, since they may be of any age."""
    if not (days := Counter(event.at.date() for event in events if type(event) is not Player)):
        return
    first = last = days.most_common(1)[0][0]
    for day in sorted(days, key=lambda day: abs(day - first)):
        if first - STRAY <= day <= last + STRAY:
            first, last = min(first, day), max(last, day)
    if far := {day for day in days if not first <= day <= last}:
        strays = [event for event in events if type(event) is not Player and event.at.date() in far]
        where = f"{_place(strays[0], events, rows)} is dated {strays[0].at.date()}, far from the rest"
        note(f"{where} ({first} to {last}). Check its year. Such rows, all read as written: {len(strays):,}")


def _place(event: Event, events: list[Event], rows: Rows) -> str:
    return next(islice(rows(), events.index(event), None))[0]


def _some(items: list[str]) -> str:
    return ", ".join(items[:10]) + (f" and {len(items) - 10:,} more" if items[10:] else "")
