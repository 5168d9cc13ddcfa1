"""A spectator's socket. It has no asyncio transport and no task, so that a crowd makes few objects.

That matters because a full garbage collection stops the players' thread while it searches every object.
"""

import asyncio
import socket
from collections.abc import Callable
from functools import cached_property

from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.server import ServerProtocol

from chalicelib.engine.client import (
    CLOSE_SECONDS,
    MAX_UNREAD_BYTES,
    TokenBucket,
    incoming_byte_limit,
    to_frames,
)
from chalicelib.engine.protocol import Refused

LONGEST_PING = 125


class Spectator:
    def __init__(self, sock: socket.socket, on_gone: Callable[["Spectator"], None]) -> None:
        self._socket = sock
        self._on_gone = on_gone
        self._open = True
        # The kernel's buffer is the only one, so whoever fills it has fallen too far behind.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MAX_UNREAD_BYTES)
        asyncio.get_running_loop().add_reader(sock.fileno(), self._read)

    def push(self, frames: bytes) -> None:
        try:
            if self._open and self._socket.send(frames) < len(frames):
                self.drop()
        except OSError:
            self.drop()

    def end(self, close_code: int, why: Refused | None = None) -> None:
        if self._open:
            self._protocol.send_close(close_code, why.code if why else "")
            self.push(to_frames([why.model_dump_json()] if why else []) + self._replies())
            self._open = False
            asyncio.get_running_loop().call_later(CLOSE_SECONDS, self.drop)

    def drop(self) -> None:
        if self._socket.fileno() >= 0:
            self._open = False
            asyncio.get_running_loop().remove_reader(self._socket.fileno())
            self._socket.close()
            self._on_gone(self)

    def _read(self) -> None:
        try:
            data = self._socket.recv(4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not (data and self._incoming.try_take(len(data)) and self._answer(data)):
            self.drop()

    def _answer(self, data: bytes) -> bool:
        """Whether the connection goes on. A spectator may ping or close, and has nothing else to say."""
        self._protocol.receive_data(data)
        frames = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
        if self._protocol.parser_exc or any(frame.opcode in DATA_OPCODES for frame in frames):
            return False
        self.push(self._replies())
        return not self._protocol.close_rcvd

    def _replies(self) -> bytes:
        return b"".join(self._protocol.data_to_send())

    # These are made on first use, since most spectators never send a byte.
    @cached_property
    def _protocol(self) -> ServerProtocol:
        return ServerProtocol(state=State.OPEN, max_size=LONGEST_PING)

    @cached_property
    def _incoming(self) -> TokenBucket:
        return incoming_byte_limit()
