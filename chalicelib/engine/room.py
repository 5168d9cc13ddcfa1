"""The sockets at one table. Players are served at once; spectators after them, on another thread."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from websockets.frames import CloseCode

from chalicelib.engine.client import Client, TokenBucket, to_frames
from chalicelib.engine.messages import MessageBuilder
from chalicelib.engine.overview import Edition, OverviewReader
from chalicelib.engine.protocol import Refused, Time
from chalicelib.engine.spectator import Spectator
from chalicelib.engine.table_runner import TableRunner
from chalicelib.tables.entries import Connection

BATCH = 200
TIME_EVERY_SECONDS = 4.5
LINGER_SECONDS = 1
"""A socket stays open this long after the last event, so that the last move can be acknowledged."""
REPLACED = Refused(code="replaced", message="A newer connection has this seat.")


@dataclass
class Player:
    seat: int
    connection: Connection
    after: int | None


class Room:
    def __init__(
        self,
        runner: TableRunner,
        now: Callable[[], datetime],
        spectators_loop: asyncio.AbstractEventLoop,
        overviews: OverviewReader,
    ) -> None:
        """Spectators are admitted and served on `spectators_loop`, and players on the running one."""
        self.runner = runner
        self.players: dict[Client, Player] = {}
        self.season = runner.table.opening.season
        self._audience = Audience(runner, lambda: overviews.latest.get(self.season))
        self.spectators = self._audience.spectators
        self.joins: dict[int, TokenBucket] = defaultdict(lambda: TokenBucket(30, 0.5))
        """A limit for each seat, since a connection makes a log entry and a message to every spectator."""
        self._now = now
        self._builder = MessageBuilder()
        self._time_sent = (now(), time.monotonic())
        self._loop = asyncio.get_running_loop()
        self._spectators_loop = spectators_loop
        runner.on_change = lambda: self._loop.call_soon_threadsafe(self.serve)

    def admit_player(self, client: Client, player: Player) -> None:
        self.players[client] = player
        self._serve_player(client, player, self._time())

    def admit_spectator(self, client: Spectator, after: int | None) -> None:
        self._audience.admit(client, after, self._time())

    def tick(self) -> None:
        """Send the time when it is due, or when the clock has stood still or jumped."""
        sent, sent_at = self._time_sent
        seconds = time.monotonic() - sent_at
        if seconds > TIME_EVERY_SECONDS or abs((self._now() - sent) / timedelta(seconds=1) - seconds) > 1:
            self.serve(with_time=True)

    def serve(self, *, with_time: bool = False) -> None:
        # The time goes out early with an event. A broadcast of its own could hold up the next event.
        clock = ""
        if with_time or time.monotonic() - self._time_sent[1] > TIME_EVERY_SECONDS / 2:
            self._time_sent = (self._now(), time.monotonic())
            clock = self._time()
        for client, player in self.players.items():
            self._serve_player(client, player, clock)
        with suppress(RuntimeError):  # The spectators' loop is the first to stop.
            self._spectators_loop.call_soon_threadsafe(self._audience.serve, clock)

    def _serve_player(self, client: Client, player: Player, clock: str) -> None:
        if self.runner.connection_of(player.seat) != player.connection:
            return client.end(4409, REPLACED)
        recent = self.runner.recent
        client.push(
            to_frames(filter(None, [*self._builder.messages(recent, player.after, player.seat), clock]))
        )
        player.after = recent[-1].number
        if recent[-1].done:
            _close_soon([client])
        return None

    def _time(self) -> str:
        return Time(server_time=self._now()).model_dump_json()


class Audience:
    """A table's spectators. It shares nothing with the players' thread but `runner.recent`."""

    def __init__(self, runner: TableRunner, latest_overview: Callable[[], Edition | None]) -> None:
        self.spectators: set[Spectator] = set()
        self._runner = runner
        self._builder = MessageBuilder()
        self._shown = runner.recent
        """What every spectator has been sent, or is in the batches now being sent."""
        self._latest_overview = latest_overview
        self._overview: Edition | None = None
        """The same, of the overview."""
        self._fanning_out: asyncio.Task[None] | None = None
        self._time_to_send = ""

    def admit(self, spectator: Spectator, after: int | None, clock: str) -> None:
        self.spectators.add(spectator)
        overview = [self._overview.whole] if self._overview else []
        spectator.push(to_frames([*self._builder.messages(self._shown, after, None), clock, *overview]))
        if self._shown[-1].done:
            _close_soon([spectator])

    def serve(self, clock: str) -> None:
        self._time_to_send = clock or self._time_to_send
        if self._fanning_out is None or self._fanning_out.done():
            self._fanning_out = asyncio.create_task(self._fan_out())

    async def _fan_out(self) -> None:
        """Whatever happens during one broadcast goes out together in the next."""
        while self._time_to_send or self._shown is not self._runner.recent:
            after, self._shown = self._shown[-1].number, self._runner.recent
            clock, self._time_to_send = self._time_to_send, ""
            overview = self._next_overview()
            if not (audience := list(self.spectators)):
                continue
            events = self._builder.messages(self._shown, after, None)
            frames = to_frames(filter(None, [*events, clock, overview]))
            for start in range(0, len(audience), BATCH):
                for spectator in audience[start : start + BATCH]:
                    spectator.push(frames)
                await asyncio.sleep(0)
            if self._shown[-1].done:
                _close_soon(audience)

    def _next_overview(self) -> str:
        """A change goes out behind an event or the time. A broadcast of its own could hold up a move."""
        sent, self._overview = self._overview, self._latest_overview()
        if self._overview is None or self._overview is sent:
            return ""
        follows = sent is not None and self._overview.follows is sent.content
        return self._overview.changes if follows else self._overview.whole


def _close_soon(clients: Iterable[Client | Spectator]) -> None:
    for client in clients:
        asyncio.get_running_loop().call_later(LINGER_SECONDS, client.end, CloseCode.NORMAL_CLOSURE)
