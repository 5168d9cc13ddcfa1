"""One player's standing, and all that makes it, in two DynamoDB requests."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Literal

from chalicelib.core.calendar import SEASON_DAYS, WEEKS, Calendar, day_of
from chalicelib.core.seasons import calendar_of, rules_of, running_season
from chalicelib.core.settings import Rules
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.players.flags import flags_in, flags_key
from chalicelib.tournament.players.profiles import profile_in, profile_key
from chalicelib.tournament.qualifying.challenge import GAMES, POINTS_PER_DAY, DayScore, score_day
from chalicelib.tournament.qualifying.listings import StandingsRow, standings_rows
from chalicelib.tournament.qualifying.ranking import INVITED, Row, Tally, TieBreak, WeekRow
from chalicelib.tournament.qualifying.snapshots import head_of, newest
from chalicelib.tournament.qualifying.tallies import day_in, day_key, tally_in, tally_key


class OwnWeek(Value):
    week: int
    state: Literal["closed", "running", "ahead"]
    ends_at: datetime
    coins: int
    place: int | None
    """Null below the first 100."""
    points: int


class OwnDay(Value):
    day: date
    won: bool
    points: int
    """0 for a day won while flagged, and for a win newer than `as_of`."""


class ChallengeToday(Value):
    day: date
    entered: bool
    places: list[int]
    """Of the games that count."""
    games_left: int
    points: int
    winning_sum: int
    won: bool


class Standing(Value):
    season: int
    as_of: datetime
    final: bool
    flagged: bool
    ranked_players: int
    place: int | None
    """Null without a point, and while flagged."""
    points: int
    best_week: int
    challenge_days: int
    coins: int
    tie_above: TieBreak | None
    """If level with `above`, the tie-break that put you below."""
    tie_below: TieBreak | None
    """If level with `below`, the tie-break that put you above."""
    above: StandingsRow | None
    below: StandingsRow | None
    in_top_18: bool
    points_short_of_18th: int
    """What would draw you level. 0 in the top 18, and while fewer than 18 have points."""
    tie_with_18th: TieBreak | None
    """If level with 18th and still outside, the tie-break that decided."""
    coins_short_of_20th: int | None
    """What would draw you level in the running week. Null once the season is over."""
    weeks: list[OwnWeek]
    challenge: list[OwnDay]
    """The season's days so far."""
    today: ChallengeToday | None
    """Null once the season is over."""


def standing_of(system: System, player_id: str, season: int | None = None) -> Standing:
    """In the running season, unless another is named."""
    season = running_season(system) if season is None else season
    now, calendar, rules = system.now(), calendar_of(system), rules_of(system, season)
    head = head_of(system, season, may_lag=True)
    snapshot = newest(system, season, head)
    index = snapshot.index_of(player_id)
    position = len(snapshot) if index is None else index
    around = range(0) if index is None else range(max(0, index - 1), min(len(snapshot), index + 2))

    own_keys = tally_key(season, player_id), flags_key(player_id), day_key(player_id, day_of(now))
    people = [snapshot[near].player_id for near in around]
    items = system.store.get_many([*own_keys, *map(profile_key, people)])
    tally_item, flags_item, day_item = map(items.get, own_keys)
    profiles = {person: profile_in(items.get(profile_key(person))) for person in people}
    tally = tally_in(tally_item or {})

    shown = dict(zip(around, standings_rows(snapshot, around, profiles), strict=True))
    own = shown.get(position)
    row = snapshot[position] if own else Row(player_id, 0, 0, (), tally.coins, now)
    last_invited = snapshot[INVITED - 1] if position >= INVITED else None
    weeks = [_own_week(player_id, tally, snapshot.weeks[w], calendar, season, w, now) for w in WEEKS]
    running = next((week for week in weeks if week.state == "running"), None)
    return Standing(
        season=season,
        as_of=head.as_of,
        final=head.final,
        flagged=flags_in(flags_item).at(now),
        ranked_players=len(snapshot),
        place=own.place if own else None,
        points=row.points,
        best_week=row.best_week,
        challenge_days=len(row.days_won),
        coins=row.coins,
        tie_above=own.tie_above if own else None,
        tie_below=own.tie_below if own else None,
        above=shown.get(position - 1),
        below=shown.get(position + 1),
        in_top_18=own is not None and position < INVITED,
        points_short_of_18th=last_invited.points - row.points if last_invited else 0,
        tie_with_18th=row.tie_break(last_invited) if last_invited else None,
        coins_short_of_20th=_coins_short(running, snapshot.weeks, rules) if running else None,
        weeks=weeks,
        challenge=_own_days(row, tally, calendar.monday(season), day_of(now)),
        today=_today(day_of(now), score_day(day_in(day_item), rules), rules) if running else None,
    )


def _own_week(
    player_id: str,
    tally: Tally,
    rows: list[WeekRow],
    calendar: Calendar,
    season: int,
    week: int,
    now: datetime,
) -> OwnWeek:
    start, end = calendar.week_start(season, week), calendar.week_end(season, week)
    place, row = next(((n, row) for n, row in enumerate(rows, 1) if row.player_id == player_id), (None, None))
    winnings = row or tally.weeks.get(week)
    return OwnWeek(
        week=week,
        state="ahead" if now < start else "running" if now < end else "closed",
        ends_at=end,
        coins=winnings.coins if winnings else 0,
        place=place,
        points=row.points if row else 0,
    )


def _coins_short(own: OwnWeek, weeks: Mapping[int, list[WeekRow]], rules: Rules) -> int:
    rows, paid = weeks[own.week], len(rules.week_points)
    return max(0, rows[paid - 1].coins - own.coins) if len(rows) >= paid else 0


def _own_days(row: Row, tally: Tally, monday: date, today: date) -> list[OwnDay]:
    days = (monday + timedelta(days=number) for number in range(SEASON_DAYS))
    return [
        OwnDay(day=day, won=day in tally.wins, points=POINTS_PER_DAY * (day in row.days_won))
        for day in days
        if day <= today or day in tally.wins
    ]


def _today(day: date, score: DayScore, rules: Rules) -> ChallengeToday:
    return ChallengeToday(
        day=day,
        entered=score.entered,
        places=score.places,
        games_left=0 if score.won_at else GAMES - len(score.places),
        points=score.points,
        winning_sum=rules.challenge_winning_sum,
        won=score.won_at is not None,
    )
