"""The weekly rankings and the standings, as a pure function of tallies and flags."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, get_args

from chalicelib.core.calendar import WEEKS, Calendar
from chalicelib.core.settings import Rules
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.challenge import POINTS_PER_DAY

INVITED = 18
WEEK_LISTED = 100
"""How far down a weekly ranking goes. Only its first 20 earn points."""

TieBreak = Literal["best_week", "challenge_days", "coins", "reached_first", "player_id"]
TIE_BREAKS: tuple[TieBreak, ...] = get_args(TieBreak)


class Winnings(NamedTuple):
    coins: int
    last_prize_at: datetime


class Tally(NamedTuple):
    """What one player did in one season, whatever their flags."""

    weeks: dict[int, Winnings]
    wins: dict[date, datetime]
    """When each Challenge day was won."""

    @property
    def coins(self) -> int:
        return sum(won.coins for won in self.weeks.values())


class WeekRow(NamedTuple):
    player_id: str
    coins: int
    reached_at: datetime
    points: int

    def tie_break(self, other: "WeekRow") -> TieBreak | None:
        if self.coins != other.coins:
            return None
        return "player_id" if self.reached_at == other.reached_at else "reached_first"


class Row(NamedTuple):
    player_id: str
    points: int
    best_week: int
    days_won: tuple[date, ...]
    coins: int
    reached_at: datetime

    def key(self) -> tuple[int, int, int, int, datetime, str]:
        """Points, then each of `TIE_BREAKS`. The lowest ranks first."""
        return (
            -self.points,
            -self.best_week,
            -len(self.days_won),
            -self.coins,
            self.reached_at,
            self.player_id,
        )

    def tie_break(self, other: "Row") -> TieBreak | None:
        """What puts one of two rows above the other, if they are level on points."""
        criteria = zip((None, *TIE_BREAKS), self.key(), other.key(), strict=True)
        return next(name for name, mine, theirs in criteria if mine != theirs)


class Ranking(NamedTuple):
    weeks: dict[int, list[WeekRow]]
    rows: list[Row]


def rank(
    tallies: Mapping[str, Tally],
    flags: Mapping[str, Flags],
    calendar: Calendar,
    season: int,
    rules: Rules,
    as_of: datetime,
) -> Ranking:
    weeks = {}
    earned = defaultdict(list)
    for week in WEEKS:
        last_instant = calendar.week_end(season, week) - timedelta.resolution
        weeks[week] = _rank_week(tallies, week, _flagged(flags, min(as_of, last_instant)), rules)
        for row in weeks[week][: len(rules.week_points)]:
            earned[row.player_id].append(row)
    left_out = _flagged(flags, as_of)
    rows = (
        _row(player_id, tally, earned.get(player_id, []), flags.get(player_id))
        for player_id, tally in tallies.items()
        if (tally.wins or player_id in earned) and player_id not in left_out
    )
    return Ranking(weeks, sorted(filter(None, rows), key=Row.key))


def _flagged(flags: Mapping[str, Flags], instant: datetime) -> set[str]:
    return {player_id for player_id, own in flags.items() if own.at(instant)}


def _rank_week(tallies: Mapping[str, Tally], week: int, left_out: set[str], rules: Rules) -> list[WeekRow]:
    keys = (
        (-won.coins, won.last_prize_at, player_id)
        for player_id, tally in tallies.items()
        if (won := tally.weeks.get(week)) and player_id not in left_out
    )
    scale = dict(enumerate(rules.week_points))
    return [
        WeekRow(player_id, -minus_coins, reached_at, scale.get(index, 0))
        for index, (minus_coins, reached_at, player_id) in enumerate(heapq.nsmallest(WEEK_LISTED, keys))
    ]


def _row(player_id: str, tally: Tally, weeks: list[WeekRow], flags: Flags | None) -> Row | None:
    wins = {day: at for day, at in tally.wins.items() if not flags.at(at)} if flags else tally.wins
    if not wins and not weeks:
        return None
    week_points = [week.points for week in weeks]
    return Row(
        player_id,
        points=sum(week_points) + POINTS_PER_DAY * len(wins),
        best_week=max(week_points, default=0),
        days_won=tuple(sorted(wins)),
        coins=tally.coins,
        reached_at=max([*wins.values(), *(week.reached_at for week in weeks)]),
    )
