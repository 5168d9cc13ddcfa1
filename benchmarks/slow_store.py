"""Two engines at three tables, over a store that is slow or throttled: does play go on, and fairly?"""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmarks.engines import Process, caller_of, running_engines
from chalicelib.core.unit_of_work import transact
from chalicelib.local.account import Account
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply
from chalicelib.tables.entries import Moved, Seat
from chalicelib.tables.service import open_table
from chalicelib.tables.store import OPEN_TABLES, follow
from examples.play_seat import Player

SEATS = (Seat("p0"), Seat("b1", bot=True), Seat("p2"), Seat("b3", bot=True))
TABLES = ("a", "b", "c")
STALL_SECONDS = 4
THROTTLED = HttpReply(400, {}, json.dumps({"__type": "ThrottlingException"}).encode())


@dataclass(frozen=True)
class Trouble:
    """Each begins with a stall of every call."""

    seconds: int
    latency: tuple[float, float] = (0, 0)
    """Of each call, by engine."""
    list_throttled: bool = False
    idle: bool = False
    """Every player is on the first engine and never moves, so only its clocks can make a table go on."""
    healthy: tuple[bool, bool] = (True, True)


TROUBLES = {
    "slow": Trouble(30, latency=(0.25, 0.25)),
    "slowest": Trouble(70, latency=(1, 1)),
    "lopsided": Trouble(70, latency=(0, 0.8), idle=True),
    "sick": Trouble(70, latency=(0, 4), idle=True, healthy=(True, False)),
    "unlisted": Trouble(70, list_throttled=True),
}


class Idler(Player):
    def receive(self, message: dict[str, Any]) -> None:
        super().receive(message)
        self.you = {}


def suffer(trouble: Trouble) -> tuple[Counter[str], list[str]]:
    """What happened during the trouble, and what should not have."""
    with running_engines(2) as (account, engines):
        counts: Counter[str] = Counter()
        faults = []
        starts, healthy = asyncio.run(_play(trouble, account, engines))
        for table_id, start in starts.items():
            entries = [table.last for table in follow(account.system.store, table_id, None)][start:]
            causes = [e.cause for e in entries if isinstance(e, Moved) and not SEATS[e.seat].bot]
            counts["moves"] += sum(entry.kind == "moved" for entry in entries)
            counts["timeouts"] += causes.count("timeout")
            counts["roll calls"] += sum(entry.kind == "interrupted" for entry in entries)
            if len(causes) < 2:
                faults.append(f"table {table_id} hardly moved")
            if not trouble.idle and {"timeout", "no_player"} & set(causes):
                faults.append(f"a player at table {table_id} lost a move")
        counts["healthy engines"] = sum(healthy)
        if healthy != trouble.healthy:
            faults.append(f"the health checks gave {healthy}")
        return counts, faults


async def _play(
    trouble: Trouble, account: Account, engines: list[Process]
) -> tuple[dict[str, int], tuple[bool, ...]]:
    """Gives each log's length when the trouble began, and each engine's health at its end."""
    players = []
    for table_id in TABLES:
        transact(account.system, open_table, table_id, season=3, round=1, seats=SEATS, task_token=table_id)
        for player_id, engine in zip(
            ("p0", "p2"), [engines[0]] * 2 if trouble.idle else engines, strict=True
        ):
            url = f"ws://127.0.0.1:{engine.port}/v1/tables/{table_id}/play"
            players.append((Idler if trouble.idle else Player)(url, account.issuer.player_token(player_id)))
    playing = [asyncio.create_task(player.play()) for player in players]
    async with asyncio.timeout(60):
        while not all(player.table.get("turn") for player in players):
            await asyncio.sleep(0.05)
    starts = {table_id: len(list(follow(account.system.store, table_id, None))) for table_id in TABLES}
    stalled_until = time.monotonic() + STALL_SECONDS

    def troubled(call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        if (engine := caller_of(call)) is None:
            return perform()
        time.sleep(max(stalled_until - time.monotonic(), trouble.latency[engine] / 2))
        listing = call.operation == "Query" and f'"{OPEN_TABLES}"' in json.dumps(call.json)
        reply = THROTTLED if listing and trouble.list_throttled else perform()
        time.sleep(trouble.latency[engine] / 2)
        return reply

    account.emulators.interceptors.append(troubled)
    await asyncio.sleep(trouble.seconds)
    healthy = tuple(engine.is_healthy() for engine in engines)
    for task in playing:
        task.cancel()
    return starts, healthy
