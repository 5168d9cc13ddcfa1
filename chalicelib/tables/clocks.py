"""What falls due next at a table, and when.

No time here depends on a card that is still in a hand, so timing tells nothing of the hands.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.tables.entries import Called, Cause, Emptied
from chalicelib.tables.table import Table

STALL = timedelta(seconds=3)
"""An engine that has not done its work for this long has stalled."""

# A finished trick or deal stays on the screen for longer. These are multiples of the table's pace.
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


def dues(table: Table, engine: str) -> Iterator[Due]:
    """What happens when each running countdown ends, as the engine with this id sees it."""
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
        yield Called(kind="interrupted", at=move.at + roll_call_delay(table))
    else:
        yield move


def earliest(table: Table, candidates: Iterable[Due]) -> Due | None:
    due = min(candidates, key=lambda due: max(due.at, table.last.at), default=None)
    return due and delay_until(due, table.last.at)


def delay_until(due: Due, until: datetime) -> Due:
    if until <= due.at:
        return due
    return due._replace(at=until) if isinstance(due, ServerMove) else due.replace(at=until)


def roll_call_delay(table: Table) -> timedelta:
    """How overdue the log must be for a roll call. It grows within a turn, so that a slow engine can act."""
    return STALL * (1, 10, 100)[min(table.roll_calls, 2)]


def _turn_ends(table: Table) -> ServerMove:
    rules, deal = table.opening.rules, table.game.deal
    if table.on_turn.empty:
        return ServerMove(
            table.clock_from + timedelta(seconds=table.opening.pace * _paces(table)), "no_player"
        )
    if len(deal.hands[deal.turn]) == 1:
        return ServerMove(table.clock_from + timedelta(seconds=rules.last_card_seconds), "last_card")
    extra_time = table.extra_time + (
        table.allowances[deal.turn] if table.on_turn.maybe_cut_off else timedelta()
    )
    return ServerMove(table.clock_from + timedelta(seconds=rules.move_seconds) + extra_time, "timeout")


def _paces(table: Table) -> int:
    game = table.game
    if not game.moves:
        return AFTER_DEAL
    return AFTER_TRICK if not game.deal.trick and any(game.deal.tricks) else 1
