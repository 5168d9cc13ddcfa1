"""The yardsticks: a server that only passes each message on to all who watch.

One sent to `/bare` goes to `websockets.broadcast`. One sent to `/floor` costs only a system call each.
"""

import argparse
import asyncio
import os
from contextlib import suppress

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response


async def serve_bare(port: int) -> None:
    crowd: list[ServerConnection] = []
    descriptors: list[int] = []

    async def handle(connection: ServerConnection) -> None:
        assert connection.request
        if (path := connection.request.path) == "/watch":
            crowd.append(connection)
            descriptors.append(connection.transport.get_extra_info("socket").fileno())
        with suppress(ConnectionClosed):
            async for event in connection:
                if path == "/bare":
                    broadcast(crowd, event)
                else:
                    frame = Frame(Opcode.TEXT, str(event).encode()).serialize(mask=False)
                    for descriptor in descriptors:
                        os.write(descriptor, frame)

    def health(connection: ServerConnection, request: Request) -> Response | None:
        return connection.respond(200, "ok") if request.path == "/health" else None

    async with serve(handle, "127.0.0.1", port, process_request=health, compression=None, ping_interval=None):
        await asyncio.Future()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    asyncio.run(serve_bare(parser.parse_args().port))
