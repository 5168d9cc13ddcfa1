"""A table played in memory, for tests of its rules."""

from datetime import UTC, datetime, timedelta
from random import Random

from pydantic import SecretBytes

from benchmarks.shuffles import shuffle_game
from chalicelib.core.settings import Rules
from chalicelib.tables.clocks import ServerMove, dues, earliest
from chalicelib.tables.entries import Called, Connection, Joined, Left, Opened, Seat
from chalicelib.tables.table import Table
from chalicelib.tables.views import table_view
from chalicelib.whist.shuffle import commitment_to

START = datetime(2026, 4, 4, 15, tzinfo=UTC)


def next_due(table, engine):
    return earliest(table, dues(table, engine))


def seats(kinds):
    """`"hhbb"` is two humans and two bots."""
    return tuple(Seat(f"p{seat}", bot=kind == "b") for seat, kind in enumerate(kinds))


class Scene:
    def __init__(self, kinds="hhhh", *, here=(), deals=None, secret=None, sizes=()):
        """With no `secret`, the first entry holds the cards."""
        deals = deals or shuffle_game(len(kinds), Random(1))
        opening = Opened(
            at=START, id="t", season=3, round=1, seats=seats(kinds), rules=Rules(), pace=1, deals=deals
        )
        if secret:
            opening = opening.replace(commitment=commitment_to(secret), sizes=sizes)
        self.log = [Table.open(opening, secret and SecretBytes(secret))]
        self.now = START
        for seat in here:
            self.join(seat)

    @property
    def table(self):
        return self.log[-1]

    @property
    def view(self):
        return table_view(self.table)

    def add(self, entry):
        self.log.append(self.table.after(entry))

    def join(self, seat, engine="a"):
        self.add(Joined(at=self.now, seat=seat, connection=Connection(engine=engine, serial=len(self.log))))

    def leave(self, *gone):
        for seat in gone:
            self.add(Left(at=self.now, seat=seat))

    def call(self, kind):
        self.add(Called(kind=kind, at=self.now))

    def move(self, times=1):
        for _ in range(times):
            self.add(self.table.entry_for(self.table.game.legal[0], self.now, "player"))

    def wait(self, seconds, engine="a"):
        self.now += timedelta(seconds=seconds)
        while (due := next_due(self.table, engine)) and due.at <= self.now:
            if isinstance(due, ServerMove):
                due = self.table.entry_for(self.table.game.legal[0], due.at, due.cause)
            self.add(due)

    def seconds_left(self):
        return (self.view.turn.deadline - self.now).total_seconds()
