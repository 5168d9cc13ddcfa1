"""The WebSocket server. asyncio only carries the sockets, and all that may block runs in threads.

The players have one event loop. The acceptor and the spectators share another.
"""

import asyncio
import re
import socket
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from pydantic import ValidationError
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.server import ServerProtocol

from chalicelib.core.errors import BadInput, NotFound, Refusal
from chalicelib.core.formats import is_practice
from chalicelib.core.log import log
from chalicelib.core.values import explain
from chalicelib.engine.acceptor import Acceptor, Reply
from chalicelib.engine.client import CLOSE_SECONDS, Client, TokenBucket
from chalicelib.engine.core import Engine
from chalicelib.engine.overview import OverviewReader
from chalicelib.engine.protocol import FROM_CLIENT, Ack, ClientMessage, Hello, MakeMove, Refused, Sit
from chalicelib.engine.room import Player, Room
from chalicelib.engine.spectator import Spectator

T = TypeVar("T")
Job = Callable[[], datetime | None]
"""Work that the server repeats. It returns when it is next due, if it knows."""

PATH = re.compile(r"/v1/tables/([\w.~-]{1,128})/(watch|play)(?:\?after=(\d{1,9}))?", re.ASCII)
POLL_SECONDS = 0.1
PRACTICE_POLL_SECONDS = 0.5
"""A practice table has one player, so there is seldom anything to learn from another engine."""
HELLO_SECONDS = 5
MAX_MESSAGE_BYTES = 8 * 1024
MAX_SPECTATORS = 10_000
MAX_AWAITING_HELLO = 500


class Server:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.stopping = threading.Event()
        self._rooms: dict[str, Room] = {}
        self._overviews = OverviewReader(engine.system)
        self._acceptor = Acceptor(self._reply_to, self._on_websocket)
        self._spectators: dict[Spectator, str] = {}
        """Each spectator's table id. Only the acceptor's loop touches this and `_lookups`."""
        self._lookups: dict[str, asyncio.Future[Room]] = {}
        self._players: dict[Client, asyncio.Task[None]] = {}
        self._awaiting_hello: dict[Client, None] = {}
        """The oldest connection is first."""
        # The pools are separate, so that a crowd of strangers cannot take the threads that moves need.
        self._play_threads = ThreadPoolExecutor(64)
        self._job_threads = ThreadPoolExecutor(16)
        self._practice_threads = ThreadPoolExecutor(8)
        self._token_threads = ThreadPoolExecutor(4)
        self._lookup_thread = ThreadPoolExecutor(1)

    async def run(self, sock: socket.socket) -> None:
        """Serve on a bound socket until `stopping` is set."""
        self._loop = asyncio.get_running_loop()
        acceptor = threading.Thread(target=self._run_acceptor, args=(sock,), daemon=True)
        acceptor.start()
        try:
            await self._play_until_stopped()
        finally:
            self._acceptor.closing.set()
            await asyncio.to_thread(acceptor.join)
            for room in self._rooms.values():
                room.runner.on_change = lambda: None

    def _run_acceptor(self, sock: socket.socket) -> None:
        try:
            self._acceptor.run(sock, on_closing=self._close_spectators)
        finally:
            self.stopping.set()

    async def _play_until_stopped(self) -> None:
        always = [self.engine.read_list, self.engine.post_bulletins, *(c.run for c in self.engine.checks)]
        always.append(self._overviews.run)
        loops = [asyncio.create_task(self._repeat(job, lambda: True)) for job in always]
        tables: dict[str, asyncio.Task[None]] = {}
        while not self.stopping.is_set():
            await asyncio.sleep(POLL_SECONDS)
            self._tick()
            tables = {key: task for key, task in tables.items() if not task.done()}
            for table_id in set(self.engine.followed) - set(tables):
                tables[table_id] = asyncio.create_task(self._follow(table_id))
        for client in self._players:
            client.end(CloseCode.SERVICE_RESTART)
        await asyncio.gather(*self._players.values(), *tables.values())
        await _in_thread(self._play_threads, self.engine.hand_over)
        await asyncio.gather(*loops)  # These come last, so that a slow check does not hold up the hand-over.

    async def _follow(self, table_id: str) -> None:
        job = partial(self.engine.play_table, table_id)
        await self._repeat(job, lambda: table_id in self.engine.followed, practice=is_practice(table_id))

    async def _repeat(self, job: Job, wanted: Callable[[], bool], *, practice: bool = False) -> None:
        """Each job has a loop of its own, so that a slow call holds up nothing else."""
        threads = self._practice_threads if practice else self._job_threads
        poll_seconds = PRACTICE_POLL_SECONDS if practice else POLL_SECONDS
        while wanted() and not self.stopping.is_set():
            try:
                due = await _in_thread(threads, job)
                pause = (due - self.engine.system.now()).total_seconds() if due else poll_seconds
                await asyncio.sleep(min(pause, poll_seconds))
            except Exception:
                log.exception("A job of the engine failed")
                await asyncio.sleep(5 * POLL_SECONDS)

    def _tick(self) -> None:
        self.engine.bulletins.watching = {key: len(room.spectators) for key, room in self._rooms.items()}
        self._overviews.watched = {room.season for room in self._rooms.values() if room.spectators}
        for table_id, room in list(self._rooms.items()):
            room.tick()
            if room.runner.table.done and not (room.players or room.spectators):
                del self._rooms[table_id]

    def _reply_to(self, target: str) -> Reply | None:
        if self.stopping.is_set():
            return HTTPStatus.SERVICE_UNAVAILABLE, "The engine is stopping.\n"
        if target == "/health":
            if self.engine.health.healthy:
                return HTTPStatus.OK, "ok\n"
            return HTTPStatus.SERVICE_UNAVAILABLE, "The engine cannot keep up with its tables.\n"
        if not (path := PATH.fullmatch(target)):
            return HTTPStatus.NOT_FOUND, "Use /v1/tables/{id}/watch or /play [?after=N].\n"
        if path[2] == "watch" and len(self._spectators) + len(self._lookups) >= MAX_SPECTATORS:
            return HTTPStatus.SERVICE_UNAVAILABLE, "The house is full.\n"
        return None

    async def _on_websocket(self, sock: socket.socket, target: str) -> None:
        """This runs on the acceptor's loop."""
        path = PATH.fullmatch(target)
        assert path
        table_id, after = path[1], int(path[3]) if path[3] else None
        if path[2] == "play":
            await self._on_players_loop(self._adopt_player(sock, table_id, after))
        else:
            self._spectators[spectator := Spectator(sock, self._forget)] = table_id
            await _close_on_error(spectator, table_id, self._watch(spectator, table_id, after))

    async def _watch(self, spectator: Spectator, table_id: str, after: int | None) -> None:
        if is_practice(table_id):
            raise NotFound("no_such_table", "There is no such table.")
        room = self._rooms.get(table_id) or await self._look_up(table_id)
        if after and after > room.runner.table.number:
            await asyncio.sleep(3 * POLL_SECONDS)  # The spectator's last engine was one poll ahead of us.
        if spectator in self._spectators:
            room.admit_spectator(spectator, after)

    def _look_up(self, table_id: str) -> asyncio.Future[Room]:
        """Spectators who ask at the same time share one look-up, as when a crowd is early for its table."""
        if table_id not in self._lookups:
            lookup = self._lookups[table_id] = self._on_players_loop(
                self._room(table_id, self._lookup_thread)
            )
            lookup.add_done_callback(lambda _: self._lookups.pop(table_id))
        return self._lookups[table_id]

    def _forget(self, spectator: Spectator) -> None:
        if room := self._rooms.get(self._spectators.pop(spectator)):
            room.spectators.discard(spectator)

    def _close_spectators(self) -> None:
        for spectator in list(self._spectators):
            spectator.end(CloseCode.SERVICE_RESTART)
            spectator.drop()

    def _on_players_loop(self, work: Coroutine[None, None, T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def _adopt_player(self, sock: socket.socket, table_id: str, after: int | None) -> None:
        protocol = ServerProtocol(state=State.OPEN, max_size=MAX_MESSAGE_BYTES)
        client = Client(protocol, ping_interval=3, ping_timeout=5, close_timeout=CLOSE_SECONDS)
        await self._loop.connect_accepted_socket(lambda: client, sock)

        async def serve() -> None:
            await _close_on_error(client, table_id, self._play(client, table_id, after))
            await client.wait_closed()
            del self._players[client]

        if self.stopping.is_set():
            client.transport.abort()
        else:
            self._players[client] = asyncio.create_task(serve())

    async def _play(self, client: Client, table_id: str, after: int | None) -> None:
        player_id, cut = await self._identify(client)
        room = await self._room(table_id, self._play_threads)
        seat = room.runner.seat_of(player_id)
        if not room.joins[seat].try_take():
            return client.end(CloseCode.TRY_AGAIN_LATER)
        player = Player(seat, await _in_thread(self._play_threads, room.runner.join, seat, cut), after)
        try:
            client.start_keepalive()
            room.admit_player(client, player)
            idle_messages = TokenBucket(50, 5)
            async for raw in client:
                turn_number = room.runner.table.turn_number
                await self._answer(client, room, player, raw)
                if room.runner.table.turn_number == turn_number and not idle_messages.try_take():
                    raise BadInput("too_fast", "Too many messages that are not moves.")
        finally:
            room.players.pop(client, None)
            if not self.stopping.is_set():
                await _in_thread(self._play_threads, room.runner.leave, seat, player.connection)
        return None

    async def _identify(self, client: Client) -> tuple[str, str]:
        """Returns the player's id and their cut of the deck."""
        if len(self._awaiting_hello) >= MAX_AWAITING_HELLO:
            oldest = next(iter(self._awaiting_hello))
            del self._awaiting_hello[oldest]
            oldest.transport.abort()
        self._awaiting_hello[client] = None
        try:
            hello = None
            with suppress(TimeoutError):
                hello = _parse(await asyncio.wait_for(client.recv(), HELLO_SECONDS))
            if not isinstance(hello, Hello):
                raise BadInput("no_hello", f"Send `hello` first, within {HELLO_SECONDS} seconds.")
            async with asyncio.timeout(HELLO_SECONDS):
                identity = await _in_thread(
                    self._token_threads, self.engine.system.tokens.verify, hello.token
                )
            return identity.player_id or "", hello.cut or ""
        finally:
            self._awaiting_hello.pop(client, None)

    async def _answer(self, client: Client, room: Room, player: Player, raw: str | bytes) -> None:
        runner = room.runner
        turn: int | None = None
        try:
            match message := _parse(raw):
                case MakeMove():
                    turn, move = message.turn, message.move
                    await _in_thread(
                        self._play_threads, runner.move, player.seat, player.connection, turn, move
                    )
                    client.send_message(Ack(turn=turn))
                case Sit():
                    await _in_thread(self._play_threads, runner.sit, player.seat, player.connection)
                case _:
                    raise BadInput("bad_message", "type: `hello` comes once, first.")
        except Refusal as refusal:
            client.send_message(Refused(code=refusal.code, message=refusal.message, turn=turn))
        except Exception:
            log.exception("A player's message failed", table=runner.table.id)
            client.send_message(Refused(code="unavailable", message="Our fault. Send it again.", turn=turn))

    async def _room(self, table_id: str, threads: ThreadPoolExecutor) -> Room:
        if table_id not in self._rooms:
            runner = await _in_thread(threads, self.engine.runner, table_id)
            if table_id not in self._rooms:
                self._rooms[table_id] = Room(
                    runner, self.engine.system.now, self._acceptor.loop, self._overviews
                )
        return self._rooms[table_id]


async def _close_on_error(client: Client | Spectator, table_id: str, session: Awaitable[None]) -> None:
    """If the session fails, close the socket and tell the client why."""
    try:
        await session
    except ConnectionClosed:
        return
    except Refusal as refusal:
        client.end(4000 + refusal.status, Refused(code=refusal.code, message=refusal.message))
    except Exception:
        log.exception("A connection failed", table=table_id)
        client.end(CloseCode.TRY_AGAIN_LATER)


def _parse(raw: str | bytes) -> ClientMessage:
    try:
        return FROM_CLIENT.validate_json(raw)
    except ValidationError as error:
        raise BadInput("bad_message", explain(error)) from None


async def _in_thread(threads: ThreadPoolExecutor, work: Callable[..., T], *args: Any, **named: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, partial(work, *args, **named))
