"""Arguments and options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer


def _monday(text: str | date) -> date:
    try:
        day = date.fromisoformat(str(text))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2026-01-05") from None
    if day.weekday() != 0:
        raise typer.BadParameter(f"{day} is a {day:%A}, not a Monday")
    return day


EventFile = Annotated[Path, typer.Argument(help="Events as CSV, JSON Lines or a JSON array.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="FILE's encoding, such as windows-1250, if it is not UTF-8."),
]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 02/03/2026, if FILE does not show it."),
]
FirstMonday = Annotated[date, typer.Option(parser=_monday, metavar="DATE", help="The day season 1 starts.")]
