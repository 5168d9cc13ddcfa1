"""Where every connection comes in. It has a thread of its own, so that no crowd is in the players' way."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Coroutine
from http import HTTPStatus
from itertools import count

from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from chalicelib.core.system import log

BACKLOG = 4096
ACCEPTED_A_TURN = 200
LET_IN_A_TURN = 32
MAX_QUEUEING = 10_000
MAX_REQUEST_BYTES = 64 * 1024
REQUEST_SECONDS = 5
PAUSE_SECONDS = 0.1

Reply = tuple[HTTPStatus, str]


class Door:
    loop: asyncio.AbstractEventLoop
    """Once it runs."""

    def __init__(
        self, reply_to: Callable[[str], Reply | None], visit: Callable[[socket.socket, str], Awaitable[None]]
    ) -> None:
        """A path that gets no plain reply gets a WebSocket, which `visit` then owns."""
        self.closing = threading.Event()
        self._reply_to = reply_to
        self._visit = visit
        self._tasks: set[asyncio.Task[None]] = set()
        self._queue: asyncio.Queue[tuple[socket.socket, bytes]] = asyncio.Queue(MAX_QUEUEING)
        """Spectators wait here, so that players, health checks and events can pass them."""

    def run(self, listener: socket.socket, at_closing: Callable[[], None]) -> None:
        """Blocks until `closing` is set."""

        async def serve() -> None:
            self.loop = asyncio.get_running_loop()
            async with asyncio.TaskGroup() as group:
                keepers = [group.create_task(self._accept(listener)), group.create_task(self._usher())]
                while not self.closing.is_set():
                    await asyncio.sleep(PAUSE_SECONDS)
                for task in (*keepers, *self._tasks):
                    task.cancel()
            at_closing()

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
            if number % ACCEPTED_A_TURN == 0:
                await asyncio.sleep(0)

    async def _receive(self, sock: socket.socket) -> None:
        try:
            head = await self._read_request(sock)
            if b"/watch" in head.partition(b"\r\n")[0]:
                self._queue.put_nowait((sock, head))
            else:
                await self._let_in(sock, head)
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

    async def _usher(self) -> None:
        for number in count(1):
            self._start(self._let_in(*await self._queue.get()))
            if number % LET_IN_A_TURN == 0:
                await asyncio.sleep(0)

    async def _let_in(self, sock: socket.socket, head: bytes) -> None:
        try:
            path = self._answer(sock, head)
        except OSError:
            path = None
        if path:
            await self._visit(sock, path)
        else:
            sock.close()

    def _answer(self, sock: socket.socket, head: bytes) -> str | None:
        """The path, if a WebSocket is now open."""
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
