"""The weekly rankings and the standings, as a pure function of tallies, the game's rankings and flags."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Literal, NamedTuple

from chalicelib.core.calendar import WEEKS, Calendar
from chalicelib.core.settings import Rules
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.challenge import POINTS_PER_DAY

INVITED = 18
WEEK_LISTED = 100
"""How far down a weekly ranking goes. Only its first 20 earn points."""

TieBreak = Literal["best_week", "challenge_days", "coins", "reached_first", "player_id", "game_ranking"]
TIE_BREAKS: tuple[TieBreak, ...] = ("best_week", "challenge_days", "coins", "reached_first", "player_id")
"""Those of the season's standings, in order."""
Source = Literal["prizes", "game"]
"""What a week is ranked by: our sums of the prizes, or the game's own ranking."""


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


class GameRow(NamedTuple):
    """A player's place in a week, before flags are applied and points are given."""

    player_id: str
    coins: int
    reached_at: datetime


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
        """Sort by points, and then by each of `TIE_BREAKS`. The lowest key ranks first."""
        return (
            -self.points,
            -self.best_week,
            -len(self.days_won),
            -self.coins,
            self.reached_at,
            self.player_id,
        )

    def tie_break(self, other: "Row") -> TieBreak | None:
        """Say what puts one of two rows above the other, if they are level on points."""
        criteria = zip((None, *TIE_BREAKS), self.key(), other.key(), strict=True)
        return next(name for name, mine, theirs in criteria if mine != theirs)


class Ranking(NamedTuple):
    weeks: dict[int, list[WeekRow]]
    rows: list[Row]
    weeks_by_prizes: dict[int, list[WeekRow]]
    """Each week as our sums rank it. This differs from `weeks` only where the game has sent its own."""


def rank(
    tallies: Mapping[str, Tally],
    game_rankings: Mapping[int, Sequence[GameRow]],
    flags: Mapping[str, Flags],
    calendar: Calendar,
    season: int,
    rules: Rules,
    as_of: datetime,
) -> Ranking:
    weeks, weeks_by_prizes = {}, {}
    earned = defaultdict(list)
    for week in WEEKS:
        last_instant = calendar.week_end(season, week) - timedelta.resolution
        flagged = _flagged(flags, min(as_of, last_instant))
        weeks[week] = weeks_by_prizes[week] = _with_points(_by_prizes(tallies, week, flagged), rules)
        if week in game_rankings:
            unflagged = (row for row in game_rankings[week] if row.player_id not in flagged)
            weeks[week] = _with_points(list(islice(unflagged, WEEK_LISTED)), rules)
        for row in weeks[week][: len(rules.week_points)]:
            earned[row.player_id].append(row)
    left_out = _flagged(flags, as_of)
    tallies = {**tallies, **_with_game_coins(tallies, game_rankings)}
    rows = (
        _row(player_id, tally, earned.get(player_id, []), flags.get(player_id))
        for player_id, tally in tallies.items()
        if (tally.wins or player_id in earned) and player_id not in left_out
    )
    return Ranking(weeks, sorted(filter(None, rows), key=Row.key), weeks_by_prizes)


def challenge_row(player_id: str, tally: Tally, flags: Flags | None, as_of: datetime) -> Row | None:
    """Return the row that `rank` gives a player who is in no weekly ranking."""
    return None if flags and flags.at(as_of) else _row(player_id, tally, [], flags)


def differing_only_in_case(ids: Iterable[str]) -> list[list[str]]:
    """Group ids that may be one id in two spellings, as a UUID often is. We count them as different ids."""
    spellings = defaultdict(set)
    for each in ids:
        spellings[each.casefold()].add(each)
    return sorted(sorted(group) for group in spellings.values() if len(group) > 1)


def _flagged(flags: Mapping[str, Flags], instant: datetime) -> set[str]:
    return {player_id for player_id, own in flags.items() if own.at(instant)}


def _by_prizes(tallies: Mapping[str, Tally], week: int, left_out: set[str]) -> list[GameRow]:
    keys = (
        (-won.coins, won.last_prize_at, player_id)
        for player_id, tally in tallies.items()
        if (won := tally.weeks.get(week)) and player_id not in left_out
    )
    best = heapq.nsmallest(WEEK_LISTED, keys)
    return [GameRow(player_id, -minus_coins, reached_at) for minus_coins, reached_at, player_id in best]


def _with_points(rows: Sequence[GameRow], rules: Rules) -> list[WeekRow]:
    scale = dict(enumerate(rules.week_points))
    return [WeekRow(*row, points=scale.get(index, 0)) for index, row in enumerate(rows)]


def _with_game_coins(
    tallies: Mapping[str, Tally], game_rankings: Mapping[int, Sequence[GameRow]]
) -> dict[str, Tally]:
    """Return the tally of each player whom the game lists, with the game's coins for those weeks."""
    listed: dict[str, Tally] = {}
    for week, rows in game_rankings.items():
        for player_id, coins, reached_at in rows:
            tally = listed.get(player_id) or tallies.get(player_id) or Tally({}, {})
            listed[player_id] = Tally(tally.weeks | {week: Winnings(coins, reached_at)}, tally.wins)
    return listed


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
