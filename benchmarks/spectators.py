"""From a player sending a move to its reaching everyone: before a crowd, and while one rushes in.

The engine and a bare `websockets` broadcast are processes of their own, each with its own crowd. They take
turns: a player makes one move, then the bare server is sent the same event. Linux only.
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
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.crowds import PATIENCE_SECONDS, Crowd, Peer
from benchmarks.engines import Process, running_engines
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
        open_table(account.system, "t", season=3, round=5, seats=seats, task_token="t")
        self._tokens = [account.issuer.player_token(seat.player_id) for seat in seats]
        self.players: list[Peer] = []
        self.number, self._turn = len(seats), 1

    def sit_down(self) -> None:
        self.players = [self._connect(token) for token in self._tokens]
        self.follow()

    def send_move(self) -> float:
        """Says when."""
        player, legal = self._on_turn
        move = json.dumps({"type": "move", "turn": self._turn, "move": legal[0]})
        self.number, self._turn, sent_at = self.number + 1, self._turn + 1, time.monotonic()
        player.send(move)
        return sent_at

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
def new_match() -> Iterator[Match]:
    with running_engines(1) as (account, [engine]):
        gc.freeze()  # A collection in this process would count as delay.
        yield Match(account, engine)


def measure_crowd(size: int, moves: int) -> None:
    with ExitStack() as stack:
        match = stack.enter_context(new_match())
        bare = Process(["-m", "benchmarks.bare_broadcast"], {})
        stack.callback(bare.kill)
        bare.wait_until_healthy()
        ours, theirs = Audience(match.engine, WATCH, size), Audience(bare, "/watch", size)
        stack.callback(ours.crowd.close)
        stack.callback(theirs.crowd.close)
        match.sit_down()
        ours.skip_to(match.number)
        for player in match.players:
            ours.crowd.add(player)
        trigger, to_store, to_players = Peer(bare.port, "/trigger"), [], []
        trigger.messages()
        gc.freeze()
        for _ in range(moves):
            time.sleep(PAUSE_SECONDS)
            delays, event = ours.hear(sent_at := match.send_move())
            to_store.append(match.stored_at - sent_at)
            to_players += [delays[player] for player in match.players]
            match.follow()
            time.sleep(PAUSE_SECONDS)
            sent_at = time.monotonic()
            trigger.send(event)
            assert theirs.hear(sent_at)[1] == event
        print(f"{size:,} spectators, {moves} moves, load average {os.getloadavg()[0]:.1f}")
        print(f"  stored   {_spread(to_store)}", f"  players  {_spread(to_players)}", sep="\n")
        print(f"  engine   {ours.summary(moves)}", f"  bare     {theirs.summary(moves)}", sep="\n")
        print(f"  p99 is {_p99(ours.delays) / _p99(theirs.delays):.2f} times the bare one")


class Audience:
    """A server's spectators, and what they cost it."""

    def __init__(self, server: Process, path: str, size: int) -> None:
        self._server, before = server, _resident_kb(server)
        self._spectators = [Peer(server.port, path) for _ in range(size)]
        self._kb_each = (_resident_kb(server) - before) / size
        self._cpu_before = _cpu_ms(server)
        self.crowd = Crowd(self._spectators)
        self.delays: list[float] = []
        self._sweeps: list[float] = []

    def skip_to(self, number: int) -> None:
        for peer in self._spectators:
            peer.socket.settimeout(PATIENCE_SECONDS)
            peer.wait_for(f'"number":{number},'.encode())
            peer.messages()
            peer.socket.setblocking(False)
        self._cpu_before = _cpu_ms(self._server)

    def hear(self, sent_at: float) -> tuple[dict[Peer, float], str]:
        delays = self.crowd.hear(sent_at)
        heard = [delays[peer] for peer in self._spectators]
        self.delays += heard
        self._sweeps.append(max(heard) - min(heard))
        for peer in self._spectators[1:]:
            peer.unparsed = b""
        return delays, self._spectators[0].event()

    def summary(self, moves: int) -> str:
        own, kernel = (
            (now - was) / moves for now, was in zip(_cpu_ms(self._server), self._cpu_before, strict=True)
        )
        sweep = statistics.median(self._sweeps) * 1000
        return (
            f"{_spread(self.delays)}; {sweep:.1f} ms from the first to the last; "
            f"CPU a move {own:.1f} ms in Python and {kernel:.1f} in the kernel; {self._kb_each:.1f} KB each"
        )


def measure_rush(size: int, times: int) -> None:
    moves, reconnections, rushes = [], [], []
    for _ in range(times):
        with new_match() as match:
            match.sit_down()
            command = [sys.executable, "-m", "benchmarks.crowds", str(match.engine.port), WATCH, str(size)]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as rush:
                busy_at = time.monotonic()
                while time.monotonic() < busy_at + 1:  # Their leaving counts too.
                    time.sleep(PAUSE_SECONDS)
                    sent_at = match.send_move()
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


def _spread(delays: Sequence[float]) -> str:
    return f"median {statistics.median(delays) * 1000:5.1f} ms, p99 {_p99(delays) * 1000:5.1f} ms"


def _resident_kb(server: Process) -> float:
    return int(Path(f"/proc/{server.child.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1024


def _cpu_ms(server: Process) -> list[float]:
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
    for size in options.spectators:
        measure_crowd(size, options.moves)
    if options.rushes:
        measure_rush(options.rush, options.rushes)


if __name__ == "__main__":
    main()
