"""`masters serve`."""

import os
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

from chalicelib.cli.options import FirstMonday, read_stage
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.errors import BadInput
from chalicelib.core.events import YEARS
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL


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
        raise typer.BadParameter("give one IPv4 address or name of this machine, since it goes into links")
    return name.lower()


class Opening(StrEnum):
    INVITATIONS = "invitations"
    ROUND = "round"
    FINAL = "final"
    RESULTS = "results"


MOMENTS = {Opening.ROUND: "round_1", Opening.FINAL: f"round_{GRAND_FINAL}"}
SIGN_IN_SETTINGS = ("ISSUER", "JWKS_URL", "PUBLIC_KEYS", "AUDIENCES", "HOST_CLIENTS", "PLAYER_CLAIM")


def _refuse_sign_in_variables() -> None:
    for name in (f"MASTERS_{setting}" for setting in SIGN_IN_SETTINGS):
        if os.environ.get(name):
            raise BadInput(
                "bad_input",
                f"`serve` does not use {name}, so unset it. To try your own issuer, describe it in the "
                "[issuer] table of a stage's file, and pass that file with --stage.",
            )


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    empty: Annotated[bool, typer.Option("--empty", help="Start without the sample season.")] = False,
    clock: Annotated[
        datetime | None,
        typer.Option(parser=_time, metavar="TIME", help="Stand still at this time until the clock is moved."),
    ] = None,
    stage_path: Annotated[
        Path | None,
        typer.Option("--stage", metavar="FILE", help="A stage's file, for its rules, calendar and issuer."),
    ] = None,
    first_monday: FirstMonday = None,
    at: Annotated[
        Opening | None,
        typer.Option(help="Open at the invitations, a live round, the Grand final or the results."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep everything here, and go on from it next time.")
    ] = None,
    tables_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The tables' port. By default, --port + 10.")
    ] = None,
    host: Annotated[
        str,
        typer.Option(parser=_host, metavar="ADDRESS", help="This machine's address on a network you trust."),
    ] = "127.0.0.1",
) -> None:
    """Run the whole system on this machine, on loopback. Without --data, its data lasts until it stops."""
    if at and empty:
        raise BadInput("bad_input", "--at opens the sample season, which --empty leaves out.")
    _refuse_sign_in_variables()
    stage = read_stage(stage_path, first_monday)
    say = partial(typer.echo, err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say("Starting..." if empty or data else "Starting, and loading a sample season...")
    with suppress(KeyboardInterrupt):
        from chalicelib.local.server import serving  # The emulators take seconds to import.

        with serving(
            port,
            stage.first_monday,
            stage=stage,
            empty=empty,
            at=clock,
            moment=MOMENTS.get(at, at.value) if at else None,
            data=data,
            host=host,
            tables_port=tables_port,
            on_resuming=lambda now: say(
                f"Going on from {now.astimezone(BUCHAREST):%Y-%m-%d %H:%M %Z}, where {data} stopped. "
                "The options --at, --clock and --empty, and the first Monday, apply only to a new folder."
            ),
        ) as runtime:
            settings = runtime.system.settings
            say(f"The tables are at {settings.engine_url}")
            for issuer in stage.trusted_issuers():
                say(f"Tokens from {issuer.url} are accepted too.")
            if host not in ("127.0.0.1", "localhost"):
                say(f"Whoever can reach {host} can be any player, read the mail and move the clock.")
            typer.echo(f"Whist Masters is at {settings.web_url}/ (Ctrl+C stops it)")
            threading.Event().wait()
