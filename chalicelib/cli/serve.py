"""`masters serve`."""

import re
import signal
import threading
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from chalicelib.cli.options import FirstMonday
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.errors import BadInput
from chalicelib.core.events import YEARS
from chalicelib.core.settings import Settings
from chalicelib.tournament.finals.rounds import GRAND_FINAL


def _time(text: str) -> datetime:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        instant = None
    if instant is None or instant.year not in YEARS:
        raise typer.BadParameter(f"{text!r} is not a time such as 2026-03-30T09:00:00+03:00")
    return instant if instant.tzinfo else instant.replace(tzinfo=BUCHAREST)


def _host(name: str) -> str:
    if not re.fullmatch(r"(?!0[0.]*$)[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*", name.lower()):
        raise typer.BadParameter("links will hold it, so give one IPv4 address or name of this machine")
    return name.lower()


class Opening(StrEnum):
    INVITATIONS = "invitations"
    ROUND = "round"
    FINAL = "final"
    RESULTS = "results"


MOMENTS = {Opening.ROUND: "round_1", Opening.FINAL: f"round_{GRAND_FINAL}"}


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    empty: Annotated[bool, typer.Option("--empty", help="Start without the sample season.")] = False,
    clock: Annotated[
        datetime | None,
        typer.Option(parser=_time, metavar="TIME", help="Stand still at this time until the clock is moved."),
    ] = None,
    first_monday: FirstMonday = Settings.model_fields["first_monday"].default,
    at: Annotated[
        Opening | None,
        typer.Option(help="Open at the invitations, a live round, the Grand final or the results."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep everything here, and go on from it next time.")
    ] = None,
    tables_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Of the tables' sockets, if not 10 above --port.")
    ] = None,
    host: Annotated[
        str,
        typer.Option(parser=_host, metavar="ADDRESS", help="This machine's address on a network you trust."),
    ] = "127.0.0.1",
) -> None:
    """Run the whole system on this machine, on loopback. Without --data, its data lasts until it stops."""
    if at and empty:
        raise BadInput("bad_input", "--at opens the sample season, which --empty leaves out.")
    say = partial(typer.echo, err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say("Starting..." if empty or data else "Starting, and loading a sample season...")
    with suppress(KeyboardInterrupt):
        from chalicelib.local.server import serving  # The emulators take seconds to import.

        with serving(
            port,
            first_monday,
            empty=empty,
            at=clock,
            moment=MOMENTS.get(at, at.value) if at else None,
            data=data,
            host=host,
            tables_port=tables_port,
            on_resuming=lambda now: say(
                f"Going on from {now.astimezone(BUCHAREST):%Y-%m-%d %H:%M %Z}, where {data} stopped. "
                "Only a new folder heeds --at, --clock, --empty and --first-monday."
            ),
        ) as runtime:
            settings = runtime.system.settings
            say(f"The tables are at {settings.engine_url}")
            if host not in ("127.0.0.1", "localhost"):
                say(f"Whoever can reach {host} can be any player, read the mail and move the clock.")
            typer.echo(f"Whist Masters is at {settings.web_url}/ (Ctrl+C stops it)")
            threading.Event().wait()
