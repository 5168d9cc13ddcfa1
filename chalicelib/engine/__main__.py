"""The container's entry point: `python -m chalicelib.engine`."""

import argparse
import asyncio
import gc
import resource
import signal
import socket

from chalicelib.core.log import log
from chalicelib.core.system import current
from chalicelib.engine.bot_process import start_bot_process
from chalicelib.engine.core import Engine
from chalicelib.engine.server import Server
from chalicelib.whist.bots.good_bot import good_move


def main() -> None:
    parser = argparse.ArgumentParser(description="Play the open tables, and serve their WebSockets.")
    parser.add_argument("--host", default="0.0.0.0")
    parser.add_argument("--port", type=int, default=8080)
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_535), most_files))
    system = current()
    system.tokens  # noqa: B018  This is slow to import, so do it before a player waits for it.
    system.store  # noqa: B018
    gc.freeze()  # A full collection stops every thread, so keep it from searching all that is loaded.
    with start_bot_process() as pool, start_bot_process(niceness=19) as practice_pool:
        engine = Engine(system, good_move, pool)
        engine.practice_pool = practice_pool
        server = Server(engine)
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: server.stopping.set())
        log.info("The engine is starting", port=options.port)
        asyncio.run(server.run(socket.create_server((options.host, options.port))))
    log.info("The engine has stopped")


if __name__ == "__main__":
    main()
