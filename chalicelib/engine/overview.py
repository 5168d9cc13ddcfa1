"""The finals and the operator's announcement, which the engine reads once for all its spectators."""

import json
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.engine.protocol import Overview, Replace
from chalicelib.tournament.announcement import showing

READ_EVERY_SECONDS = 10


class Edition(NamedTuple):
    """One state of a season's overview, with its messages ready to send."""

    content: dict[str, Any]
    whole: str
    follows: dict[str, Any] | None
    changes: str
    """The message for a spectator who has `follows`. The finals are too large to send whole each time."""


class OverviewReader:
    def __init__(self, system: System) -> None:
        self.watched: set[int] = set()
        """The seasons that have spectators on this engine. The server keeps this up to date."""
        self.latest: dict[int, Edition] = {}
        self._system = system
        self._read_at = 0.0

    def run(self) -> None:
        if self.watched != set(self.latest) or time.monotonic() >= self._read_at + READ_EVERY_SECONDS:
            self.latest = {n: next_edition(self.latest.get(n), self._read(n)) for n in self.watched}
            self._read_at = time.monotonic()

    def _read(self, season: int) -> dict[str, Any]:
        """The finals come from the public route, so that they are exactly what a client would get there."""
        url = f"{self._system.settings.web_url.rstrip('/')}/v1/seasons/{season}/finals"
        try:
            finals, posted = json.loads(self._system.reach(url)), showing(self._system)
        except Exception as error:
            log.warning("The overview could not be read, so spectators ask the API", error=repr(error))
            finals, posted = None, None
        return {"finals": finals, "announcement": posted.texts if posted else None}


def next_edition(last: Edition | None, content: dict[str, Any]) -> Edition:
    if last and last.content == content:
        return last
    parts = [Replace(path=f"/{name}", value=value) for name, value in content.items()]
    whole = Overview(patch=parts).model_dump_json()
    if last is None:
        return Edition(content, whole, None, whole)
    changes = Overview(patch=list(_differences(last.content, content, "")))
    return Edition(content, whole, last.content, changes.model_dump_json())


def _differences(old: Any, new: Any, path: str) -> Iterator[Replace]:
    """The keys are names of fields and languages, so a path needs no escapes."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in new:
            yield from _differences(old[key], new[key], f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index in range(len(new)):
            yield from _differences(old[index], new[index], f"{path}/{index}")
    else:
        yield Replace(path=path, value=new)
