"""From a move being stored to its reaching each spectator, beside a bare `websockets` broadcast.

The engine and the bare server are processes of their own, each with its own crowd. They take turns:
a player makes one move, then the bare server broadcasts the same event. Linux only.
"""

import argparse
import asyncio
import json
import os
import resource
import select
import socket
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.uri import parse_uri

from benchmarks.engines import Process, running_engines
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply
from chalicelib.tables.entries import Seat
from chalicelib.tables.secrets import opened_face_up
from chalicelib.tables.service import open_table
from chalicelib.tables.store import follow


class Peer:
    """A client that parses only when asked, so that reading costs next to nothing while we measure."""

    def __init__(self, port: int, path: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.unparsed = b""
        self._protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}{path}"))
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        self.wait_for(b"\r\n\r\n")

    def read(self) -> None:
        if not (data := self.socket.recv(65536)):
            raise ConnectionError("The server dropped a client.")
        self.unparsed += data

    def wait_for(self, text: bytes) -> None:
        while text not in self.unparsed:
            self.read()

    def send(self, text: str) -> None:
        self._protocol.send_text(text.encode())
        self._flush()

    def messages(self) -> list[str]:
        self._protocol.receive_data(self.unparsed)
        self.unparsed = b""
        self._flush()
        frames = [frame for frame in self._protocol.events_received() if isinstance(frame, Frame)]
        return [bytes(frame.data).decode() for frame in frames if frame.opcode is Opcode.TEXT]

    def event(self) -> str:
        return next(message for message in self.messages() if '"event"' in message)

    def _flush(self) -> None:
        self.socket.sendall(b"".join(self._protocol.data_to_send()))


class Crowd:
    def __init__(self, server: Process, path: str, size: int) -> None:
        before = _resident_kb(server)
        self.spectators = [Peer(server.port, path) for _ in range(size)]
        self.delays: list[float] = []
        self.player_delays: list[float] = []
        self.kb_each: Callable[[], float] = lambda: (_resident_kb(server) - before) / size
        self.players: list[Peer] = []
        self._peers: dict[int, Peer] = {}
        self._epoll = select.epoll()
        for peer in self.spectators:
            self._listen_to(peer)

    def seat(self, player: Peer, token: str) -> None:
        """Returns once everyone has heard of the player."""
        player.messages()
        player.send(json.dumps({"type": "hello", "token": token}))
        self.hear(time.monotonic)
        for peer in (*self.players, self.spectators[0]):
            peer.messages()
        player.wait_for(b"server_time")
        self.players.append(player)
        self._listen_to(player)
        self.delays, self.player_delays = [], []

    def hear(self, started_at: Callable[[], float]) -> None:
        """Wait until an event has reached everyone."""
        arrived: dict[Peer, float] = {}
        deadline = time.monotonic() + 60
        while len(arrived) < len(self._peers):
            if time.monotonic() > deadline:
                raise TimeoutError("An event did not reach everyone.")
            for descriptor, _ in self._epoll.poll(1):
                peer = self._peers[descriptor]
                peer.read()
                if peer not in arrived and b'"event"' in peer.unparsed:
                    arrived[peer] = time.monotonic()
        start = started_at()
        self.delays += [arrived[peer] - start for peer in self.spectators]
        self.player_delays += [arrived[peer] - start for peer in self.players]
        for peer in self.spectators[1:]:
            peer.unparsed = b""

    def close(self) -> None:
        self._epoll.close()
        for peer in self._peers.values():
            peer.socket.close()

    def _listen_to(self, peer: Peer) -> None:
        peer.socket.setblocking(False)
        self._peers[peer.socket.fileno()] = peer
        self._epoll.register(peer.socket, select.EPOLLIN)


def measure(size: int, moves: int) -> None:
    with ExitStack() as stack:
        account, [engine] = stack.enter_context(running_engines(1))
        bare = Process(["-m", "benchmarks.spectators"], {})
        stack.callback(bare.kill)
        bare.wait_until_healthy()
        stored_at = [0.0]

        def note_storing(call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
            reply = perform()
            if call.operation == "PutItem":
                stored_at[0] = time.monotonic()
            return reply

        account.emulators.interceptors.append(note_storing)
        seats = [Seat(f"p{seat}") for seat in range(6)]
        open_table(account.system, "t", season=3, round=5, seats=seats, task_token="t")
        theirs = stack.enter_context(closing(Crowd(bare, "/watch", size)))
        ours = stack.enter_context(closing(Crowd(engine, "/v1/tables/t/watch", size)))
        trigger = Peer(bare.port, "/trigger")
        trigger.messages()

        def broadcast_at() -> float:
            trigger.wait_for(b";")
            return float(trigger.messages()[0].rstrip(";"))

        for seat in seats:
            ours.seat(Peer(engine.port, "/v1/tables/t/play"), account.issuer.player_token(seat.player_id))
        table, _ = opened_face_up(account.system, "t")
        for turn in range(1, moves + 1):
            table = [table, *follow(account.system.store, "t", table)][-1]
            time.sleep(0.05)
            move = {"type": "move", "turn": turn, "move": table.game.legal[0]}
            ours.players[table.game.turn].send(json.dumps(move))
            ours.hear(lambda: stored_at[0])
            for player in ours.players:
                player.messages()
            event = ours.spectators[0].event()
            time.sleep(0.05)
            trigger.send(event)
            theirs.hear(broadcast_at)
            assert theirs.spectators[0].event() == event
        print(f"{size:,} spectators, {moves} moves, load average {os.getloadavg()[0]:.1f}")
        print(f"  engine  {_spread(ours.delays)}, {ours.kb_each():.1f} KB each")
        print(f"  bare    {_spread(theirs.delays)}, {theirs.kb_each():.1f} KB each")
        print(f"  players {_spread(ours.player_delays)}")
        print(f"  p99 is {_p99(ours.delays) / _p99(theirs.delays):.2f} times the bare one")


async def serve_bare(port: int) -> None:
    crowd: list[ServerConnection] = []

    async def handle(connection: ServerConnection) -> None:
        if connection.request and connection.request.path == "/watch":
            crowd.append(connection)
        with suppress(ConnectionClosed):
            async for event in connection:
                started_at = time.monotonic()
                broadcast(crowd, event)
                await connection.send(f"{started_at};")

    def health(connection: ServerConnection, request: Request) -> Response | None:
        return connection.respond(200, "ok") if request.path == "/health" else None

    async with serve(handle, "127.0.0.1", port, process_request=health, compression=None, ping_interval=None):
        await asyncio.Future()


def _p99(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=100)[-1]


def _spread(delays: list[float]) -> str:
    return f"median {statistics.median(delays) * 1000:6.1f} ms, p99 {_p99(delays) * 1000:6.1f} ms"


def _resident_kb(server: Process) -> float:
    return int(Path(f"/proc/{server.child.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--moves", type=int, default=200)
    parser.add_argument("--port", type=int, help="be the bare server, on this port")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    if options.port:
        asyncio.run(serve_bare(options.port))
    for size in options.spectators:
        measure(size, options.moves)


if __name__ == "__main__":
    main()
