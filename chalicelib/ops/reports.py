"""What an operator can look at: the status, and CSV exports."""

import csv
import io
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from chalicelib.core.calendar import format_time
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.core.uptime import effects_of, uptime_of
from chalicelib.ops.audit import audit_since
from chalicelib.ops.base import Action, Season
from chalicelib.ops.health import troubles
from chalicelib.ops.rehearsing import rehearsal_steps
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.announcement import showing
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.prizes.awards import Award, awards_of
from chalicelib.tournament.qualifying.service import all_rows
from chalicelib.tournament.roster.plan import load_plan
from chalicelib.tournament.roster.store import load_roster

AUDIT_SHOWN_FOR = timedelta(days=35)
STANDINGS_COLUMNS = ("points", "best_week", "challenge_days", "coins")
PRIZE_COLUMNS = ("prize", "bars", "coins", "vip_dates", "coffee", "keepsake")

Row = dict[str, Any]


class Report(Action):
    """Its reply has a heading for each part: a text, or a list of texts or of rows."""

    writes: ClassVar[bool] = False

    @abstractmethod
    def read(self, system: System) -> dict[str, Any]: ...


class Paged(Report):
    limit: int = Field(100, ge=1, le=2000)
    """The most rows to give."""
    cursor: str | None = Field(None, min_length=1, max_length=200)
    """The `next` of the page before."""


class Status(Report):
    """What is stuck, due and done, the open tables, the latest rehearsal, outages and recent changes."""

    def read(self, system: System) -> dict[str, Any]:
        steps = schedule(system)
        audit = audit_since(system, system.now() - AUDIT_SHOWN_FOR)
        return {
            "now": steps.now,
            "stuck": [trouble for found in troubles(system).values() for trouble in found],
            "planned": list(planned(system)),
            "announcement": announced(system),
            "tables": [f"{table_id}: {state}" for table_id, state in live_tables(system)],
            "rehearsal": list(rehearsal_steps(system)),
            "outages": list(_outages(system)),
            "due": steps.due,
            "done": steps.done,
            "audit": list(map(str, audit)),
        }


class Export(Report):
    example: ClassVar = {"season": 3}
    writes: ClassVar[bool] = True

    season: Season


class ExportStandings(Export):
    """Write a season's standings to the bucket as CSV."""

    def read(self, system: System) -> dict[str, Any]:
        rows = list(all_rows(system, named_season(system, str(self.season), ended=False)))
        lines = [(row.player_id, *(getattr(row, column) for column in STANDINGS_COLUMNS)) for row in rows]
        return _export(system, f"season-{self.season}-standings", STANDINGS_COLUMNS, lines)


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


class Schedule(NamedTuple):
    now: str
    due: list[str]
    done: list[str]


def schedule(system: System) -> Schedule:
    steps = sorted(
        (step.due_at, step.done, f"{format_time(step.due_at)}  season {season}: {step.what}")
        for season in open_seasons(system)
        for step in agenda(system, season)
    )
    due, done = ([line for _, is_done, line in steps if is_done == wanted] for wanted in (False, True))
    return Schedule(f"{format_time(system.now())}, Bucharest time", due, done)


def planned(system: System) -> Iterator[str]:
    """What was decided ahead, until a roster carries it."""
    for season in open_seasons(system):
        plan = load_plan(system, season)
        if (plan.cancelled or plan.saturday) and load_roster(system, season) is None:
            fate = "cancelled" if plan.cancelled else f"postponed to {plan.saturday}"
            yield f"Season {season}'s finals are {fate}."


def announced(system: System) -> list[str]:
    return [f"Until {format_time(posted.until)}: {posted.texts['en']}"] if (posted := showing(system)) else []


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
            end = "now" if outage == uptime.ongoing(now) else format_time(outage.end)
            effects = " ".join(effects_of(system, outage)) or "Nothing moved."
            yield f"{format_time(outage.start)} to {end}. {effects}"


def live_tables(system: System) -> Iterator[tuple[str, str]]:
    for table in filter(None, (load_table(system, listed.id) for listed in open_tables(system))):
        state = "paused" if table.paused else "waiting for players" if table.waiting_until else "playing"
        humans = [seen for seat, seen in zip(table.seats, table.presence, strict=True) if not seat.bot]
        connected = sum(seen.connection is not None for seen in humans)
        yield (
            table.id,
            f"{state}, {len(table.game.finished)} of {len(table.game.setup.deals)} deals played, "
            f"{connected} of {len(humans)} humans connected",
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


def columns_of(rows: Sequence[Row]) -> list[str]:
    """Those worth showing: a column that is empty in every row is not."""
    return [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)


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
