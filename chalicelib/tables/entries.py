"""All that can happen at a table. These are stored, so they only ever gain fields."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from chalicelib.settings import Rules
from chalicelib.values import Value
from chalicelib.whist.cards import Dealt
from chalicelib.whist.deal import Move


@dataclass(frozen=True)
class Seat:
    player_id: str
    bot: bool = False


class Opened(Value):
    """Entry 0. It holds every card of the game, so it never leaves the server."""

    kind: Literal["opened"] = "opened"
    at: datetime
    id: str
    season: int
    round: int
    seats: tuple[Seat, ...]
    rules: Rules
    pace: float
    """Seconds before a move that the server makes for a bot or an empty seat."""
    deals: tuple[Dealt, ...] = Field(repr=False)


class Connection(Value):
    engine: str
    serial: int


class Joined(Value):
    """The seat now belongs to this connection, whichever had it before."""

    kind: Literal["joined"] = "joined"
    at: datetime
    seat: int
    connection: Connection


class Left(Value):
    kind: Literal["left"] = "left"
    at: datetime
    seat: int


class Emptied(Value):
    """The seat's connection has been gone too long."""

    kind: Literal["emptied"] = "emptied"
    at: datetime
    seat: int


Cause = Literal["player", "timeout", "last_card", "no_player"]


class Moved(Value):
    kind: Literal["moved"] = "moved"
    at: datetime
    seat: int
    move: Move
    cause: Cause

    @property
    def by_server(self) -> bool:
        return self.cause != "player"


class Called(Value):
    """What happens to the table as a whole.

    `started`: the wait for players ran out. `interrupted`: an outage of ours. The rest are an operator's.
    """

    kind: Literal["started", "interrupted", "paused", "resumed", "closed"]
    at: datetime


Entry = Annotated[Opened | Joined | Left | Emptied | Moved | Called, Field(discriminator="kind")]
