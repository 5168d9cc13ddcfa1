"""The sockets at one table. Players are served at once; spectators after them, a batch at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from websockets.frames import CloseCode

from chalicelib.engine.client import Allowance, Client, framed
from chalicelib.engine.dealer import Dealer
from chalicelib.engine.feed import Feed
from chalicelib.engine.protocol import Refused, Time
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
    def __init__(self, dealer: Dealer, now: Callable[[], datetime]) -> None:
        self.dealer = dealer
        self.players: dict[Client, Player] = {}
        self.spectators: set[Client] = set()
        self.joins: dict[int, Allowance] = defaultdict(lambda: Allowance(30, 0.5))
        """By seat. Each connection is an entry in the log, and a message to every spectator."""
        self._now = now
        self._feed = Feed()
        self._shown = dealer.recent
        """What every spectator has been sent, or is in the batches now being sent."""
        self._fanning_out: asyncio.Task[None] | None = None
        self._time_owed = ""
        self._time_told = (now(), time.monotonic())
        self._loop = asyncio.get_running_loop()
        dealer.on_change = lambda: self._loop.call_soon_threadsafe(self.serve)

    def admit_player(self, client: Client, player: Player) -> None:
        self.players[client] = player
        self._serve_player(client, player, self._time())

    def admit_spectator(self, client: Client, after: int | None) -> None:
        self.spectators.add(client)
        client.push(framed([*self._feed.messages(self._shown, after, None), self._time()]))
        if self._shown[-1].done:
            self._dismiss([client])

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
            clock = self._time_owed = self._time()
        for client, player in self.players.items():
            self._serve_player(client, player, clock)
        if self._fanning_out is None or self._fanning_out.done():
            self._fanning_out = self._loop.create_task(self._fan_out())

    def _serve_player(self, client: Client, player: Player, clock: str) -> None:
        if self.dealer.connection_of(player.seat) != player.connection:
            return client.end(4409, REPLACED)
        recent = self.dealer.recent
        client.push(framed(filter(None, [*self._feed.messages(recent, player.after, player.seat), clock])))
        player.after = recent[-1].number
        if recent[-1].done:
            self._dismiss([client])
        return None

    async def _fan_out(self) -> None:
        """Whatever comes during one round goes out together in the next."""
        while self._time_owed or self._shown is not self.dealer.recent:
            after, self._shown = self._shown[-1].number, self.dealer.recent
            clock, self._time_owed = self._time_owed, ""
            if not (audience := list(self.spectators)):
                continue
            frames = framed(filter(None, [*self._feed.messages(self._shown, after, None), clock]))
            for start in range(0, len(audience), BATCH):
                for client in audience[start : start + BATCH]:
                    client.push(frames)
                await asyncio.sleep(0)
            if self._shown[-1].done:
                self._dismiss(audience)

    def _dismiss(self, clients: list[Client]) -> None:
        for client in clients:
            self._loop.call_later(LINGER_SECONDS, client.end, CloseCode.NORMAL_CLOSURE)

    def _time(self) -> str:
        return Time(server_time=self._now()).model_dump_json()
