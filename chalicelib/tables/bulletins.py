"""A bulletin tells the API a table's scores, its spectators and any pause. It is only for display."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Self

from chalicelib.core.aws.store import Key, Put, document, parse
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tables.table import Table

REPOST_EVERY = timedelta(seconds=30)
"""An engine with spectators posts this often, so that a dead engine's spectators can be left out."""


class Scores(Document):
    """The scores after a number of deals. The lists are by seat."""

    deals: int
    totals: tuple[int, ...]
    contracts_made: tuple[int, ...]

    @classmethod
    def after(cls, deals: int, table: Table) -> Self:
        finished, seats = table.game.finished[:deals], range(len(table.seats))
        game = table.game._replace(board=table.game.board._replace(finished=finished))
        totals = tuple(sum(deal.scores[seat] for deal in finished) for seat in seats)
        return cls(deals=len(finished), totals=totals, contracts_made=game.contracts_made)


class Bulletin(Document):
    table_id: str
    at: datetime
    watching: int
    """How many spectators the table has on this engine."""
    scores: Scores
    scored_at: datetime
    """When the latest deal ended."""
    scores_before: Scores
    paused: bool = False

    @classmethod
    def of(cls, table: Table, watching: int, now: datetime) -> Self:
        deals = len(table.game.finished)
        moves = sum(len(deal.moves) for deal in table.game.finished)
        return cls(
            table_id=table.id,
            at=now,
            watching=watching,
            scores=Scores.after(deals, table),
            scored_at=table.moves[moves - 1].at if moves else table.opened_at,
            scores_before=Scores.after(max(deals - 1, 0), table),
            paused=table.paused,
        )


def post(system: System, season: int, round: int, engine: str, bulletin: Bulletin) -> None:
    """Each engine has its own item, so none can overwrite later news."""
    key = Key(_partition(season, round), f"{bulletin.table_id}#{engine}")
    system.store.write(Put(key, document(bulletin)))


def latest_bulletins(system: System, season: int, round: int) -> dict[str, Bulletin]:
    """Each table's latest bulletin, with the spectators of all engines added up. The query is cached."""
    items = system.store.partition(_partition(season, round), cached=True)
    bulletins = (parse(Bulletin, item) for item in items)
    in_order = sorted(bulletins, key=lambda each: (each.scores.deals, each.at))
    return {
        each.table_id: each.replace(watching=_spectators(in_order, each.table_id, system.now()))
        for each in in_order
    }


def last_audience(system: System, season: int, round: int) -> int:
    """The spectators of a whole round. Each table counts as of its latest bulletin, however old that is."""
    bulletins = [parse(Bulletin, item) for item in system.store.query(_partition(season, round))]
    latest = {each.table_id: each.at for each in sorted(bulletins, key=lambda each: each.at)}
    return sum(_spectators(bulletins, table_id, at) for table_id, at in latest.items())


def bulletin_keys(system: System, season: int, round: int) -> list[Key]:
    return system.store.keys(_partition(season, round))


def _spectators(bulletins: Sequence[Bulletin], table_id: str, now: datetime) -> int:
    return sum(
        each.watching for each in bulletins if each.table_id == table_id and now - each.at < 2 * REPOST_EVERY
    )


def _partition(season: int, round: int) -> str:
    return f"BULLETINS#{season}#{round}"
