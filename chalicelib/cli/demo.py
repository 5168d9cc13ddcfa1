"""`masters demo`."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from chalicelib.cli.files.reading import read_events
from chalicelib.cli.options import DayFirst, Encoding, FirstMonday, StagePath, TimeZone, read_stage
from chalicelib.core.calendar import Calendar
from chalicelib.core.errors import BadInput
from chalicelib.core.events import order
from chalicelib.tournament.qualifying.offline import standings_of


def demo(
    file: Annotated[Path | None, typer.Argument(help="A season's events. The default is made up.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same cards, moves and results.")] = 0,
    record: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the weekend's record here.")
    ] = None,
    stage_path: StagePath = None,
    first_monday: FirstMonday = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
) -> None:
    """Play one season and its weekend on a virtual clock, through the code that is deployed."""
    stage = read_stage(stage_path, first_monday)
    calendar, season = Calendar(stage.first_monday), 1
    if record and (
        record.is_dir() or not record.parent.is_dir() or (file and record.resolve() == file.resolve())
    ):
        raise BadInput(
            "bad_output", f"Cannot write the record to {record}: name a new file in a folder that exists."
        )
    if file:
        events = read_events(file, encoding=encoding, day_first=day_first, time_zone=time_zone)
        season = standings_of(events, calendar, stage.rules).season

    # The emulators take seconds to import, so we import them only after checking the input.
    from chalicelib.cli.story import Story
    from chalicelib.local.account import Account
    from chalicelib.local.clock import Clock
    from chalicelib.local.game_servers import made_up_season
    from chalicelib.local.runtime import Runtime

    events = sorted(events, key=order) if file else made_up_season(calendar, season, seed)
    clock = Clock(calendar.season_start(season))
    with (
        closing(Account(clock, seed=seed, **stage.given_settings())) as account,
        closing(Runtime(account)) as runtime,
    ):
        played = Story(runtime, season).tell(events, seed)
    if record:
        try:
            record.write_text(json.dumps(played, ensure_ascii=False), encoding="utf-8")
        except OSError as error:
            raise BadInput("bad_output", f"Cannot write the record to {record}: {error.strerror}.") from None
        typer.echo(f"\nThe record is in {record}. Check it with: masters verify {record}")
