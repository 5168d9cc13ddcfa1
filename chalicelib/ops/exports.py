"""CSV exports of the standings and the results."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, ClassVar

from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.ops.base import Report, Season
from chalicelib.tournament.finals.awards import Award, awards_of
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.qualifying.published import head_of, newest

PROFILES_AT_ONCE = 1000
STANDINGS_COLUMNS = ("points", "best_week", "challenge_days", "coins")
PRIZE_COLUMNS = ("prize", "bars", "coins", "vip_dates", "coffee", "keepsake")


class Export(Report):
    example: ClassVar = {"season": 3}
    writes: ClassVar[bool] = True

    season: Season


class ExportStandings(Export):
    """Write a season's standings to the bucket as CSV."""

    def read(self, system: System) -> dict[str, Any]:
        season = named_season(system, str(self.season), current_is_previous=False)
        head, columns = head_of(system, season), list(STANDINGS_COLUMNS)
        game_weeks = [" ".join(map(str, sorted(head.game_weeks)))] if head.game_weeks else []
        if game_weeks:
            columns.append("weeks_by_game_ranking")
        lines = (
            (row.player_id, row.points, row.best_week, len(row.days_won), row.coins, *game_weeks)
            for row in newest(system, season, head)
        )
        return _export(system, f"season-{season}-standings", columns, lines)


class ExportResults(Export):
    """Write a finished weekend's places and prizes to the bucket as CSV."""

    def read(self, system: System) -> dict[str, Any]:
        weekend = load_weekend(system, self.season)
        if not (weekend and weekend.settled and weekend.played):
            raise NotNow("no_results", f"Season {self.season} has no results.")
        awards = awards_of(system, self.season, weekend.humans)
        players = [placing.contender.player_id for placing in weekend.placings]
        lines = [(player, *_prize_cells(awards.get(player))) for player in players]
        return _export(system, f"season-{self.season}-results", PRIZE_COLUMNS, lines)


def _prize_cells(award: Award | None) -> Sequence[object]:
    if award is None:
        return [""] * len(PRIZE_COLUMNS)
    prize, coffee = award.prize, award.prize.coffee
    vip_dates = " ".join(map(str, prize.vip_dates))
    return award.state, prize.bars, prize.coins, vip_dates, f"{coffee.count} {coffee.kind}", prize.keepsake


def _export(
    system: System, name: str, columns: Sequence[str], lines: Iterable[Sequence[Any]]
) -> dict[str, Any]:
    """Each line starts with a player's id, and they are in order of place."""
    rows: list[Sequence[object]] = []
    unread = iter(lines)
    while batch := list(islice(unread, PROFILES_AT_ONCE)):
        profiles = profiles_of(system, [line[0] for line in batch])
        for player, *rest in batch:
            rows.append((len(rows) + 1, player, profiles[player].name, *rest))
    # It holds names, so it goes where the bucket's lifecycle rule will delete it.
    key = f"live/exports/{name}.csv"
    system.bucket.put(key, as_csv([("place", "player_id", "name", *columns), *rows]), "text/csv")
    return {"rows": len(rows), "bucket": system.bucket.name, "key": key}


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Write CSV for a spreadsheet, with a byte-order mark and with no text that can start a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
