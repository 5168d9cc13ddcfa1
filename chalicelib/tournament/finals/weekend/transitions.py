"""A weekend's usual course: seat a round, start it, score its tables. A repeat changes nothing."""

from collections.abc import Sequence
from datetime import datetime
from random import Random

from chalicelib.tournament.finals.roster.model import Roster
from chalicelib.tournament.finals.weekend.model import Outcome, Round, Seating, Weekend
from chalicelib.tournament.finals.weekend.order_and_cut import table_places
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL
from chalicelib.tournament.finals.weekend.seating import seat_round


class OutOfTurn(Exception):
    """A step ran too early, for example because two clocks differ a little. Trying again is safe."""


def begin_weekend(roster: Roster, now: datetime) -> Weekend:
    """A cancelled roster gives a weekend that is over at once."""
    assert roster.locked_at, "only a locked roster has a weekend"
    assert roster.hour, "the vote closes before the lock"
    weekend = Weekend(
        season=roster.season,
        hour=roster.hour,
        saturday=roster.saturday,
        locked_at=roster.locked_at,
        entrants=roster.entrants,
        attempt_since=now,
    )
    return weekend.replace(ending="cancelled", ended_at=roster.locked_at) if roster.cancelled else weekend


def seated(weekend: Weekend, number: int, rng: Random) -> Weekend:
    if weekend.round(number):
        return weekend
    if len(weekend.played) != number - 1:
        raise OutOfTurn(f"round {number - 1} is not over")
    tables = (
        Seating(id=f"s{weekend.season}-r{number}-t{position}", seats=seats)
        for position, seats in enumerate(seat_round(weekend.entrants, weekend.history, rng), 1)
    )
    return weekend.with_round(Round(number=number, tables=tuple(tables)))


def started(weekend: Weekend, number: int, now: datetime) -> Weekend:
    """Once a round has started, a postponement does not move it and the round before cannot be replayed."""
    current = weekend.round(number)
    if current and current.started_at:
        return weekend
    if current is None or weekend.held or now < weekend.starts_at(number):
        raise OutOfTurn(f"round {number} is not due")
    return weekend.with_round(current.replace(started_at=now, saturday=weekend.saturday))


def scored(
    weekend: Weekend, table_id: str, scores: Sequence[int], contracts_made: Sequence[int], ended_at: datetime
) -> Weekend:
    """Scoring the Grand final also completes the weekend, so that it cannot be replayed in between."""
    current = weekend.under_way
    if current is None or table_id not in current.unscored:
        return weekend
    table = next(table for table in current.tables if table.id == table_id)
    outcome = Outcome(
        ended_at=ended_at,
        scores=tuple(scores),
        contracts_made=tuple(contracts_made),
        places=table_places(weekend.entrants, table.seats, scores, contracts_made),
    )
    weekend = weekend.with_round(current.with_table(table_id, table.replace(outcome=outcome)))
    return (
        weekend.replace(ending="completed", ended_at=ended_at) if current.number == GRAND_FINAL else weekend
    )
