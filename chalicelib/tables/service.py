"""Opening and reading tables, and what an operator may do to one."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Literal

from chalicelib.core.aws.store import RACES, ConditionFailed, Delete, Key, Write, parse
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.seasons import REHEARSAL_DEALS, is_rehearsal, rules_of
from chalicelib.core.settings import Settings
from chalicelib.core.system import Cache, System
from chalicelib.tables import secrets, store
from chalicelib.tables.entries import Called, Emptied, Entry, Opened, Seat
from chalicelib.tables.store import OpenTable
from chalicelib.tables.table import Table
from chalicelib.whist import cards

READ_SO_FAR = Cache[str, Table]()


def watch_url(settings: Settings, table_id: str) -> str:
    return f"{settings.engine_url.rstrip('/')}/v1/tables/{table_id}/watch"


def play_url(settings: Settings, table_id: str) -> str:
    return watch_url(settings, table_id).removesuffix("watch") + "play"


def engine_health_url(settings: Settings) -> str:
    return f"http{settings.engine_url.removeprefix('ws').rstrip('/')}/health"


def open_table(
    system: System,
    table_id: str,
    *,
    season: int,
    round: int,
    seats: Sequence[Seat],
    task_token: str,
    guards: Sequence[Write] = (),
    pace: float = 1.0,
) -> None:
    """Hand the table to the engine. A repeat replaces the token, and ends a stop.

    `guards` join the write; if one fails, the table is not opened and `ConditionFailed` is raised.
    """
    listed = OpenTable(id=table_id, season=season, round=round, seats=tuple(seats), task_token=task_token)
    opening = Opened(
        at=system.now(),
        id=table_id,
        season=season,
        round=round,
        seats=listed.seats,
        rules=rules_of(system, season),
        pace=pace,
        commitment=secrets.commit(system, table_id),
        sizes=REHEARSAL_DEALS if is_rehearsal(season) else cards.DEAL_SIZES,
    )
    first = store.append(table_id, 0, [opening])
    try:
        system.store.write(first, store.enlist(listed), *guards)
    except ConditionFailed as failure:
        if set(failure.found) != {first.key}:
            raise
        reopening = (store.enlist(listed), *guards)
        if not _call(system, table_id, "resumed", lambda table: table.stopped and not table.done, *reopening):
            system.store.write(*reopening)


def open_tables(system: System) -> list[OpenTable]:
    """From its opening until its end is reported or it is given up."""
    return [parse(OpenTable, item) for item in system.store.query(store.OPEN_TABLES)]


def load_table(system: System, table_id: str) -> Table | None:
    """A log only grows, so a process reads each entry once. The deal in play is face down."""
    known = READ_SO_FAR.of(system)
    table = known.get(table_id)
    if not (table and table.done):
        for later in store.follow(system.store, table_id, table):
            table = known[table_id] = later
    return table


def table_keys(system: System, season: int) -> Iterator[Key]:
    """Of the log and then the secret of each table that was ever seated in a season."""
    for secret in system.store.keys(secrets.SECRETS, f"s{season}-"):
        yield from (*system.store.keys(store.entry_key(secret.sk, 0).pk), secret)


def pause_table(system: System, table_id: str) -> None:
    """Stop all clocks and refuse moves until the table is resumed."""
    _call(system, table_id, "paused", lambda table: not _unfinished(table).paused)


def resume_table(system: System, table_id: str) -> None:
    """The table waits, as at its start, for those who were present."""
    _call(system, table_id, "resumed", lambda table: _unfinished(table).paused)


def stop_table(system: System, table_id: str) -> None:
    """Take a table from the engine until `open_table` gives it back, to go on from the same move."""
    delisting = Delete(store.listing_key(table_id))
    if not _call(system, table_id, "paused", lambda t: not (t.paused or t.done), delisting, with_round=True):
        system.store.write(delisting)


def bar_player(system: System, table_id: str, player_id: str) -> None:
    """The server plays their seat to the end, if they have one here."""

    def barring(table: Table, at: datetime) -> Entry | None:
        seated = not table.done and Seat(player_id) in table.seats
        return Emptied(at=at, seat=table.seats.index(Seat(player_id)), for_good=True) if seated else None

    if load_table(system, table_id):
        _append(system, table_id, barring)


def close_table(system: System, table_id: str) -> None:
    """Give a table up for good: its end is never reported. One that is unknown or ended is left as it is."""
    if load_table(system, table_id):
        _call(system, table_id, "closed", lambda table: not table.done, Delete(store.listing_key(table_id)))


def _call(
    system: System,
    table_id: str,
    kind: Literal["paused", "resumed", "closed"],
    needed: Callable[[Table], bool],
    *together: Write,
    with_round: bool = False,
) -> bool:
    def calling(table: Table, at: datetime) -> Entry | None:
        return Called(kind=kind, at=at, with_round=with_round) if needed(table) else None

    return _append(system, table_id, calling, *together)


def _append(
    system: System, table_id: str, decide: Callable[[Table, datetime], Entry | None], *together: Write
) -> bool:
    """Whether there was an entry to append. If a write that goes `together` with it fails, that is raised."""
    for _ in system.store.tries(RACES):
        table = load_table(system, table_id)
        if table is None:
            raise NotFound("no_such_table", f"There is no table {table_id}.")
        if not (entry := decide(table, max(system.now(), table.last.at))):
            return False
        append = store.append(table_id, table.number + 1, [entry])
        try:
            system.store.write(append, *together)
        except ConditionFailed as failure:
            if append.key not in failure.found:
                raise
        else:
            return True
    raise AssertionError("tries() raises when it runs out")


def _unfinished(table: Table) -> Table:
    if table.done:
        raise NotNow("table_over", f"Table {table.id} is no longer being played.")
    return table
