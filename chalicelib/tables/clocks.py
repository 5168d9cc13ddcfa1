"""What falls due next at a table, and when. No time here depends on a card that is still in a hand."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.uptime import Outage, Uptime
from chalicelib.tables.entries import Called, Cause, Emptied
from chalicelib.tables.table import Table

OUTAGE = timedelta(seconds=3)
"""An engine that has not done its work for this long has stalled."""
GRACE = timedelta(minutes=1)
"""Longer than a turn, so that no outage stops a table whose humans are all there and playing."""

# In paces: a finished trick and a finished deal stay on the screen for longer.
AFTER_TRICK = 2
AFTER_DEAL = 5


class ServerMove(NamedTuple):
    """A move that the bot has yet to choose."""

    at: datetime
    cause: Cause


Due = ServerMove | Emptied | Called


def server_move(table: Table) -> ServerMove:
    """When the server takes the current turn, unless its player moves first."""
    at, cause = _turn_ends(table)
    return ServerMove(max(at, table.last.at), cause)


def next_due(table: Table, engine: str) -> Due | None:
    """The next entry for this engine to append, if nothing else happens first."""
    return earliest(table, dues(table, engine))


def dues(table: Table, engine: str) -> Iterator[Due]:
    """How each running clock ends."""
    if table.done or table.paused:
        return
    if table.waiting_until:
        yield Called(kind="started", at=table.waiting_until)
        return
    for seat, presence in enumerate(table.presence):
        if presence.left_at and not presence.empty:
            yield Emptied(at=presence.left_at + table.absence, seat=seat)
    move, connection = _turn_ends(table), table.on_turn.connection
    if move.cause == "timeout" and connection and connection.engine != engine:
        # Only the engine that holds a player's connection knows that they could have moved.
        # If it lets the deadline pass, it may be down.
        yield Called(kind="interrupted", at=move.at + patience(table))
    else:
        yield move


def earliest(table: Table, candidates: Iterable[Due]) -> Due | None:
    due = min(candidates, key=lambda due: max(due.at, table.last.at), default=None)
    return due and put_off(due, table.last.at)


def put_off(due: Due, until: datetime) -> Due:
    if until <= due.at:
        return due
    return due._replace(at=until) if isinstance(due, ServerMove) else due.replace(at=until)


def patience(table: Table) -> timedelta:
    """How overdue the log must be for a roll call. It grows within a turn, so a slow engine gets its say."""
    return OUTAGE * (1, 10, 100)[min(table.roll_calls, 2)]


def stopped_by(table: Table, uptime: Uptime, now: datetime) -> Outage | None:
    """The outage that may have kept a player from this table. It goes on only at a time they are told."""
    return uptime.outage_since(table.reachable_at + GRACE, now)


def _turn_ends(table: Table) -> ServerMove:
    rules, deal = table.opening.rules, table.game.deal
    if table.on_turn.empty:
        return ServerMove(
            table.clock_from + timedelta(seconds=table.opening.pace * _paces(table)), "no_player"
        )
    if len(deal.hands[deal.turn]) == 1:
        return ServerMove(table.clock_from + timedelta(seconds=rules.last_card_seconds), "last_card")
    excused = table.excused + (table.excusable[deal.turn] if table.on_turn.maybe_cut else timedelta())
    return ServerMove(table.clock_from + timedelta(seconds=rules.move_seconds) + excused, "timeout")


def _paces(table: Table) -> int:
    game = table.game
    if not game.moves:
        return AFTER_DEAL
    return AFTER_TRICK if not game.deal.trick and any(game.deal.tricks) else 1
