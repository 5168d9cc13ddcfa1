"""CSV exports of the standings and the results."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.ops.base import Report, Season
from chalicelib.tournament.finals.awards import Award, awards_of
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.qualifying.service import all_rows
from chalicelib.tournament.qualifying.snapshots import head_of

STANDINGS_COLUMNS = ("points", "best_week", "challenge_days", "coins")
PRIZE_COLUMNS = ("prize", "bars", "coins", "vip_dates", "coffee", "keepsake")


class Export(Report):
    example: ClassVar = {"season": 3}
    writes: ClassVar[bool] = True

    season: Season


class ExportStandings(Export):
    """Write a season's standings to the bucket as CSV."""

    def read(self, system: System) -> dict[str, Any]:
        rows = list(all_rows(system, named_season(system, str(self.season), current_is_previous=False)))
        lines = [(row.player_id, *(getattr(row, column) for column in STANDINGS_COLUMNS)) for row in rows]
        columns = list(STANDINGS_COLUMNS)
        if game_weeks := " ".join(map(str, sorted(head_of(system, self.season).game_weeks))):
            columns.append("weeks_by_game_ranking")
            lines = [(*line, game_weeks) for line in lines]
        return _export(system, f"season-{self.season}-standings", columns, lines)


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
    system: System, name: str, columns: Sequence[str], lines: Sequence[Sequence[Any]]
) -> dict[str, Any]:
    """Each line starts with a player's id, and they are in order of place."""
    profiles = profiles_of(system, [line[0] for line in lines])
    rows = [(place, player, profiles[player].name, *rest) for place, (player, *rest) in enumerate(lines, 1)]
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
