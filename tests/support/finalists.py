"""Made-up fields of 18 and their results, with no cards played."""

from datetime import UTC, date, datetime, timedelta
from random import Random

from hypothesis import strategies as st

from chalicelib.core.calendar import Calendar
from chalicelib.tournament.finals.model import Finals, Plan
from chalicelib.tournament.finals.roster.model import Claim, Entrant, Roster
from chalicelib.tournament.finals.weekend import transitions
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.seating import seat_round

SATURDAY = date(2026, 4, 4)
LOCK = datetime(2026, 4, 4, 9, tzinfo=UTC)
humans = st.integers(1, 18) | st.just(18)
seeds = st.integers(0, 2**32)


def entrants_of(count):
    """The ids sort against the season order, so an order that falls back on ids shows."""
    people = [Entrant(player_id=f"p{99 - n}", bot=False, season_place=2 * n + 1) for n in range(count)]
    bots = [Entrant(player_id=f"bot:{99 - n}", bot=True, season_place=None) for n in range(18 - count)]
    return (*people, *bots)


def random_history(entrants, rounds, seed):
    rng, history = Random(seed), []
    for _ in range(rounds):
        history.append([tuple(rng.sample(seats, len(seats))) for seats in seat_round(entrants, history, rng)])
    return history


def finals_with(roster=None, weekend=None):
    """A weekend that comes without a roster gets the locked one that it could have been made from."""
    if weekend and not roster:
        seated = (each for each in weekend.entrants if not each.bot)
        roster = Roster(
            season=weekend.season,
            saturday=weekend.saturday,
            claims=[
                Claim(player_id=e.player_id, place=e.season_place, state="confirmed", since=LOCK)
                for e in seated
            ],
            vote_closes_at=LOCK,
            least_notice=timedelta(hours=12),
            hour=weekend.hour,
            locked_at=weekend.locked_at,
        )
    return Finals(roster.season if roster else 3, Calendar(date(2026, 1, 5)), Plan(), roster, weekend)


def weekend_after(rounds, count=18):
    weekend = Weekend(
        season=3, hour=18, saturday=SATURDAY, locked_at=LOCK, entrants=entrants_of(count), attempt_since=LOCK
    )
    for _ in range(rounds):
        weekend = with_tables_scored(with_next_started(weekend))
    return weekend


def with_next_seated(weekend):
    return transitions.seated(weekend, weekend.next_number, Random(1))


def with_next_started(weekend):
    number = weekend.next_number
    return transitions.started(with_next_seated(weekend), number, weekend.starts_at(number))


def with_tables_scored(weekend, count=3, lasting=timedelta(hours=1)):
    current = weekend.under_way
    for table in [table for table in current.tables if not table.outcome][:count]:
        scores = Random(table.id).sample(range(100), len(table.seats))
        weekend = transitions.scored(
            weekend, table.id, scores, [0] * len(scores), current.started_at + lasting
        )
    return weekend
