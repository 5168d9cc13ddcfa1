"""Opening and reading tables, and what an operator may do to one."""

from collections.abc import Callable, Sequence
from typing import Literal

from chalicelib.core.aws.store import Delete, Key, parse
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.formats import format_of
from chalicelib.core.seasons import rules_of
from chalicelib.core.settings import Settings
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.tables import secrets, store
from chalicelib.tables.entries import Called, Emptied, Opened, Seat
from chalicelib.tables.store import OpenTable
from chalicelib.tables.table import Table
from chalicelib.whist import cards


def watch_url(settings: Settings, table_id: str) -> str:
    return f"{settings.engine_url.rstrip('/')}/v1/tables/{table_id}/watch"


def play_url(settings: Settings, table_id: str) -> str:
    return watch_url(settings, table_id).removesuffix("watch") + "play"


def engine_health_url(settings: Settings) -> str:
    return f"http{settings.engine_url.removeprefix('ws').rstrip('/')}/health"


def open_table(
    work: UnitOfWork,
    table_id: str,
    *,
    season: int,
    round: int,
    seats: Sequence[Seat],
    task_token: str,
    pace: float = 1.0,
) -> None:
    """Hand the table to the engine. Opening it again replaces its token, and resumes it if it was stopped."""
    system = work.system
    listed = OpenTable(id=table_id, season=season, round=round, seats=tuple(seats), task_token=task_token)
    work.add(store.enlist(listed))
    if load_table(system, table_id):
        _call(work, table_id, "resumed", lambda table: table.stopped and not table.done)
        return
    opening = Opened(
        at=work.now,
        id=table_id,
        season=season,
        round=round,
        seats=listed.seats,
        rules=rules_of(system, season),
        pace=pace,
        commitment=secrets.commit(system, table_id),
        sizes=format_of(season).deals or cards.DEAL_SIZES,
    )
    work.add(store.append(table_id, 0, [opening]))


def open_tables(system: System, *, cached: bool = False) -> list[OpenTable]:
    """A table is listed from its opening until its end is reported or it is given up."""
    return [parse(OpenTable, item) for item in system.store.partition(store.OPEN_TABLES, cached=cached)]


def load_table(system: System, table_id: str) -> Table | None:
    """A log only grows, so a process reads each entry once. The deal in play is face down."""
    table: Table | None = system.cache.lasting.get(("table", table_id))
    if not (table and table.done):
        for later in store.follow(system.store, table_id, table):
            table = later
        system.cache.lasting.put(("table", table_id), table)
    return table


def table_keys(system: System, table_id: str) -> list[Key]:
    """The log from its end, and then the secret. Deleted in this order, what is left can always be read."""
    return [*reversed(system.store.keys(store.entry_key(table_id, 0).pk)), secrets.secret_key(table_id)]


def seated_tables(system: System, season: int) -> list[str]:
    """The id of each table that was ever seated in a season."""
    return [key.sk for key in system.store.keys(secrets.SECRETS, f"s{season}-")]


def pause_table(work: UnitOfWork, table_id: str) -> None:
    """Stop all clocks and refuse moves until the table is resumed."""
    _call(work, table_id, "paused", lambda table: not _unfinished(table).paused)


def resume_table(work: UnitOfWork, table_id: str) -> None:
    """The table waits, as at its start, for those who were present."""
    _call(work, table_id, "resumed", lambda table: _unfinished(table).paused)


def stop_table(work: UnitOfWork, table_id: str) -> None:
    """Take a table from the engine until `open_table` gives it back, to go on from the same move."""
    _call(work, table_id, "paused", lambda table: not (table.paused or table.done), with_round=True)
    work.add(Delete(store.listing_key(table_id)))


def bar_player(work: UnitOfWork, table_id: str, player_id: str) -> None:
    """The server plays their seat to the end, if they have one here."""
    table = load_table(work.system, table_id)
    if table and not table.done and Seat(player_id) in table.seats:
        seat = table.seats.index(Seat(player_id))
        _append(work, table, Emptied(at=work.now, seat=seat, for_good=True))


def close_table(work: UnitOfWork, table_id: str) -> None:
    """Give a table up for good: its end is never reported. An unknown or ended table is left alone."""
    table = load_table(work.system, table_id)
    if table and not table.done:
        _append(work, table, Called(kind="closed", at=work.now))
        work.add(Delete(store.listing_key(table_id)))


def _call(
    work: UnitOfWork,
    table_id: str,
    kind: Literal["paused", "resumed"],
    needed: Callable[[Table], bool],
    *,
    with_round: bool = False,
) -> None:
    table = load_table(work.system, table_id)
    if table is None:
        raise NotFound("no_such_table", f"There is no table {table_id}.")
    if needed(table):
        _append(work, table, Called(kind=kind, at=work.now, with_round=with_round))


def _append(work: UnitOfWork, table: Table, entry: Called | Emptied) -> None:
    entry = entry.replace(at=max(entry.at, table.last.at))  # An engine's clock may be ahead of ours.
    work.add(store.append(table.id, table.number + 1, [entry]))


def _unfinished(table: Table) -> Table:
    if table.done:
        raise NotNow("table_over", f"Table {table.id} is no longer being played.")
    return table
