"""How the game's servers send their own ranking of a week."""

from datetime import date, datetime
from itertools import pairwise

from chalicelib.api.routing import Call, Routes
from chalicelib.core.errors import BadInput, Error, TooLarge
from chalicelib.core.events import BOT_PREFIX, YEARS, Coins, Id, Instant
from chalicelib.core.seasons import calendar_of, fix_settings, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.core.values import Value
from chalicelib.tournament import feed
from chalicelib.tournament.intake.batches import MAX_AHEAD
from chalicelib.tournament.qualifying.game_rankings import GameRanking, RankingStatus, replace_ranking
from chalicelib.tournament.qualifying.ranking import GameRow

routes = Routes(__name__, tag="intake")

MAX_ROWS = 1000
MAX_STORED_BYTES = 350_000
"""A DynamoDB item holds 400 KB. Only 1,000 very long ids that are not ASCII can reach this."""

BAD_WEEK = Error(BadInput, "bad_week", "A week is named by the date of its Monday, such as 2026-03-02.")
BAD_RANKING = Error(BadInput, "bad_ranking", "The ranking cannot be right; the message says why.")
RANKING_TOO_LONG = Error(
    TooLarge,
    "ranking_too_long",
    f"A ranking holds up to {MAX_ROWS:,} players and {MAX_STORED_BYTES:,} bytes.",
)


class ListedPlayer(Value):
    player_id: Id
    coins: Coins
    reached_at: Instant | None = None
    """When the player reached this sum. Without it, `as_of` or the week's end, whichever is earlier."""


class SentRanking(Value):
    as_of: Instant
    """When the game made this ranking. Of a week's rankings, the one with the latest `as_of` stands."""
    final: bool
    """The week is over and this is its result. The season's standings wait for that."""
    ranking: list[ListedPlayer]
    """Up to 1,000 players, best first."""


class RankingResult(Value):
    season: int
    week: int
    status: RankingStatus
    """`outdated`: we have a later ranking. `late`: it is kept, but the season's standings are final."""


@routes.add("PUT /v1/weeks/{monday}", who="host", refusals=(BAD_WEEK, BAD_RANKING, RANKING_TOO_LONG))
def put_week_ranking(call: Call, monday: str, body: SentRanking) -> RankingResult:
    """Send the game's own ranking of the week that begins on that date. Safe to repeat.

    It stands in place of our sums of the prizes.
    """
    system, calendar = call.system, calendar_of(call.system)
    season, week = _week_of(system, monday)
    ends_at = calendar.week_end(season, week)
    _check_rows(body.ranking)
    _check_time(body, calendar.week_start(season, week), ends_at, system.now())
    rows = (GameRow(r.player_id, r.coins, r.reached_at or min(body.as_of, ends_at)) for r in body.ranking)
    ranking = GameRanking(as_of=body.as_of, final=body.final, rows=tuple(rows))
    if len(ranking.model_dump_json().encode()) > MAX_STORED_BYTES:
        raise RANKING_TOO_LONG()
    fix_settings(system, running_season(system))
    status = transact(system, replace_ranking, season, week, ranking)
    feed.note_result(system, system.now())
    return RankingResult(season=season, week=week, status=status)


@routes.add("DELETE /v1/weeks/{monday}", who="host", refusals=(BAD_WEEK,))
def delete_week_ranking(call: Call, monday: str) -> RankingResult:
    """Go back to our sums of the prizes for the week that begins on that date. Safe to repeat."""
    season, week = _week_of(call.system, monday)
    status = transact(call.system, replace_ranking, season, week, GameRanking())
    return RankingResult(season=season, week=week, status=status)


def _week_of(system: System, monday: str) -> tuple[int, int]:
    try:
        day = date.fromisoformat(monday)
    except ValueError:
        raise BAD_WEEK() from None
    calendar = calendar_of(system)
    if day.weekday() != 0:
        raise BAD_WEEK(f"{day} is a {day:%A}, not a Monday.")
    if day < calendar.first_monday or day.year not in YEARS:
        raise BAD_WEEK(f"{day} is in no season. Season 1 begins on {calendar.first_monday}.")
    return calendar.week_of(day)


def _check_rows(rows: list[ListedPlayer]) -> None:
    if len(rows) > MAX_ROWS:
        raise RANKING_TOO_LONG()
    places: dict[str, int] = {}
    for place, row in enumerate(rows, 1):
        if row.player_id.startswith(BOT_PREFIX):
            raise BAD_RANKING(f"Place {place}: ids that start with `{BOT_PREFIX}` are kept for bots.")
        if (first := places.setdefault(row.player_id, place)) != place:
            raise BAD_RANKING(f"Player {row.player_id} is listed twice, in places {first} and {place}.")
    for place, (above, below) in enumerate(pairwise(rows), 1):
        if below.coins > above.coins:
            raise BAD_RANKING(f"The coins rise from place {place} to place {place + 1}. List the best first.")


def _check_time(sent: SentRanking, starts_at: datetime, ends_at: datetime, now: datetime) -> None:
    if sent.final and min(sent.as_of, now) < ends_at:
        raise BAD_RANKING(
            f"A ranking cannot be `final` before its week's end, {ends_at.isoformat()}. "
            "Send it after that, with an `as_of` that is no earlier."
        )
    if sent.as_of > now + MAX_AHEAD:
        raise BAD_RANKING("`as_of` is more than five minutes in the future.")
    if sent.as_of < starts_at:
        raise BAD_RANKING(f"`as_of` is before the week's start, {starts_at.isoformat()}.")
