"""The yardstick: a server that only hands each message to `websockets.broadcast`."""

import argparse
import asyncio
from contextlib import suppress

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response


async def serve_bare(port: int) -> None:
    crowd: list[ServerConnection] = []

    async def handle(connection: ServerConnection) -> None:
        if connection.request and connection.request.path == "/watch":
            crowd.append(connection)
        with suppress(ConnectionClosed):
            async for event in connection:
                broadcast(crowd, event)

    def health(connection: ServerConnection, request: Request) -> Response | None:
        return connection.respond(200, "ok") if request.path == "/health" else None

    async with serve(handle, "127.0.0.1", port, process_request=health, compression=None, ping_interval=None):
        await asyncio.Future()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    asyncio.run(serve_bare(parser.parse_args().port))
