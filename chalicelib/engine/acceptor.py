"""Accepts every connection. It has a thread of its own, so that a crowd does not slow the players."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Coroutine
from http import HTTPStatus
from itertools import count

from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from chalicelib.core.log import log

BACKLOG = 4096
ACCEPT_BATCH = 200
HANDSHAKE_BATCH = 32
MAX_QUEUED = 10_000
MAX_REQUEST_BYTES = 64 * 1024
REQUEST_SECONDS = 5
PAUSE_SECONDS = 0.1

Reply = tuple[HTTPStatus, str]


class Acceptor:
    loop: asyncio.AbstractEventLoop
    """This is set once the acceptor runs."""

    def __init__(
        self,
        reply_to: Callable[[str], Reply | None],
        on_websocket: Callable[[socket.socket, str], Awaitable[None]],
    ) -> None:
        """If `reply_to` gives no HTTP reply for a path, a WebSocket is opened and `on_websocket` owns it."""
        self.closing = threading.Event()
        self._reply_to = reply_to
        self._on_websocket = on_websocket
        self._tasks: set[asyncio.Task[None]] = set()
        self._queue: asyncio.Queue[tuple[socket.socket, bytes]] = asyncio.Queue(MAX_QUEUED)
        """Spectators wait here, so that players, health checks and events can pass them."""

    def run(self, listener: socket.socket, on_closing: Callable[[], None]) -> None:
        """Blocks until `closing` is set."""

        async def serve() -> None:
            self.loop = asyncio.get_running_loop()
            async with asyncio.TaskGroup() as group:
                loops = [group.create_task(self._accept(listener)), group.create_task(self._drain_queue())]
                while not self.closing.is_set():
                    await asyncio.sleep(PAUSE_SECONDS)
                for task in (*loops, *self._tasks):
                    task.cancel()
            on_closing()

        with listener, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            listener.setblocking(False)
            listener.listen(BACKLOG)
            runner.run(serve())

    async def _accept(self, listener: socket.socket) -> None:
        for number in count(1):
            try:
                sock, _ = await self.loop.sock_accept(listener)
                self._start(self._receive(sock))
            except OSError:
                log.exception("A connection could not be accepted")
                await asyncio.sleep(PAUSE_SECONDS)
            if number % ACCEPT_BATCH == 0:
                await asyncio.sleep(0)

    async def _receive(self, sock: socket.socket) -> None:
        try:
            head = await self._read_request(sock)
            if b"/watch" in head.partition(b"\r\n")[0]:
                self._queue.put_nowait((sock, head))
            else:
                await self._hand_on(sock, head)
        except (OSError, asyncio.QueueFull):
            sock.close()

    async def _read_request(self, sock: socket.socket) -> bytes:
        head = b""
        async with asyncio.timeout(REQUEST_SECONDS):
            while b"\r\n\r\n" not in head and len(head) < MAX_REQUEST_BYTES:
                if not (data := await self.loop.sock_recv(sock, MAX_REQUEST_BYTES)):
                    raise ConnectionResetError
                head += data
        return head

    async def _drain_queue(self) -> None:
        for number in count(1):
            self._start(self._hand_on(*await self._queue.get()))
            if number % HANDSHAKE_BATCH == 0:
                await asyncio.sleep(0)

    async def _hand_on(self, sock: socket.socket, head: bytes) -> None:
        try:
            path = self._handshake(sock, head)
        except OSError:
            path = None
        if path:
            await self._on_websocket(sock, path)
        else:
            sock.close()

    def _handshake(self, sock: socket.socket, head: bytes) -> str | None:
        """Answer the request. Returns its path if a WebSocket is now open."""
        protocol = ServerProtocol()
        protocol.receive_data(head)
        if request := next((each for each in protocol.events_received() if isinstance(each, Request)), None):
            reply = self._reply_to(request.path)
            protocol.send_response(protocol.reject(*reply) if reply else protocol.accept(request))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        sock.sendall(b"".join(protocol.data_to_send()))
        return request.path if request and protocol.state is State.OPEN else None

    def _start(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
