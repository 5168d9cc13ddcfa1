"""A player's socket. We never wait for a client: one that sends too much or reads too slowly is dropped."""

import asyncio
import socket
import time
from collections.abc import Iterable
from functools import cached_property

from websockets.asyncio.connection import Connection
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from chalicelib.engine.protocol import Refused, ServerMessage

MAX_UNREAD_BYTES = 128 * 1024
# Left to itself the kernel would hold megabytes for a client that has stopped reading.
KERNEL_BUFFER_BYTES = 32 * 1024
CLOSE_SECONDS = 1


class TokenBucket:
    """A rate limit, on the machine's own clock."""

    def __init__(self, capacity: float, per_second: float) -> None:
        self._capacity = self._tokens = capacity
        self._rate = per_second
        self._counted_at = time.monotonic()

    def try_take(self, cost: float = 1) -> bool:
        now = time.monotonic()
        self._tokens = min(self._capacity, self._tokens + (now - self._counted_at) * self._rate)
        self._counted_at = now
        if cost > self._tokens:
            return False
        self._tokens -= cost
        return True


def incoming_byte_limit() -> TokenBucket:
    return TokenBucket(64 * 1024, 1024)


def to_frames(messages: Iterable[str]) -> bytes:
    """A server's frames are unmasked, so the same bytes serve every socket."""
    return b"".join(Frame(Opcode.TEXT, message.encode()).serialize(mask=False) for message in messages)


class Client(Connection):
    _closing: asyncio.Task[None] | None = None

    @cached_property
    def _incoming(self) -> TokenBucket:
        return incoming_byte_limit()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        peer = transport.get_extra_info("socket")
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, KERNEL_BUFFER_BYTES)

    def data_received(self, data: bytes) -> None:
        # Bytes are counted before parsing, so that pings and empty fragments count too.
        if self._incoming.try_take(len(data)):
            super().data_received(data)
        else:
            self.transport.abort()

    def push(self, frames: bytes) -> None:
        if self.protocol.state is not State.OPEN or self.transport.is_closing():
            return
        if self.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            self.transport.abort()
        else:
            self.transport.write(frames)

    def send_message(self, message: ServerMessage) -> None:
        self.push(to_frames([message.model_dump_json()]))

    def end(self, close_code: int, why: Refused | None = None) -> None:
        if self._closing is None:
            if why:
                self.send_message(why)
            self._closing = self.loop.create_task(self.close(close_code, why.code if why else ""))
