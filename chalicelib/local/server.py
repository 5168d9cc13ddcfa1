"""`masters serve`: the API, the web client, the engine's sockets and the driver, on loopback."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count
from typing import Any

from chalicelib.core.calendar import Calendar
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import origin_of
from chalicelib.core.system import log
from chalicelib.engine.server import ServerThread
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.crowd import Crowd
from chalicelib.local.game_servers import GameServers, made_up_season
from chalicelib.local.loopback import Loopback
from chalicelib.local.runtime import Runtime
from chalicelib.local.sandbox import Sandbox

SAMPLE_SEED = 1
TICK_SECONDS = 0.2
BRISK = 0.3
"""A visitor should not wait long for the sample players."""
LAST_EVENING = timedelta(hours=3)


@contextmanager
def serving(
    port: int, first_monday: date, *, empty: bool = False, at: datetime | None = None
) -> Iterator[Runtime]:
    """With `at` the clock stands still there. The address is `runtime.system.settings.web_url`."""
    calendar, now = Calendar(first_monday), at or datetime.now(UTC)
    begins = now
    if not empty:
        # In finals week, the sample is the season being decided.
        season = max(1, calendar.season_at(now - timedelta(days=7) if at else now))
        now = at or calendar.season_end(season) - LAST_EVENING
        begins = min(now, calendar.season_end(season) - LAST_EVENING)
    with ExitStack() as stack:
        try:
            http = stack.enter_context(closing(Loopback(port=port)))
        except OSError as error:
            raise NotNow(
                "port_in_use", f"Cannot listen on port {port}: {error.strerror}. Try --port."
            ) from None
        sockets = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        urls: dict[str, Any] = {
            "web_url": http.url,
            "engine_url": f"ws://127.0.0.1:{sockets.getsockname()[1]}",
        }
        account = Account(Clock(begins, running=at is None), seed=None, first_monday=first_monday, **urls)
        stack.callback(account.close)
        origin_of(account.system)
        runtime = stack.enter_context(closing(Runtime(account)))
        runtime.strict, crowd = False, None
        if not empty:
            ledger = chain.from_iterable(made_up_season(calendar, n, SAMPLE_SEED) for n in count(season))
            crowd = Crowd(runtime, SAMPLE_SEED, pace=BRISK)
            runtime.actors += [GameServers(runtime, ledger), crowd]
        runtime.run_until(now)
        stack.enter_context(closing(ServerThread(runtime.engine, sock=sockets)))
        stack.enter_context(_ticking(runtime))
        http.start(Sandbox(runtime, crowd).answer)
        yield runtime


@contextmanager
def _ticking(runtime: Runtime) -> Iterator[None]:
    """Follow a running clock, and tables that people finish while it stands still."""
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
