"""The nightly check that the Masters has counted exactly what the game's own tables hold."""

import os
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from psycopg import Connection

from examples.game_server.masters_api import MastersApi

BUCHAREST = ZoneInfo("Europe/Bucharest")

# Five weeks hold a whole season. Names and addresses are not compared, so they stay in the database.
EXPORT = """
    SELECT event::text FROM masters_json
    WHERE source <> 'accounts' AND at BETWEEN %(end)s - interval '5 weeks' AND %(end)s
"""


def yesterday() -> date:
    return datetime.now(BUCHAREST).date() - timedelta(days=1)


def reconcile(db: Connection[Any], masters: MastersApi, last_day: date, export: Path) -> int:
    """Return the exit status of `masters reconcile`, which is 1 if the two sides differ.

    We compare whole days. So an event that the feed is about to send is not reported as missing, and on the
    night after a season we check that season, while there is still time to correct it. The export
    is kept, so that `masters import` can send whatever is missing.
    """
    end = datetime.combine(last_day, time.max, BUCHAREST)
    with export.open("w", encoding="utf-8") as file:
        file.writelines(f"{event}\n" for [event] in db.cursor().stream(EXPORT, {"end": end}))
    if not export.stat().st_size:
        sys.exit(f"The game has no results in the five weeks up to {last_day}. Check --last-day.")
    command = ["masters", "reconcile", str(export), "--url", masters.url, "--exported-at", end.isoformat()]
    return subprocess.call(command, env=os.environ | {"MASTERS_TOKEN": masters.host_token()})
