"""The rehearsal's spectator, who connects through the public address like any other."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

from chalicelib.core.system import System
from chalicelib.tables import store
from chalicelib.tables.service import watch_url
from chalicelib.tables.views import table_view

SILENCE_SECONDS = 10
"""The engine sends the time every five seconds, so it is never silent for this long."""


def watch(system: System, table_id: str) -> None:
    """Follow a table until the engine has pushed something, and compare what was seen with the stored log."""
    from websockets.exceptions import ConnectionClosedOK
    from websockets.sync.client import connect

    seen: dict[str, Any] = {}
    number = times_told = 0
    with connect(watch_url(system.settings, table_id), proxy=None) as socket, suppress(ConnectionClosedOK):
        while times_told < 2:  # The first time message comes with the snapshot.
            message = json.loads(socket.recv(SILENCE_SECONDS))
            seen |= message.get("table") or message.get("changes") or {}
            number = message.get("number", number)
            times_told += message["type"] == "time"
    [stored] = islice(store.follow(system.store, table_id, None), number, number + 1)
    if seen != table_view(stored).model_dump(mode="json"):
        raise ValueError(f"a spectator of {table_id} saw something else than its log holds")
