"""Freeze what this version stores, once for each format: `python -m tests.compatibility.freeze`.

The deployment holds season 3 to its prizes, and season 4 in the middle of round 1.
"""

import base64
import gzip
import json
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from chalicelib.cli.files.reading import read_events
from chalicelib.core.calendar import Calendar
from chalicelib.core.events import as_json
from chalicelib.core.values import FORMAT
from chalicelib.local.account import NAME, Account
from chalicelib.local.clock import Clock
from chalicelib.local.game_servers import made_up_season
from chalicelib.local.runtime import Runtime
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.store import load_finals
from tests.support.weekends import Masters

HERE = Path(__file__).parent
CALENDAR = Calendar(date(2026, 1, 5))
SEASON_PAGES = ("standings", "weeks/1", "weeks/4", "roster", "finals")
PATHS = [
    *(f"/v1/seasons/{season}/{page}" for season in (3, 4) for page in SEASON_PAGES),
    *("/v1/players/p035", "/v1/winners", "/v1/me", "/v1/home", "/v1/rewards"),
]


def ask(runtime, path):
    return runtime.request("GET", path, **{"host": True} if "rewards" in path else {"player": "p035"}).json


def to_round_1(runtime, season, events):
    masters = Masters(runtime, season)
    runtime.run_until(CALENDAR.season_end(season) + timedelta(hours=9))
    for start in range(0, len(events), 100):
        runtime.request(
            "POST", "/v1/events", {"events": list(map(as_json, events[start : start + 100]))}, host=True
        )
    masters.run_to(-5, 11)
    for claim in load_finals(runtime.system, season).roster.claims[:16]:
        runtime.request("PUT", f"/v1/seasons/{season}/seat", {"hour": 18}, player=claim.player_id)
    masters.run_to(0, 18, 1)
    table = open_tables(runtime.system)[0]
    runtime.engine.join(table.id, table.seats[0].player_id)
    masters.run_to(0, 18, 5)
    runtime.engine.leave(table.id, table.seats[0].player_id)
    masters.run_to(0, 18, 6)
    return masters


def freeze():
    with closing(Account(Clock(CALENDAR.season_start(3)))) as account, closing(Runtime(account)) as runtime:
        masters = to_round_1(runtime, 3, read_events(HERE.parent / "samples/season-3.csv"))
        masters.send({"id": "suspected", "type": "flag", "player_id": "p005"})
        masters.run_to(2)
        runtime.invoke("ops", {"action": "unflag", "player_id": "p005", "reason": "cleared", "confirm": True})
        runtime.request("POST", f"/v1/rewards/{masters.rewards()[0]['id']}/ack", host=True)
        to_round_1(runtime, 4, made_up_season(CALENDAR, 4, seed=0, players=20))
        system = runtime.system
        keys = (
            system.client("s3")
            .get_paginator("list_objects_v2")
            .paginate(Bucket=NAME)
            .search("Contents[].Key")
        )
        stored = {
            "now": system.now().isoformat(),
            "items": list(
                system.store.client.get_paginator("scan").paginate(TableName=NAME).search("Items[]")
            ),
            "objects": {key: base64.b64encode(system.bucket.get(key)).decode() for key in keys},
            "replies": {path: ask(runtime, path) for path in PATHS},
        }
        return {"stored": stored, "record": ask(runtime, "/v1/seasons/3/record")}


if __name__ == "__main__":
    for name, content in freeze().items():
        with (HERE / f"{name}-format-{FORMAT}.json.gz").open("xb") as file:  # A released one never changes.
            file.write(gzip.compress(json.dumps(content).encode(), mtime=0))
