"""The command and its options."""

from datetime import datetime
from typing import Annotated

import typer

from chalicelib.cli.files.reading import read_events
from chalicelib.cli.host_client import HostClient
from chalicelib.cli.options import DayFirst, Encoding, EventFile, TimeZone
from chalicelib.cli.text import printable
from chalicelib.core.calendar import Calendar
from chalicelib.tournament.qualifying.offline import EventLog, last_season


def reconcile(
    file: EventFile,
    url: Annotated[str, typer.Option(help="The API's address.")],
    token: Annotated[
        str | None, typer.Option(envvar="MASTERS_TOKEN", help="A host token. `masters serve` needs none.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every difference as JSON.")] = False,
    season: Annotated[
        int | None, typer.Option(min=1, help="The season, if not that of FILE's last result.")
    ] = None,
    exported_at: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S.%f%z"],
            metavar="TIME",
            help="When FILE was made, such as 2026-03-29T03:00:00+03:00. Later events are not extra.",
        ),
    ] = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
) -> None:
    """Compare FILE with what a running system has counted, and change nothing. Exit 1 if they differ."""
    # These import the API, which no other command should wait for.
    from chalicelib.cli.reconcile.comparison import Comparison
    from chalicelib.cli.reconcile.deployment import basis_of
    from chalicelib.cli.reconcile.output import in_json, in_words

    client = HostClient(url, token)
    log = EventLog(read_events(file, encoding, day_first, time_zone))
    season = season or last_season(log, Calendar(basis_of(client, "current").first_monday))
    report = Comparison(log, season, basis_of(client, season), exported_at).with_system(client)
    if as_json:
        typer.echo(in_json(report))
    else:
        typer.echo("\n".join(map(printable, in_words(report, file))))
    if report.differs:
        raise typer.Exit(1)
