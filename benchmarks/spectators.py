"""From a player sending a move to its reaching everyone: before a crowd, and while one rushes in.

The engine and a bare `websockets` broadcast are processes of their own, each with its own crowd. They take
turns: a player makes one move, then the bare server is sent the same event, once for each yardstick.
Only the engine also sends the overview, of real finals that have changed at every read. Linux only.
"""

import argparse
import gc
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import screens
from benchmarks.crowds import Crowd, Peer
from benchmarks.engines import Process, running_engines
from chalicelib.core.log import log
from chalicelib.core.unit_of_work import transact
from chalicelib.local.account import Account
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply
from chalicelib.tables.entries import Seat
from chalicelib.tables.service import open_table

WATCH = "/v1/tables/t/watch"
PAUSE_SECONDS = 0.05


class Match:
    """Six players at one table, who make the first legal move."""

    def __init__(self, account: Account, engine: Process) -> None:
        self.engine = engine
        self.stored_at = 0.0
        account.emulators.interceptors.append(self._note_storing)
        seats = [Seat(f"p{seat}") for seat in range(6)]
        transact(account.system, open_table, "t", season=3, round=5, seats=seats, task_token="t")
        self._tokens = [account.issuer.player_token(seat.player_id) for seat in seats]
        self.players: list[Peer] = []
        self.number, self._turn = len(seats), 1

    def sit_down(self) -> None:
        self.players = [self._connect(token) for token in self._tokens]
        self.follow()

    def send_move(self) -> None:
        player, legal = self._on_turn
        move = json.dumps({"type": "move", "turn": self._turn, "move": legal[0]})
        self.number, self._turn = self.number + 1, self._turn + 1
        player.send(move)

    def reconnect(self) -> float:
        """How long a player takes to get their seat on a new connection."""
        seat = self.number % len(self.players)
        began, old = time.monotonic(), self.players[seat]
        self.players[seat] = self._connect(self._tokens[seat])
        took = time.monotonic() - began
        old.socket.close()
        self.number += 1
        self.follow()
        return took

    def follow(self) -> None:
        """Wait until every player has the latest event."""
        for player in self.players:
            while not (latest := self._latest(player)):
                player.read()
            if latest["you"]["legal"]:
                self._on_turn = player, latest["you"]["legal"]

    def _note_storing(self, call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        reply = perform()
        if call.operation == "PutItem" and b"TABLE#" in call.request.body:
            self.stored_at = time.monotonic()
        return reply

    def _latest(self, player: Peer) -> Any:
        messages = map(json.loads, player.messages())
        return next((each for each in messages if each.get("number") == self.number), None)

    def _connect(self, token: str) -> Peer:
        player = Peer(self.engine.port, "/v1/tables/t/play")
        player.messages()
        player.send(json.dumps({"type": "hello", "token": token}))
        player.wait_for(b"server_time")
        return player


@contextmanager
def new_match(finals: Sequence[object]) -> Iterator[Match]:
    with running_engines(1, finals) as (account, [engine]):
        gc.freeze()  # A collection in this process would count as delay.
        match, first = Match(account, engine), Peer(engine.port, WATCH)
        with first.socket:
            first.wait_for(b'"overview"')  # From now on, whoever connects is sent the whole of it.
            yield match


class Audience:
    """A server's spectators."""

    def __init__(self, server: Process, path: str, size: int) -> None:
        self.server, before = server, _resident_kb(server)
        self.spectators = [Peer(server.port, path) for _ in range(size)]
        self.kb_each = (_resident_kb(server) - before) / size

    def skip_to(self, number: int) -> None:
        for peer in self.spectators:
            peer.wait_for(f'"number":{number},'.encode())
            peer.messages()


class Timings:
    """Of one way to reach an audience."""

    def __init__(self, audience: Audience, crowd: Crowd) -> None:
        self.delays: list[float] = []
        self.overviews = 0
        self._audience, self._crowd = audience, crowd
        self._sweeps: list[float] = []
        self._cpu_ms: list[list[float]] = []

    def take(self, send: Callable[[], object]) -> tuple[float, dict[Peer, float], str]:
        """When it was sent, how long it took to reach each peer, and the event."""
        time.sleep(PAUSE_SECONDS)
        server, spectators = self._audience.server, self._audience.spectators
        cpu_before, sent_at = cpu_ms(server), time.monotonic()
        send()
        delays = self._crowd.hear(sent_at)
        self._cpu_ms.append([now - was for now, was in zip(cpu_ms(server), cpu_before, strict=True)])
        self.delays += (heard := [delays[peer] for peer in spectators])
        self._sweeps.append(max(heard) - min(heard))
        for peer in spectators[1:]:
            peer.unparsed = b""
        self.overviews += spectators[0].unparsed.count(b'"overview"')
        return sent_at, delays, spectators[0].event()

    def summary(self, bare: "Timings") -> str:
        own, kernel = map(statistics.mean, zip(*self._cpu_ms, strict=True))
        return (
            f"{spread(self.delays)} ({_p99(self.delays) / _p99(bare.delays):.2f} of bare); "
            f"first to last {statistics.median(self._sweeps) * 1000:.1f} ms; "
            f"CPU {own:.1f} ms in Python, {kernel:.1f} in the kernel"
        )


def measure_crowd(size: int, moves: int, finals: Sequence[object]) -> None:
    with ExitStack() as stack:
        match = stack.enter_context(new_match(finals))
        server = Process(["-m", "benchmarks.bare_broadcast"], {})
        stack.callback(server.kill)
        server.wait_until_healthy()
        ours, theirs = Audience(match.engine, WATCH, size), Audience(server, "/watch", size)
        match.sit_down()
        ours.skip_to(match.number)
        engine = Timings(ours, stack.enter_context(closing(Crowd([*ours.spectators, *match.players]))))
        their_crowd = stack.enter_context(closing(Crowd(theirs.spectators)))
        bare, floor = Timings(theirs, their_crowd), Timings(theirs, their_crowd)
        triggers = {bare: Peer(server.port, "/bare"), floor: Peer(server.port, "/floor")}
        to_store, to_players = [], []
        gc.freeze()
        for _ in range(moves):
            sent_at, delays, event = engine.take(match.send_move)
            to_store.append(match.stored_at - sent_at)
            to_players += [delays[player] for player in match.players]
            match.follow()
            for yardstick, trigger in triggers.items():
                trigger.messages()
                assert yardstick.take(partial(trigger.send, event))[2] == event
    print(f"{size:,} spectators, {moves} moves, {engine.overviews} changes of the overview")
    print(f"  load average {os.getloadavg()[0]:.1f}")
    print(f"  stored  {spread(to_store)}\n  players {spread(to_players)}")
    for name, timings in {"engine": engine, "bare": bare, "floor": floor}.items():
        print(f"  {name:7} {timings.summary(bare)}")
    print(f"  memory  {ours.kb_each:.1f} KB each, and {theirs.kb_each:.1f} in the bare server")


def measure_rush(size: int, times: int, finals: Sequence[object]) -> None:
    moves, reconnections, rushes = [], [], []
    for _ in range(times):
        with new_match(finals) as match:
            match.sit_down()
            command = [sys.executable, "-m", "benchmarks.crowds", str(match.engine.port), WATCH, str(size)]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as rush:
                busy_at = time.monotonic()
                while time.monotonic() < busy_at + 1:  # Their leaving counts too.
                    time.sleep(PAUSE_SECONDS)
                    sent_at = time.monotonic()
                    match.send_move()
                    match.follow()
                    moves.append(time.monotonic() - sent_at)
                    if len(moves) % 4 == 0:
                        reconnections.append(match.reconnect())
                    if rush.poll() is None:
                        busy_at = time.monotonic()
                rushes.append(float(rush.communicate()[0]))
    print(f"{size:,} spectators connect at once and then leave, {times} times: all in by {max(rushes):.1f} s")
    for name, delays in {"moves to all six players": moves, "players' reconnections": reconnections}.items():
        median, worst = statistics.median(delays) * 1000, max(delays) * 1000
        print(f"  {len(delays)} {name}: median {median:.1f} ms, worst {worst:.1f} ms")


def _p99(delays: Sequence[float]) -> float:
    return statistics.quantiles(delays, n=100)[-1]


def spread(delays: Sequence[float]) -> str:
    return f"median {statistics.median(delays) * 1000:5.1f} ms, p99 {_p99(delays) * 1000:5.1f} ms"


def _resident_kb(server: Process) -> float:
    return int(Path(f"/proc/{server.child.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1024


def cpu_ms(server: Process) -> list[float]:
    """In its own code, and in the kernel."""
    ticks = Path(f"/proc/{server.child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return [int(each) * 1000 / os.sysconf("SC_CLK_TCK") for each in ticks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, nargs="*", default=[500, 5000])
    parser.add_argument("--moves", type=int, default=200)
    parser.add_argument("--rush", type=int, default=5000, help="how many connect at once")
    parser.add_argument("--rushes", type=int, default=3)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    log.setLevel("ERROR")
    with screens.a_season() as runtime:
        screens.confirm_seats(runtime)
        finals = screens.changing_finals(runtime)
    for size in options.spectators:
        measure_crowd(size, options.moves, finals)
    if options.rushes:
        measure_rush(options.rush, options.rushes, finals)


if __name__ == "__main__":
    main()
