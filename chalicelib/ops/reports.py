"""What an operator can look at: the status, and CSV exports."""

import csv
import io
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from chalicelib.core.calendar import said
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.core.uptime import effects_of, uptime_of
from chalicelib.ops.audit import audit_since
from chalicelib.ops.base import Action, Season
from chalicelib.ops.health import troubles
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.awards import Award, awards_of
from chalicelib.tournament.qualifying.service import all_rows
from chalicelib.whist.cards import DEAL_SIZES

AUDIT_SHOWN_FOR = timedelta(days=35)
STANDINGS_COLUMNS = ("points", "best_week", "challenge_days", "coins")
PRIZE_COLUMNS = ("prize", "bars", "coins", "vip_dates", "coffee", "keepsake")


class Report(Action):
    @abstractmethod
    def read(self, system: System) -> dict[str, Any]: ...


class Status(Report):
    """What is stuck, due and done, the open tables, outages, and operators' recent changes."""

    def read(self, system: System) -> dict[str, Any]:
        steps = sorted(
            (step.due_at, step.done, f"{said(step.due_at)}  season {season}: {step.what}")
            for season in open_seasons(system)
            for step in agenda(system, season)
        )
        audit = audit_since(system, system.now() - AUDIT_SHOWN_FOR)
        return {
            "now": f"{said(system.now())}, Bucharest time",
            "stuck": [trouble for found in troubles(system).values() for trouble in found],
            "tables": list(_tables(system)),
            "outages": list(_outages(system)),
            "due": [line for _, done, line in steps if not done],
            "done": [line for _, done, line in steps if done],
            "audit": [f"{said(each.at)}  {each.effect} Reason: {each.request['reason']}" for each in audit],
        }


class ExportStandings(Report):
    """Write a season's standings to the bucket as CSV."""

    example: ClassVar = {"season": 3}

    season: Season

    def read(self, system: System) -> dict[str, Any]:
        rows = list(all_rows(system, named_season(system, str(self.season), ended=False)))
        lines = [(row.player_id, *(getattr(row, column) for column in STANDINGS_COLUMNS)) for row in rows]
        return _export(system, f"season-{self.season}-standings", STANDINGS_COLUMNS, lines)


class ExportResults(Report):
    """Write a finished weekend's places and prizes to the bucket as CSV."""

    example: ClassVar = {"season": 3}

    season: Season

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


def _outages(system: System) -> Iterator[str]:
    uptime, now = uptime_of(system), system.now()
    for outage in uptime.outages(now):
        if outage.end > now - AUDIT_SHOWN_FOR:
            end = "now" if outage == uptime.ongoing(now) else said(outage.end)
            yield f"{said(outage.start)} to {end}. {' '.join(effects_of(system, outage)) or 'Nothing moved.'}"


def _tables(system: System) -> Iterator[str]:
    for table in filter(None, (load_table(system, listed.id) for listed in open_tables(system))):
        state = "paused" if table.paused else "waiting for players" if table.waiting_until else "playing"
        humans = [seen for seat, seen in zip(table.seats, table.presence, strict=True) if not seat.bot]
        connected = sum(seen.connection is not None for seen in humans)
        yield (
            f"{table.id}: {state}, {len(table.game.finished)} of {len(DEAL_SIZES)} deals played, "
            f"{connected} of {len(humans)} humans connected"
        )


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
    """For a spreadsheet: a byte-order mark names the encoding, and no text can start a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
