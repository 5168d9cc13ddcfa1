"""Engines fight over one table and are killed at random: is anything lost, and how soon does play go on?

Three players answer at once, through a random engine each time they connect. Two bots move every 20 ms,
and every engine tries to make those moves. A killed engine is started again. Then come the troubles of
slow_store.py, about a minute each.
"""

import argparse
import asyncio
import os
import statistics
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

from benchmarks.engines import Process, running_engines
from benchmarks.slow_store import TROUBLES, suffer
from chalicelib.core.unit_of_work import transact
from chalicelib.local.account import Account
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply
from chalicelib.tables.entries import Seat
from chalicelib.tables.service import load_table, open_table, open_tables
from chalicelib.tables.store import follow
from chalicelib.tables.views import table_view
from examples.play_seat import Player

SEATS = (Seat("p0"), Seat("b1", bot=True), Seat("p2"), Seat("b3", bot=True), Seat("p4"))
PATIENCE_SECONDS = 300


@dataclass
class Witness(Player):
    """A player who remembers all that they were told."""

    choose_port: Callable[[], int] = int
    events: list[dict[str, Any]] = field(default_factory=list)
    sent: dict[int, Any] = field(default_factory=dict)
    acknowledged: dict[int, Any] = field(default_factory=dict)
    on_move: Callable[[float], None] = print

    def address(self) -> str:
        return f"ws://127.0.0.1:{self.choose_port()}{super().address()}"

    def choose(self) -> Any:
        self._sent_at = time.monotonic()
        return self.sent.setdefault(self.table["turn"]["number"], super().choose())

    def receive(self, message: dict[str, Any]) -> None:
        super().receive(message)
        if message["type"] == "event":
            self.events.append(message)
        elif message["type"] == "ack":
            self.acknowledged[message["turn"]] = self.sent[message["turn"]]
            self.on_move(self._sent_at)


class Trial:
    def __init__(self, account: Account, engines: list[Process], seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.recoveries: list[float] = []
        self._account = account
        self._engines = engines
        self._rng = Random(seed)
        self._reports: Counter[str] = Counter()
        self._moved_at = {seat.player_id: 0.0 for seat in SEATS if not seat.bot}
        account.emulators.interceptors.append(self._watch_aws)

    async def run(self, kills: int) -> None:
        async with asyncio.TaskGroup() as tasks:
            killing = tasks.create_task(self._kill(kills))
            while not killing.done():
                self.counts["tables"] += 1
                await self._play(f"table-{self.counts['tables']}")

    async def _kill(self, kills: int) -> None:
        await self._everyone_moves()
        for _ in range(kills):
            await asyncio.sleep(self._rng.random())
            victim = self._rng.choice(self._engines)
            victim.kill()
            victim.start()
            self.recoveries.append(await self._everyone_moves())
            await asyncio.to_thread(victim.wait_until_healthy)

    async def _everyone_moves(self) -> float:
        """Seconds until each player has sent a new move and had it acknowledged."""
        start = time.monotonic()
        await _until(lambda: min(self._moved_at.values()) > start)
        return time.monotonic() - start

    async def _play(self, table_id: str) -> None:
        system = self._account.system
        transact(system, open_table, table_id, season=3, round=3, seats=SEATS, task_token=table_id, pace=0.02)
        players = [
            Witness(
                f"/v1/tables/{table_id}/play",
                self._account.issuer.player_token(player_id),
                choose_port=lambda: self._rng.choice(self._engines).port,
                on_move=partial(self._moved_at.__setitem__, player_id),
            )
            for player_id in self._moved_at
        ]
        await asyncio.wait_for(asyncio.gather(*(player.play() for player in players)), 3 * PATIENCE_SECONDS)
        await _until(lambda: not open_tables(system))
        self._check(table_id, players)

    def _check(self, table_id: str, players: list[Witness]) -> None:
        log = list(follow(self._account.system.store, table_id, None))
        table = log[-1]
        for player in players:
            for turn, move in player.acknowledged.items():
                if (table.moves[turn - 1].move, table.moves[turn - 1].cause) not in (
                    (move, "player"),
                    (move, "last_card"),
                ):
                    self.faults.append(f"{table_id}: the move acknowledged at turn {turn} is lost")
            for event in player.events:
                entry = log[event["number"]].last.model_dump(mode="json")
                if any(event[name] != entry.get(name) for name in ("at", "kind", "seat", "move")):
                    self.faults.append(f"{table_id}: event {event['number']} is not the stored one")
            if player.table != table_view(table).model_dump(mode="json"):
                self.faults.append(f"{table_id}: a player's last view is not the stored table")
            self.counts["acknowledged moves"] += len(player.acknowledged)
            self.counts["events compared"] += len(player.events)
        if any(any(deal.server_played) for deal in table.game.finished):
            self.faults.append(f"{table_id}: a deal is marked as server-played")
        if not self._reports[table_id]:
            self.faults.append(f"{table_id}: its end was never reported")

    def _watch_aws(self, call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        if call.operation == "SendTaskSuccess":
            table = load_table(self._account.system, call.json["taskToken"])
            if not (table and table.game.over):
                self.faults.append(f"{call.json['taskToken']}: reported before its end")
            self._reports[call.json["taskToken"]] += 1
            self.counts["ends reported"] += 1
        reply = perform()
        self.counts["appends lost to the other engine"] += call.operation == "PutItem" and reply.status == 400
        return reply


async def _until(condition: Callable[[], bool]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.02)


def run_trial(kills: int, engines: int, seed: int) -> Trial:
    with running_engines(engines) as (account, processes):
        trial = Trial(account, processes, seed)
        asyncio.run(trial.run(kills))
    return trial


def report_kills(kills: int, engines: int, seed: int) -> list[str]:
    trial = run_trial(kills, engines, seed)
    print(f"{len(trial.recoveries)} kills of {engines} engines, load average {os.getloadavg()[0]:.1f}")
    for name, count in trial.counts.items():
        print(f"{name}: {count:,}")
    median, longest = statistics.median(trial.recoveries), max(trial.recoveries)
    print(f"until every player has moved again: median {median:.2f} s, longest {longest:.2f} s")
    return trial.faults


def report_trouble(name: str) -> list[str]:
    counts, faults = suffer(TROUBLES[name])
    print(f"{name}, {TROUBLES[name].seconds} s:", ", ".join(f"{n} {what}" for what, n in counts.items()))
    return [f"{name}: {fault}" for fault in faults]


def main() -> None:
    parts = ["kills", *TROUBLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--engines", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faults = []
    for part in options.only:
        faults += (
            report_trouble(part)
            if part in TROUBLES
            else report_kills(options.kills, options.engines, options.seed)
        )
    print(f"faults: {len(faults)}", *faults, sep="\n")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
