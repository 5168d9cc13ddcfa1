"""The entries of a table's log. They are stored, so a field may be added but never changed or removed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from chalicelib.core.settings import Rules
from chalicelib.core.values import Document
from chalicelib.whist.cards import Card, Dealt
from chalicelib.whist.deal import Move


@dataclass(frozen=True)
class Seat:
    player_id: str
    bot: bool = False


class Opened(Document):
    """Entry 0. It may hold every card of the game, so it never leaves the server."""

    kind: Literal["opened"] = "opened"
    at: datetime
    id: str
    season: int
    round: int
    seats: tuple[Seat, ...]
    rules: Rules
    pace: float
    """Seconds before a move that the server makes for a bot or an empty seat."""
    deals: tuple[Dealt, ...] = Field((), repr=False)
    """The cards of a stored table that has no commitment. They are ignored if it has one."""
    commitment: str | None = None
    """The hash of the secret from which each deal is derived."""
    sizes: tuple[int, ...] = ()
    """How many cards a player gets in each deal, if there is a commitment."""


class Connection(Document):
    engine: str
    serial: int


class Joined(Document):
    """The seat now belongs to this connection, whichever had it before."""

    kind: Literal["joined"] = "joined"
    at: datetime
    seat: int
    connection: Connection
    clock_from: datetime | None = None
    """If set, the entry only corrects the turn's clock. The engine that held the player writes it."""
    cut: str = ""


class Left(Document):
    kind: Literal["left"] = "left"
    at: datetime
    seat: int
    maybe_ours: bool = False
    """A load balancer that cuts a socket looks just like a player who drops."""


class Emptied(Document):
    """The seat's connection has been gone too long."""

    kind: Literal["emptied"] = "emptied"
    at: datetime
    seat: int
    for_good: bool = False
    """The player was disqualified, so the seat is a bot's from here on."""


Cause = Literal["player", "timeout", "last_card", "no_player"]


class Moved(Document):
    kind: Literal["moved"] = "moved"
    at: datetime
    seat: int
    move: Move
    cause: Cause
    turn_up: Card | None = None
    """A deal's first move has this, for readers who do not know the secret."""

    @property
    def by_server(self) -> bool:
        return self.cause != "player"


class Called(Document):
    """What happens to the table as a whole.

    `started` means that the wait for players ran out. `interrupted` is a roll call: an engine has stopped or
    stalled, so each engine names its connections again. The rest come from an operator or an outage.
    """

    kind: Literal["started", "interrupted", "paused", "resumed", "closed"]
    at: datetime
    with_round: bool = False
    """A pause that stops the whole round, and ends when the round starts again."""
    for_all: bool = False
    """Only in stored logs: a roll call that also waited for players whose seats were empty."""


Entry = Annotated[Opened | Joined | Left | Emptied | Moved | Called, Field(discriminator="kind")]
