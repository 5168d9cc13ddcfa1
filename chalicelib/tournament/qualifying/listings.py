"""The standings and a week's ranking as readers get them, with the reason for each tie's order."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar

from chalicelib.core.values import Value
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.players.profiles import Profile
from chalicelib.tournament.qualifying.ranking import Row, Source, TieBreak, WeekRow

AnyRow = TypeVar("AnyRow", Row, WeekRow)

REPLACED_WITHIN = timedelta(seconds=70)
"""The next sweep starts after a minute, and its snapshot takes a few seconds to reach every function."""


class _Placed(Badged):
    place: int
    player_id: str
    name: str | None
    """Null until the game has given one, and after erasure."""
    points: int
    coins: int
    """League prize coins."""
    reached_at: datetime
    """When the player reached this total."""
    tie_above: TieBreak | None
    """If level with the row above, the tie-break that put this one below it."""
    tie_below: TieBreak | None
    """If level with the row below, the tie-break that put this one above it."""


class RankingRow(_Placed):
    """A place in one week, by coins."""


class StandingsRow(_Placed):
    """A place in the season, by points."""

    best_week: int
    """The most points from one weekly ranking."""
    challenge_days: int


class Listing(Value):
    season: int
    as_of: datetime
    final: bool
    """The season's standings are final. Only an operator can correct them, until the vote closes."""
    checking: bool = False
    """They are past their published time and not final, because the results are still being checked."""
    next: str | None = None
    """The cursor of the next page, which comes from the same snapshot as this one."""

    @property
    def cache_until(self) -> datetime:
        return self.as_of + REPLACED_WITHIN


class Standings(Listing):
    standings: list[StandingsRow]


class WeekRanking(Listing):
    week: int
    source: Source
    """`prizes`: ranked by our sums of the prizes. `game`: the game's own ranking."""
    closed: bool
    """The week is over. A late event can still re-rank it, until the standings are final."""
    ranking: list[RankingRow]


def standings_rows(rows: Sequence[Row], span: range, profiles: Mapping[str, Profile]) -> list[StandingsRow]:
    return [
        StandingsRow(**fields, best_week=row.best_week, challenge_days=len(row.days_won))
        for row, fields in _placed(rows, span, profiles)
    ]


def ranking_rows(
    rows: Sequence[WeekRow], span: range, profiles: Mapping[str, Profile], source: Source
) -> Iterator[RankingRow]:
    for _, fields in _placed(rows, span, profiles):
        if source == "game":
            fields |= {tie: "game_ranking" for tie in ("tie_above", "tie_below") if fields[tie]}
        yield RankingRow(**fields)


def _placed(
    rows: Sequence[AnyRow], span: range, profiles: Mapping[str, Profile]
) -> Iterator[tuple[AnyRow, dict[str, Any]]]:
    for index in span:
        row = rows[index]
        fields = {
            "place": index + 1,
            "player_id": row.player_id,
            **profiles.get(row.player_id, Profile()).public,
            "points": row.points,
            "coins": row.coins,
            "reached_at": row.reached_at,
            "tie_above": row.tie_break(rows[index - 1]) if index else None,
            "tie_below": row.tie_break(rows[index + 1]) if index + 1 < len(rows) else None,
        }
        yield row, fields
