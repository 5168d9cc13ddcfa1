"""`masters import`: sends a file's events to a running system, and can resume after an interruption."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from pydantic import Field, ValidationError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from chalicelib.cli.files.reading import read_events
from chalicelib.cli.host_client import HostClient, Result
from chalicelib.cli.options import DayFirst, Encoding, EventFile, TimeZone
from chalicelib.cli.text import printable
from chalicelib.core.errors import BadInput, NotNow, Refusal
from chalicelib.core.events import Event, order
from chalicelib.core.values import Value

BATCH = 100
REJECTIONS_SHOWN = 20


class Bookmark(Value):
    """How far an import has come. It only saves time: sending everything again is always safe."""

    sent: int = 0
    counts: dict[str, int] = Field(default_factory=dict)
    rejections: tuple[str, ...] = ()
    last_stored: int | None = None
    """The position of the latest event that this import has added to the system."""

    def after(self, batch: list[Event], results: list[Result]) -> "Bookmark":
        last_stored, rejections = self.last_stored, list(self.rejections)
        for position, (event, result) in enumerate(zip(batch, results, strict=True), self.sent):
            if result.status == "rejected":
                rejections.append(printable(f"{event.id}: {result.reason}"))
            elif result.status != "duplicate" or last_stored is None:
                last_stored = position
        return Bookmark(
            sent=self.sent + len(batch),
            counts=Counter(self.counts) + Counter(result.status for result in results),
            rejections=tuple(rejections[:REJECTIONS_SHOWN]),
            last_stored=last_stored,
        )


def import_events(
    file: EventFile,
    url: Annotated[str, typer.Option(help="The API's address.")],
    token: Annotated[
        str | None, typer.Option(envvar="MASTERS_TOKEN", help="A host token. `masters serve` needs none.")
    ] = None,
    encoding: Encoding = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
) -> None:
    """Check FILE, then send its events to a running system. Safe to repeat."""
    client = HostClient(url, token)
    events = read_events(file, encoding, day_first, time_zone)
    events.sort(key=order)  # The system needs the fewest writes when events come in order of time.
    path = _bookmark_path(client.url, events)
    done = _resumed(path, client, events)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=Console(stderr=True)) as progress:
            task = progress.add_task("Sending", total=len(events), completed=done.sent)
            while batch := events[done.sent : done.sent + BATCH]:
                done = done.after(batch, client.send(batch))
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(done.model_dump_json(), "utf-8")
                progress.update(task, completed=done.sent)
    except (Refusal, KeyboardInterrupt) as error:
        cause = error.message if isinstance(error, Refusal) else "Interrupted."
        raise NotNow(
            "import_stopped",
            f"{cause} {done.sent:,} of {len(events):,} events are sent: run this again to go on.",
        ) from None
    with suppress(OSError):
        path.unlink()
    _report(done)


def _bookmark_path(url: str, events: list[Event]) -> Path:
    digest = hashlib.sha256(url.encode())
    for event in events:
        digest.update(repr(event).encode())
    return Path(typer.get_app_dir("whist-masters"), "imports", f"{digest.hexdigest()}.json")


def _resumed(path: Path, client: HostClient, events: list[Event]) -> Bookmark:
    try:
        done = Bookmark.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return Bookmark()
    # The system may have lost what it was sent: `masters serve` was restarted, or a backup restored.
    if done.last_stored is None or client.send([events[done.last_stored]])[0].status != "duplicate":
        with suppress(OSError):
            path.unlink()
        return Bookmark()
    typer.echo(f"Going on after the {done.sent:,} events sent before.", err=True)
    return done


def _report(done: Bookmark) -> None:
    counts = Counter(done.counts)
    typer.echo(
        f"{done.sent:,} events: {counts['accepted']:,} accepted, {counts['duplicate']:,} duplicate, "
        f"{counts['late']:,} late, {counts['rejected']:,} rejected."
    )
    if counts["late"]:
        typer.echo("Late events are kept, but their season's standings were final and have not changed.")
    if counts["rejected"]:
        title = (
            "Rejected" if counts["rejected"] <= REJECTIONS_SHOWN else f"The first {REJECTIONS_SHOWN} rejected"
        )
        raise BadInput("events_rejected", "\n  ".join((f"{title}:", *done.rejections)))
