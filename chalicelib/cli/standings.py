"""`masters standings`: ranks the players in a file of events, and stores nothing."""

import gc
import json
from typing import Annotated, Any

import typer
from rich.cells import cell_len

from chalicelib.cli.files.reading import read_events
from chalicelib.cli.options import DayFirst, Encoding, EventFile, FirstMonday, StagePath, TimeZone, read_stage
from chalicelib.cli.text import printable
from chalicelib.core.calendar import Calendar
from chalicelib.tournament.qualifying.offline import standings_of

COLUMNS = {
    "place": "Place",
    "player_id": "Player",
    "name": "Name",
    "points": "Points",
    "best_week": "Best week",
    "challenge_days": "Challenge days",
    "coins": "Coins",
}


def standings(
    file: EventFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's standings reply.")] = False,
    stage_path: StagePath = None,
    first_monday: FirstMonday = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
) -> None:
    """Print the standings of the season of FILE's last league or Challenge event, as of its invitations."""
    stage = read_stage(stage_path, first_monday)
    events = read_events(file, encoding=encoding, day_first=day_first, time_zone=time_zone)
    gc.disable()  # This code makes no reference cycles, and looking for them would take seconds.
    try:
        reply = standings_of(events, Calendar(stage.first_monday), stage.rules).model_dump(mode="json")
    finally:
        gc.freeze()  # The events are kept until we exit, so the collector can skip them.
        gc.enable()
    if as_json:
        # Bytes, because JSON is UTF-8 whatever the terminal's encoding is.
        typer.echo(json.dumps(reply, ensure_ascii=False).encode())
    else:
        typer.echo(f"Season {reply['season']}, as of {reply['as_of']}\n\n{_table(reply['standings'])}")


def _table(rows: list[dict[str, Any]]) -> str:
    """We lay the table out ourselves, because Rich's tables take a minute for 50,000 rows."""
    if not rows:
        return "Nobody has a point."
    columns = []
    for field, title in COLUMNS.items():
        numeric = isinstance(rows[0][field], int)
        cells = [title, *(f"{row[field]:,}" if numeric else printable(row[field] or "") for row in rows)]
        width = max(map(cell_len, cells))
        columns.append(
            [cell.rjust(width) if numeric else cell + " " * (width - cell_len(cell)) for cell in cells]
        )
    return "\n".join(map("  ".join, zip(*columns, strict=True)))
