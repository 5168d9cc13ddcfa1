"""The weekend as it stands, for anyone to follow: tables, running points and the cut."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tables.service import watch_url
from chalicelib.tournament.finals.order_and_cut import TableTieBreak, TieBreak, table_tie_break
from chalicelib.tournament.finals.rounds import GRAND_FINAL, STAGES
from chalicelib.tournament.finals.weekend import Seating, State, Weekend, load_weekend
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.record.models import FinalResult
from chalicelib.tournament.record.service import results_of

PlayState = Literal["scheduled", "live", "ended"]


class Finalist(Value):
    player_id: str
    name: str | None
    bot: bool


class SeatResult(Finalist):
    """The rest is null until the table has ended."""

    score: int | None = None
    contracts_made: int | None = None
    place: int | None = None
    points: int | None = None
    """Null in the Grand final too, whose own order is the result."""
    tie_break: TableTieBreak | None = None
    """What parted this seat from another with the same score."""


class FinalsTable(Value):
    id: str
    state: PlayState
    seats: tuple[str, ...]
    """Player ids, in order of play."""
    players: tuple[SeatResult, ...]
    """By seat."""
    watch_url: str
    """A WebSocket that needs no account, from when the table is live."""


class FinalsRound(Value):
    number: int
    """The Grand final is 5."""
    state: PlayState
    starts_at: datetime
    """When it started, or the earliest that it can."""
    go_on: int | None
    """How many play the next round."""
    tables: tuple[FinalsTable, ...]
    """Empty until the round is seated."""


class FinalsRow(Finalist):
    place: int
    season_place: int | None
    points: int
    round_points: tuple[int, ...]
    """For each round played to its end, before the Grand final."""
    first_places: int
    out_after: int | None
    """The round whose cut they missed."""
    tie_break: TieBreak | None
    """What parts this row from the one above, or else the one below, where points alone do not."""


class Finals(Value):
    season: int
    state: Literal["pending", State]
    """`pending` until the roster locks."""
    on_hold: bool = False
    """The next round waits for a new time, so no `starts_at` that lies ahead holds."""
    rounds: tuple[FinalsRound, ...] = ()
    order: tuple[FinalsRow, ...] = ()
    """All 18, as they would be placed if the weekend ended now. Only whole rounds count."""
    cut: int | None = None
    """How many will survive the next cut: the line is drawn under this place."""
    results: tuple[FinalResult, ...] = ()
    """With the prizes, once they are awarded."""


def finals_of(system: System, season: int) -> Finals:
    weekend = load_weekend(system, season)
    if weekend is None or weekend.ending == "cancelled":
        return Finals(season=season, state="cancelled" if weekend else "pending")
    names = {player_id: profile.name for player_id, profile in profiles_of(system, weekend.humans).items()}
    people = {
        each.player_id: Finalist(player_id=each.player_id, name=names.get(each.player_id), bot=each.bot)
        for each in weekend.entrants
    }
    numbers = range(1, len(weekend.played) + 1) if weekend.ending else STAGES
    return Finals(
        season=season,
        state=weekend.state,
        on_hold=weekend.held,
        rounds=tuple(_round(system, weekend, number, people) for number in numbers),
        order=tuple(
            FinalsRow(
                **dict(people[contender.player_id]),
                place=place,
                season_place=weekend.entrants[contender.seed].season_place,
                points=contender.points,
                round_points=contender.round_points,
                first_places=contender.first_places,
                out_after=out_after,
                tie_break=tie_break,
            )
            for place, contender, out_after, tie_break in weekend.placings
        ),
        cut=None if weekend.ending else STAGES[max(2, len(weekend.played) + 1)].go_on,
        results=results_of(system, weekend),
    )


def _round(system: System, weekend: Weekend, number: int, people: Mapping[str, Finalist]) -> FinalsRound:
    seated = weekend.round(number)
    unfinished: PlayState = "live" if seated and seated.started_at else "scheduled"
    return FinalsRound(
        number=number,
        state="ended" if seated and seated.ended_at else unfinished,
        starts_at=weekend.starts_at(number),
        go_on=STAGES[number].go_on,
        tables=tuple(
            FinalsTable(
                id=table.id,
                state="ended" if table.outcome else unfinished,
                seats=table.seats,
                players=tuple(_seat(number, table, people[player]) for player in table.seats),
                watch_url=watch_url(system.settings, table.id),
            )
            for table in (seated.tables if seated else ())
        ),
    )


def _seat(number: int, table: Seating, person: Finalist) -> SeatResult:
    outcome, seat = table.outcome, table.seats.index(person.player_id)
    if outcome is None:
        return SeatResult(**dict(person))
    place = outcome.places.index(person.player_id) + 1
    return SeatResult(
        **dict(person),
        score=outcome.scores[seat],
        contracts_made=outcome.contracts_made[seat],
        place=place,
        points=None if number == GRAND_FINAL else STAGES[number].points_for(place),
        tie_break=table_tie_break(seat, outcome.scores, outcome.contracts_made),
    )
