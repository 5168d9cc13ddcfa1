"""`masters serve`: the API, the web client, the engine's sockets and the driver."""

import errno
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path

from chalicelib.core.errors import BadInput, NotNow
from chalicelib.core.log import log
from chalicelib.core.stage import StageFile
from chalicelib.local.engine import ServerThread
from chalicelib.local.folder import Folder
from chalicelib.local.loopback import LOOPBACK, HttpReply, HttpRequest, Loopback
from chalicelib.local.runtime import Runtime
from chalicelib.local.sandbox import Sandbox
from chalicelib.local.world import Bookmark, first_bookmark, opened_world

TICK_SECONDS = 0.2
TABLES_PORT_ABOVE = 10
"""We avoid the very next port, because a second server is likely to want it."""


@contextmanager
def serving(
    port: int,
    first_monday: date,
    *,
    stage: StageFile | None = None,
    empty: bool = False,
    at: datetime | None = None,
    moment: str | None = None,
    data: Path | None = None,
    host: str = LOOPBACK,
    tables_port: int | None = None,
    on_resuming: Callable[[datetime], object] = lambda now: None,
) -> Iterator[Runtime]:
    """Runs the server. Its address is the setting `web_url` of the runtime's system.

    With `at`, the clock stands still at that time, or at the named `moment` of that time's sample season.
    A `data` folder that has been used before continues from where it stopped.
    """
    stage = stage or StageFile()
    with ExitStack() as stack:
        folder = stack.enter_context(closing(Folder(data))) if data else None
        with _explaining_errors(host, port, "--port"):
            http = stack.enter_context(closing(Loopback(port=port, host=host)))
        sockets = stack.enter_context(_tables_socket(host, port, tables_port))
        settings = stage.given_settings() | {
            "web_url": http.url,
            "engine_url": f"ws://{host}:{sockets.getsockname()[1]}",
            "other_issuers": stage.trusted_issuers(),
        }
        if folder and folder.bookmark:
            bookmark = Bookmark.model_validate_json(folder.bookmark)
            on_resuming(bookmark.now)
            world = stack.enter_context(opened_world(bookmark, folder, **settings))
            world.resume()
        else:
            bookmark = first_bookmark(first_monday, empty=empty, at=at)
            world = stack.enter_context(opened_world(bookmark, folder, **settings))
            world.begin(at, moment)
        if folder:
            folder.begin_commits(world.bookmark)
        sandbox = Sandbox(world.runtime, world.crowd, stage)

        def answer(request: HttpRequest) -> HttpReply:
            reply = sandbox.answer(request)
            if folder:
                folder.commit()
            return reply

        stack.enter_context(closing(ServerThread(world.runtime.engine, sock=sockets)))
        stack.enter_context(_ticking(world.runtime))
        http.start(answer)
        stack.callback(http.close)
        yield world.runtime


def _tables_socket(host: str, port: int, tables_port: int | None) -> socket.socket:
    if tables_port is None and port:
        with suppress(OSError, OverflowError):  # If this default port is taken, any free one will do.
            return socket.create_server((host, port + TABLES_PORT_ABOVE))
    with _explaining_errors(host, tables_port or 0, "--tables-port"):
        return socket.create_server((host, tables_port or 0))


@contextmanager
def _explaining_errors(host: str, port: int, option: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, socket.gaierror) or error.errno == errno.EADDRNOTAVAIL:
            raise BadInput("bad_host", f"{host} is not an IPv4 address or a name of this machine.") from None
        cause = os.strerror(error.errno or 0)
        raise NotNow("port_in_use", f"Cannot listen on port {port}: {cause}. Try {option}.") from None


@contextmanager
def _ticking(runtime: Runtime) -> Iterator[None]:
    """Keep doing what is due: a running clock moves on, and people can finish a table at any time."""
    stopped = threading.Event()

    def tick() -> None:
        while not stopped.wait(TICK_SECONDS):
            try:
                runtime.run_until(runtime.clock.now(), sweep=False)
            except Exception:
                log.exception("The local driver failed")

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        stopped.set()
        ticker.join()
