"""Arguments and options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from chalicelib.core.i18n.languages import known_zone
from chalicelib.core.stage import StageFile


def _monday(text: str | date) -> date:
    try:
        day = date.fromisoformat(str(text))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2026-01-05") from None
    if day.weekday() != 0:
        raise typer.BadParameter(f"{day} is a {day:%A}, not a Monday")
    return day


def _zone(name: str) -> ZoneInfo:
    if not (zone := known_zone(name)):
        raise typer.BadParameter(f"{name!r} is not an IANA time zone, such as UTC or Europe/Bucharest")
    return zone


# Every command that reads a file takes these four, and hands them to `read_events` in this order.
EventFile = Annotated[Path, typer.Argument(help="Events as CSV, JSON or an .xlsx workbook, gzipped or not.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="FILE's encoding, such as windows-1250, if it is not Unicode."),
]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 02/03/2026, if FILE does not show it."),
]
TimeZone = Annotated[
    ZoneInfo | None,
    typer.Option(parser=_zone, metavar="ZONE", help="The zone of times with no offset, such as UTC."),
]

FirstMonday = Annotated[
    date | None,
    typer.Option(
        parser=_monday, metavar="DATE", help="The day season 1 starts, if not the stage's or 2026-01-05."
    ),
]
StagePath = Annotated[
    Path | None, typer.Option("--stage", metavar="FILE", help="A stage's file, for its rules and calendar.")
]


def read_stage(path: Path | None, first_monday: date | None) -> StageFile:
    """The stage that `--stage` and `--first-monday` describe together."""
    stage = StageFile.read(path) if path else StageFile()
    return stage.replace(first_monday=first_monday) if first_monday else stage
