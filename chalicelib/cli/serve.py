"""`masters serve`."""

import signal
import threading
from contextlib import suppress
from datetime import datetime
from typing import Annotated

import typer

from chalicelib.cli.options import FirstMonday
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import YEARS
from chalicelib.core.settings import Settings


def _time(text: str) -> datetime:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        instant = None
    if instant is None or instant.year not in YEARS:
        raise typer.BadParameter(f"{text!r} is not a time such as 2026-03-30T09:00:00+03:00")
    return instant if instant.tzinfo else instant.replace(tzinfo=BUCHAREST)


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    empty: Annotated[bool, typer.Option("--empty", help="Start without the sample season.")] = False,
    clock: Annotated[
        datetime | None,
        typer.Option(parser=_time, metavar="TIME", help="Stand still at this time until the clock is moved."),
    ] = None,
    first_monday: FirstMonday = Settings.model_fields["first_monday"].default,
) -> None:
    """Run the whole system on this machine, on loopback. Its data lasts until it stops."""
    from chalicelib.local.server import serving  # The emulators take seconds to import.

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    typer.echo("Starting..." if empty else "Starting, and loading a sample season...", err=True)
    with suppress(KeyboardInterrupt), serving(port, first_monday, empty=empty, at=clock) as runtime:
        typer.echo(f"Whist Masters is at {runtime.system.settings.web_url}/ (Ctrl+C stops it)")
        threading.Event().wait()
