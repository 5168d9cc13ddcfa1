"""The record as it is published. It holds ids, and neither names nor addresses."""

from datetime import date
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AwareDatetime, Field, model_validator

from chalicelib.core.events import Weekday
from chalicelib.core.prizes import Prize
from chalicelib.core.settings import Rules
from chalicelib.core.values import Value
from chalicelib.tournament.finals.awards import PrizeState
from chalicelib.tournament.finals.roster.model import Entrant
from chalicelib.tournament.finals.weekend.model import Ending
from chalicelib.tournament.finals.weekend.order_and_cut import Contender, Players
from chalicelib.whist.cards import Card, Hand, winning
from chalicelib.whist.deal import Move
from chalicelib.whist.game import FinishedDeal
from chalicelib.whist.shuffle import Cut, Hex32

T = TypeVar("T")
Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field of this type is left out of the JSON when it is None."""
Day = Annotated[date, Field(ge=date(1970, 1, 1), lt=date(9000, 1, 1))]


class RecordedMove(Value):
    """A bid or a card."""

    seat: int
    bid: Omitted[int] = None
    card: Omitted[Card] = None
    by_server: bool

    @model_validator(mode="after")
    def _is_one_move(self) -> Self:
        if (self.bid is None) == (self.card is None):
            raise ValueError("a move has either a `bid` or a `card`")
        return self

    @property
    def move(self) -> Move:
        return str(self.card) if self.bid is None else self.bid


class RecordedDeal(Value):
    hands: tuple[Hand, ...]
    """By seat."""
    turn_up: Card | None
    """Its suit is trump. Null in an eight-card deal."""
    moves: tuple[RecordedMove, ...]
    trick_winners: tuple[int, ...]
    """The seat that took each trick."""
    server_played: tuple[bool, ...]
    """By seat."""
    scores: tuple[int, ...]
    """By seat, for this deal alone."""


class RecordedShuffle(Value):
    """With this and the moves, anyone can work out every hand."""

    commitment: Hex32
    """The SHA-256 of the secret's bytes, public since before the table opened."""
    secret: Omitted[Hex32] = None
    """Only a table that was given up can lack it."""
    cuts: tuple[Cut, ...]
    """By seat. Empty where there was none."""


class RecordedTable(Value):
    id: str
    seats: Players
    """In order of play. Seat 0 bids first in deal 1."""
    started_at: AwareDatetime
    """When the table opened to its players."""
    ended_at: AwareDatetime
    deals: tuple[RecordedDeal, ...]
    shuffle: Omitted[RecordedShuffle] = None
    """Absent if the table had no commitment. Its hands then cannot be checked."""
    places: Players
    """Best first."""


class GivenUpTable(Value):
    """A table that an operator had dealt again or stopped. If it never opened, it has only an id."""

    id: str
    seats: Players = ()
    started_at: Omitted[AwareDatetime] = None
    deals: tuple[RecordedDeal, ...] = ()
    """The deals that were played to their end."""
    shuffle: Omitted[RecordedShuffle] = None


class RecordedRound(Value):
    number: int
    """The Grand final is 5."""
    scheduled_at: AwareDatetime
    """Its earliest start, after any postponement."""
    moved: Omitted[bool] = None
    """True if a table may have opened before `scheduled_at`, because an outage or an operator moved play."""
    tables: tuple[RecordedTable, ...]


class FinalResult(Value):
    """A bot's result has only the first three fields."""

    place: int
    player_id: str
    bot: bool
    prize: Omitted[Prize] = None
    prize_state: Omitted[PrizeState] = None
    """A review is private, so a held prize shows as `awarded`. Only an older saved record says `held`."""
    vip_weekdays: Omitted[tuple[Weekday, ...]] = None
    """The player's own weekly VIP days, which the prize's dates avoid."""
    granted_on: Omitted[Day] = None
    """If the Monday after the final was over by this day, the VIP days run from the next Monday."""
    released_on: Omitted[Day] = None
    """Only an older saved record has this, for a prize that was held and then released."""
    disqualified: Omitted[bool] = None
    """A player disqualified during the weekend has no prize. After the weekend, their prize is voided."""


class Record(Value):
    format: int = Field(ge=1)
    season: int = Field(ge=1)
    """A number above 900,000 is a rehearsal, which has two deals at each table and no results."""
    state: Ending
    """An `abandoned` weekend has only its whole rounds. A `cancelled` one has no rounds or results."""
    hour: Literal[17, 18, 19]
    """The hour at which each day's play starts, in Bucharest."""
    saturday: Day
    """The Saturday of the weekend for which the Grand final was scheduled."""
    first_monday: Day
    """The first day of season 1."""
    settings: Rules
    entrants: tuple[Entrant, ...]
    """The 18 finalists in the order of the season's standings, with the bots last."""
    rounds: tuple[RecordedRound, ...]
    given_up: tuple[GivenUpTable, ...] = ()
    results: tuple[FinalResult, ...]


def without_prize(place: int, contender: Contender) -> FinalResult:
    disqualified = None if contender.bot else True
    return FinalResult(
        place=place, player_id=contender.player_id, bot=contender.bot, disqualified=disqualified
    )


def recorded(deal: FinishedDeal) -> RecordedDeal:
    moves = (
        RecordedMove(seat=seat, bid=move, by_server=by_server)
        if isinstance(move, int)
        else RecordedMove(seat=seat, card=move, by_server=by_server)
        for seat, move, by_server in deal.moves
    )
    return RecordedDeal(
        hands=deal.hands,
        turn_up=deal.turn_up,
        moves=tuple(moves),
        trick_winners=trick_winners(deal),
        server_played=deal.server_played,
        scores=deal.scores,
    )


def trick_winners(deal: FinishedDeal) -> tuple[int, ...]:
    players, trump = len(deal.hands), deal.turn_up and deal.turn_up[1]
    tricks = (deal.moves[lead : lead + players] for lead in range(players, len(deal.moves), players))
    return tuple(trick[winning([str(each.move) for each in trick], trump)].seat for trick in tricks)
