"""The sockets at one table. Players are served at once; spectators after them, on another thread."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from websockets.frames import CloseCode

from chalicelib.engine.client import Allowance, Client, framed
from chalicelib.engine.dealer import Dealer
from chalicelib.engine.feed import Feed
from chalicelib.engine.protocol import Refused, Time
from chalicelib.engine.spectator import Spectator
from chalicelib.tables.entries import Connection

BATCH = 200
TIME_EVERY_SECONDS = 4.5
LINGER_SECONDS = 1
"""After the last event, for the last move's acknowledgement."""
REPLACED = Refused(code="replaced", message="A newer connection has this seat.")


@dataclass
class Player:
    seat: int
    connection: Connection
    after: int | None


class Room:
    def __init__(
        self, dealer: Dealer, now: Callable[[], datetime], crowd_loop: asyncio.AbstractEventLoop | None = None
    ) -> None:
        """Spectators are admitted and served on `crowd_loop`, and players on the running one."""
        self.dealer = dealer
        self.players: dict[Client, Player] = {}
        self._audience = Audience(dealer)
        self.spectators = self._audience.spectators
        self.joins: dict[int, Allowance] = defaultdict(lambda: Allowance(30, 0.5))
        """By seat. Each connection is an entry in the log, and a message to every spectator."""
        self._now = now
        self._feed = Feed()
        self._time_told = (now(), time.monotonic())
        self._loop = asyncio.get_running_loop()
        self._crowd_loop = crowd_loop or self._loop
        dealer.on_change = lambda: self._loop.call_soon_threadsafe(self.serve)

    def admit_player(self, client: Client, player: Player) -> None:
        self.players[client] = player
        self._serve_player(client, player, self._time())

    def admit_spectator(self, client: Spectator, after: int | None) -> None:
        self._audience.admit(client, after, self._time())

    def tick(self) -> None:
        """Tell the time when it is due, or when the clock has stood still or jumped."""
        told, told_at = self._time_told
        seconds = time.monotonic() - told_at
        if seconds > TIME_EVERY_SECONDS or abs((self._now() - told) / timedelta(seconds=1) - seconds) > 1:
            self.serve(with_time=True)

    def serve(self, *, with_time: bool = False) -> None:
        # Sent early beside an event, the time seldom needs a round of its own that an event would wait for.
        clock = ""
        if with_time or time.monotonic() - self._time_told[1] > TIME_EVERY_SECONDS / 2:
            self._time_told = (self._now(), time.monotonic())
            clock = self._time()
        for client, player in self.players.items():
            self._serve_player(client, player, clock)
        with suppress(RuntimeError):  # The spectators' loop is the first to stop.
            self._crowd_loop.call_soon_threadsafe(self._audience.serve, clock)

    def _serve_player(self, client: Client, player: Player, clock: str) -> None:
        if self.dealer.connection_of(player.seat) != player.connection:
            return client.end(4409, REPLACED)
        recent = self.dealer.recent
        client.push(framed(filter(None, [*self._feed.messages(recent, player.after, player.seat), clock])))
        player.after = recent[-1].number
        if recent[-1].done:
            _dismiss([client])
        return None

    def _time(self) -> str:
        return Time(server_time=self._now()).model_dump_json()


class Audience:
    """A table's spectators. It shares nothing with the players' thread but `dealer.recent`."""

    def __init__(self, dealer: Dealer) -> None:
        self.spectators: set[Spectator] = set()
        self._dealer = dealer
        self._feed = Feed()
        self._shown = dealer.recent
        """What every spectator has been sent, or is in the batches now being sent."""
        self._fanning_out: asyncio.Task[None] | None = None
        self._time_owed = ""

    def admit(self, spectator: Spectator, after: int | None, clock: str) -> None:
        self.spectators.add(spectator)
        spectator.push(framed([*self._feed.messages(self._shown, after, None), clock]))
        if self._shown[-1].done:
            _dismiss([spectator])

    def serve(self, clock: str) -> None:
        self._time_owed = clock or self._time_owed
        if self._fanning_out is None or self._fanning_out.done():
            self._fanning_out = asyncio.create_task(self._fan_out())

    async def _fan_out(self) -> None:
        """Whatever comes during one round goes out together in the next."""
        while self._time_owed or self._shown is not self._dealer.recent:
            after, self._shown = self._shown[-1].number, self._dealer.recent
            clock, self._time_owed = self._time_owed, ""
            if not (audience := list(self.spectators)):
                continue
            frames = framed(filter(None, [*self._feed.messages(self._shown, after, None), clock]))
            for start in range(0, len(audience), BATCH):
                for spectator in audience[start : start + BATCH]:
                    spectator.push(frames)
                await asyncio.sleep(0)
            if self._shown[-1].done:
                _dismiss(audience)


def _dismiss(clients: Iterable[Client | Spectator]) -> None:
    for client in clients:
        asyncio.get_running_loop().call_later(LINGER_SECONDS, client.end, CloseCode.NORMAL_CLOSURE)
