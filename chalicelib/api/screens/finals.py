"""The weekend as it stands, for anyone to follow: tables, running points and the cut."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from chalicelib.api.screens.race import Crossing, crossings, projection
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tables.bulletins import Bulletin, latest_bulletins
from chalicelib.tables.service import play_url, watch_url
from chalicelib.tournament.finals.store import load_finals, load_weekend
from chalicelib.tournament.finals.weekend.model import Seating, State, Weekend
from chalicelib.tournament.finals.weekend.order_and_cut import TableTieBreak, TieBreak, table_tie_break
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.players.profiles import Profile, profiles_of
from chalicelib.tournament.record.models import FinalResult
from chalicelib.tournament.record.service import results_of

PlayState = Literal["scheduled", "live", "ended"]


class Finalist(Badged):
    player_id: str
    name: str | None
    bot: bool


class SeatResult(Finalist):
    """The fields of the result are null until the table has ended."""

    score: int | None = None
    contracts_made: int | None = None
    place: int | None = None
    points: int | None = None
    """Null in the Grand final too, whose own order is the result."""
    tie_break: TableTieBreak | None = None
    """The tie-break that separated this seat from another with the same score."""


class FinalsTable(Value):
    id: str
    state: PlayState
    seats: tuple[str, ...]
    """Player ids, in order of play."""
    players: tuple[SeatResult, ...]
    """By seat."""
    watch_url: str
    """A WebSocket that needs no account, from when the table is live."""
    play_url: str
    """The WebSocket for its players, who send `hello`."""
    replaces: tuple[str, ...]
    """The ids of the tables that an operator replaced with this one. Bring anyone at them here."""
    commitment: str | None = None
    """The SHA-256 of the secret that its cards come from. It is here before the table opens."""
    deals_played: int | None = None
    """This and `watching` are given only while the table is live."""
    watching: int | None = None
    """How many spectators are connected."""
    paused: bool = False
    """An operator has stopped the clocks of this live table."""


class FinalsRound(Value):
    number: int
    """The Grand final is 5."""
    state: PlayState
    starts_at: datetime
    """When it started, or the earliest that it can."""
    after_tables: tuple[str, ...]
    """The ids of the unfinished tables that it waits for, even once `starts_at` has passed."""
    stopped: bool
    """An outage stopped it. It goes on at `starts_at`, each table from the same move."""
    go_on: int | None
    """How many play the next round."""
    tables: tuple[FinalsTable, ...]
    """Empty until the round is seated."""


class FinalsRow(Finalist):
    place: int
    season_place: int | None
    points: int
    round_points: tuple[int, ...]
    """The points of each round that has ended, up to round 4."""
    pending_points: int | None
    """The points from a table that has ended before its round. They are not yet in `points`."""
    first_places: int
    out_after: int | None
    """The round whose cut they missed."""
    tie_break: TieBreak | None
    """The tie-break that separates this row from the one above, or else from the one below."""
    disqualified: bool
    """They are placed as a bot is, whatever their points."""


class ProjectedRow(FinalsRow):
    table_id: str | None = None
    """This and `score` are null for a player who went out in an earlier round."""
    score: int | None = None
    """Their score at that table, over its finished deals."""
    crossed: Crossing | None = None
    """The side of the cut to which a deal has moved them in the last 90 seconds."""


class PublicFinals(Value):
    model_config = ConfigDict(title="Finals")

    season: int
    state: Literal["pending", State]
    """`pending` until the roster locks."""
    on_hold: bool = False
    """The next round waits for a new time, so no `starts_at` that lies ahead holds."""
    rounds: tuple[FinalsRound, ...] = ()
    order: tuple[FinalsRow, ...] = ()
    """All 18, as they would be placed if the weekend ended now. Only whole rounds count."""
    projected: tuple[ProjectedRow, ...] = ()
    """While a round is on: `order`, if every table ended with the scores that it has now."""
    cut: int | None = None
    """How many will survive the next cut: the line is drawn under this place, in either list."""
    cut_round: int | None = None
    """The round after which that cut is made."""
    results: tuple[FinalResult, ...] = ()
    """The same results as in the record, once prizes are awarded."""


def finals_of(system: System, season: int) -> PublicFinals:
    weekend = load_weekend(system, season, cached=True)
    if weekend is None or weekend.ending == "cancelled":
        cancelled = load_finals(system, season, cached=True).cancelled
        return PublicFinals(season=season, state="cancelled" if cancelled else "pending")
    profiles = profiles_of(system, weekend.humans, cached=True)
    people = {
        each.player_id: Finalist(
            player_id=each.player_id, bot=each.bot, **profiles.get(each.player_id, Profile()).public
        )
        for each in weekend.entrants
    }
    numbers = range(1, len(weekend.played) + 1) if weekend.ending else STAGES
    bulletins = latest_bulletins(system, season, weekend.under_way.number) if weekend.under_way else {}
    rounds = tuple(_round(system, weekend, number, people, bulletins) for number in numbers)
    pending = {
        seat.player_id: seat.points
        for each in rounds
        if each.state != "ended"
        for table in each.tables
        for seat in table.players
    }
    return PublicFinals(
        season=season,
        state=weekend.state,
        on_hold=weekend.held,
        rounds=rounds,
        order=tuple(
            row.replace(pending_points=pending.get(row.player_id)) for row in _order(weekend, people)
        ),
        projected=_projected(weekend, people, bulletins, system.now()),
        cut=weekend.cut,
        cut_round=weekend.cut_round,
        results=results_of(system, weekend, cached=True),
    )


def _order(weekend: Weekend, people: Mapping[str, Finalist]) -> list[FinalsRow]:
    return [
        FinalsRow(
            **dict(people[contender.player_id]),
            place=place,
            season_place=weekend.entrants[contender.seed].season_place,
            points=contender.points,
            round_points=contender.round_points,
            pending_points=None,
            first_places=contender.first_places,
            out_after=out_after,
            tie_break=tie_break,
            disqualified=contender.disqualified_in is not None,
        )
        for place, contender, out_after, tie_break in weekend.placings
    ]


def _projected(
    weekend: Weekend, people: Mapping[str, Finalist], bulletins: Mapping[str, Bulletin], now: datetime
) -> tuple[ProjectedRow, ...]:
    if not (current := weekend.under_way):
        return ()
    ended, crossed = projection(weekend, current, bulletins, now), crossings(weekend, current, bulletins, now)
    at_table = {
        player: {"table_id": table.id, "score": score, "crossed": crossed.get(player)}
        for table in ended.rounds[-1].tables
        if table.outcome
        for player, score in zip(table.seats, table.outcome.scores, strict=True)
    }
    rows = (dict(row) | at_table.get(row.player_id, {}) for row in _order(ended, people))
    return tuple(map(ProjectedRow.model_validate, rows))


def _round(
    system: System,
    weekend: Weekend,
    number: int,
    people: Mapping[str, Finalist],
    bulletins: Mapping[str, Bulletin],
) -> FinalsRound:
    seated, before = weekend.round(number), weekend.round(number - 1)
    unfinished: PlayState = "live" if seated and seated.started_at else "scheduled"
    return FinalsRound(
        number=number,
        state="ended" if seated and seated.ended_at else unfinished,
        starts_at=weekend.starts_at(number),
        after_tables=tuple(before.unscored) if before and before.started_at else (),
        stopped=bool(seated and seated.stopped and not seated.started_at),
        go_on=STAGES[number].go_on,
        tables=tuple(
            _with_news(
                FinalsTable(
                    id=table.id,
                    state="ended" if table.outcome else unfinished,
                    seats=table.seats,
                    commitment=table.commitment,
                    players=tuple(_seat(number, table, people[player]) for player in table.seats),
                    watch_url=watch_url(system.settings, table.id),
                    play_url=play_url(system.settings, table.id),
                    replaces=tuple(old for old in weekend.given_up if _first_id(old) == _first_id(table.id)),
                ),
                bulletins.get(table.id),
            )
            for table in (seated.tables if seated else ())
        ),
    )


def _with_news(table: FinalsTable, bulletin: Bulletin | None) -> FinalsTable:
    if table.state != "live":
        return table
    deals, watching = (bulletin.scores.deals, bulletin.watching) if bulletin else (0, 0)
    return table.replace(deals_played=deals, watching=watching, paused=bool(bulletin and bulletin.paused))


def _first_id(table_id: str) -> str:
    return table_id.partition("-d")[0]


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
