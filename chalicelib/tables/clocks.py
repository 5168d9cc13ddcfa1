"""What falls due next at a table, and when. No time here depends on a card that is still in a hand."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.uptime import Outage, Uptime
from chalicelib.tables.entries import Called, Cause, Emptied
from chalicelib.tables.table import Table

OUTAGE = timedelta(seconds=3)
"""An engine that has not done its work for this long counts as down."""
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
    rules, deal = table.opening.rules, table.game.deal
    cause: Cause
    if table.presence[deal.turn].empty:
        cause, seconds = "no_player", table.opening.pace * _paces(table)
    elif len(deal.hands[deal.turn]) == 1:
        cause, seconds = "last_card", rules.last_card_seconds
    else:
        cause, seconds = "timeout", rules.move_seconds
    return ServerMove(max(table.clock_from + timedelta(seconds=seconds), table.last.at), cause)


def next_due(table: Table, engine: str) -> Due | None:
    """The next entry for this engine to append, if nothing else happens first."""
    if table.done or table.paused:
        return None
    if table.waiting_until:
        return Called(kind="started", at=max(table.waiting_until, table.last.at))
    move = server_move(table)
    due: Due = move
    connection = table.presence[table.game.turn].connection
    if move.cause == "timeout" and connection and connection.engine != engine:
        # Only the engine that holds a player's connection knows that they could have moved.
        # If it lets the deadline pass, it is down.
        due = Called(kind="interrupted", at=move.at + OUTAGE)
    for seat, presence in enumerate(table.presence):
        if presence.left_at and not presence.empty:
            gone = presence.left_at + timedelta(seconds=table.opening.rules.absence_seconds)
            if gone <= due.at:
                due = Emptied(at=max(gone, table.last.at), seat=seat)
    return due


def stopped_by(table: Table, uptime: Uptime, now: datetime) -> Outage | None:
    """The outage that may have kept a player from this table. It goes on only at a time they are told."""
    return uptime.outage_since(table.reachable_at + GRACE, now)


def _paces(table: Table) -> int:
    game = table.game
    if not game.moves:
        return AFTER_DEAL
    return AFTER_TRICK if not game.deal.trick and any(game.deal.tricks) else 1
