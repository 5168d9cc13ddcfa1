"""A table's log in words. It never shows a card that a player still holds."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any, ClassVar

from pydantic import Field

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.errors import BAD_CURSOR, NotFound, NotNow
from chalicelib.core.events import Id
from chalicelib.core.system import System
from chalicelib.ops.base import Paged, Row
from chalicelib.tables.entries import Called, Emptied, Joined, Left, Moved, Seat
from chalicelib.tables.store import follow
from chalicelib.tables.table import Table

CALLS = {
    "started": "The wait for players ran out",
    "interrupted": "Roll call: an engine of ours had stalled, so the table waits for its players",
    "paused": "Paused by an operator",
    "resumed": "Resumed",
    "closed": "Given up",
}
OWN, LAST_CARD = "by the player", "last card, which plays itself"
TIMED_OUT, AWAY = "timed out while connected", "timed out while not connected"
IDLE, EMPTY = "seat empty after timeouts, though connected", "seat empty, not connected"


class TableTimeline(Paged):
    """A table's finished deals, its joins and drops, and each move with its time and cause."""

    example: ClassVar = {"table_id": "s3-r1-t1"}

    table_id: Id
    """The table's id, as `player` or `status` lists it."""
    player_id: Id | None = None
    """Show only the lines about this player, and those about the whole table."""
    deal: int | None = Field(None, ge=1)
    """Show this finished deal's hands, and only its lines. The table may still be playing."""

    def read(self, system: System) -> dict[str, Any]:
        if self.cursor and not (self.cursor.isascii() and self.cursor.isdigit()):
            raise BAD_CURSOR()
        states = list(follow(system.store, self.table_id, None))
        if not states:
            raise NotFound("no_such_table", f"There is no table {self.table_id}, or it has yet to open.")
        table = states[-1]
        if self.player_id and self.player_id not in (seat.player_id for seat in table.seats):
            raise NotFound("no_seat", "That player has no seat at this table.")
        rows = [_row(before, after) for before, after in pairwise(states)]
        if self.deal and self.deal > len(table.game.finished):
            raise NotNow(
                "deal_not_over", f"Only {len(table.game.finished)} deals have been played to the end."
            )
        wanted = (row for row in rows if not self.player_id or row["who"] in (None, self.player_id))
        wanted = (row for row in wanted if self.deal in (None, row["deal"]))
        ahead = [row for row in wanted if row["entry"] > int(self.cursor or 0)]
        end = f"ended on {_exactly(table.last.at)}" if table.done else "has not ended"
        return {
            "table": f"{table.id} opened on {_exactly(table.opened_at)} and {end}.",
            "moves by cause": list(_summary(table, states[0].seats, rows)),
            "finished deals": list(_deal_rows(table, self.deal)),
            "timeline": ahead[: self.limit],
            "next": str(ahead[self.limit - 1]["entry"]) if len(ahead) > self.limit else None,
        }


def _summary(table: Table, seats: tuple[Seat, ...], rows: list[Row]) -> Iterator[Row]:
    for index, seat in enumerate(seats):
        if not seat.bot:
            causes = Counter(row["cause"] for row in rows if row["who"] == seat.player_id)
            # The running deal is left out, because its mark would reveal something about a hand.
            marked = [str(n) for n, deal in enumerate(table.game.finished, 1) if deal.server_played[index]]
            counts = {cause: causes[cause] or None for cause in (OWN, TIMED_OUT, AWAY, IDLE, EMPTY)}
            yield {"player_id": seat.player_id, **counts, "server-played deals": " ".join(marked)}


def _deal_rows(table: Table, number: int | None) -> Iterator[Row]:
    """Give one deal seat by seat, or else one line for each finished deal."""
    if number is None:
        for each, deal in enumerate(table.game.finished, 1):
            by_seat = {"bids": deal.bids, "tricks": deal.tricks, "scores": deal.scores}
            yield {"deal": each, **{name: " ".join(map(str, row)) for name, row in by_seat.items()}}
        return
    deal = table.game.finished[number - 1]
    for index, seat in enumerate(table.seats):
        yield {
            "player_id": seat.player_id,
            "hand": " ".join(deal.hands[index]),
            "turned up": deal.turn_up,
            "bid": deal.bids[index],
            "tricks": deal.tricks[index],
            "score": deal.scores[index],
            "server-played": deal.server_played[index],
        }


def _row(before: Table, after: Table) -> Row:
    entry, seat = after.last, getattr(after.last, "seat", None)
    what = _what(before, after)
    if after.waiting_until and not before.waiting_until and isinstance(entry, Left):
        what += ". Several dropped together, so the table waits"
    return {
        "entry": after.number,
        "at": _exactly(entry.at),
        "deal": len(before.game.finished) + 1,
        "who": None if seat is None else after.seats[seat].player_id,
        "what": what,
        "cause": _cause(before, entry) if isinstance(entry, Moved) else None,
        "seconds taken": round((entry.at - before.clock_from).total_seconds())
        if isinstance(entry, Moved)
        else None,
    }


def _what(before: Table, after: Table) -> str:
    match entry := after.last:
        case Moved():
            return f"Bid {entry.move}" if isinstance(entry.move, int) else f"Played {entry.move}"
        case Joined() if entry.clock_from:
            return "The turn's clock was corrected"
        case Joined():
            return "Joined again, on a new connection" if before.presence[entry.seat].connection else "Joined"
        case Left():
            return "Connection lost, perhaps by our doing" if entry.maybe_ours else "Connection closed"
        case Emptied(for_good=True):
            return "Disqualified, so a bot has the seat"
        case Emptied():
            return "Gone too long, so the server plays the seat"
        case Called():
            return "Stopped with its round" if entry.with_round else CALLS[entry.kind]
    return entry.kind


def _cause(before: Table, moved: Moved) -> str:
    connected = before.presence[moved.seat].connection is not None
    if before.seats[moved.seat].bot:
        return "bot"
    return {
        "player": OWN,
        "last_card": LAST_CARD,
        "timeout": TIMED_OUT if connected else AWAY,
        "no_player": IDLE if connected else EMPTY,
    }[moved.cause]


def _exactly(instant: datetime) -> str:
    return f"{instant.astimezone(BUCHAREST):%a %Y-%m-%d %H:%M:%S}"
