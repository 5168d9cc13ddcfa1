"""Turns a table's stored entries into each viewer's messages."""

from collections.abc import Sequence
from typing import Any

from chalicelib.engine.protocol import Event, Snapshot
from chalicelib.tables.entries import Moved
from chalicelib.tables.table import Table
from chalicelib.tables.views import seat_view, table_view

CACHED = 256


class MessageBuilder:
    """Serves one table. The public part of a message is built once, however many are watching."""

    def __init__(self) -> None:
        self._snapshots: dict[int, Snapshot] = {}
        self._events: dict[int, Event] = {}

    def messages(self, recent: Sequence[Table], after: int | None, seat: int | None) -> list[str]:
        """The events since number `after`, or a snapshot if `recent` does not go back that far."""
        if len(self._snapshots) > CACHED:
            self._snapshots.clear()
            self._events.clear()
        first, latest = recent[0].number, recent[-1].number
        public: list[tuple[Table, Snapshot | Event]]
        if after is not None and first <= after <= latest:
            steps = range(after - first + 1, len(recent))
            public = [(recent[step], self._event(recent[step - 1], recent[step])) for step in steps]
        else:
            public = [(recent[-1], self._snapshot(recent[-1]))]
        return [
            (message if seat is None else message.replace(you=seat_view(table, seat))).model_dump_json()
            for table, message in public
        ]

    def _snapshot(self, table: Table) -> Snapshot:
        if table.number not in self._snapshots:
            self._snapshots[table.number] = Snapshot(number=table.number, table=table_view(table))
        return self._snapshots[table.number]

    def _event(self, before: Table, table: Table) -> Event:
        if table.number not in self._events:
            was: dict[str, Any] = dict(self._snapshot(before).table)
            entry = table.last
            self._events[table.number] = Event(
                number=table.number,
                at=entry.at,
                kind=entry.kind,
                seat=getattr(entry, "seat", None),
                move=getattr(entry, "move", None),
                by_server=isinstance(entry, Moved) and entry.by_server,
                changes={name: value for name, value in self._snapshot(table).table if value != was[name]},
            )
        return self._events[table.number]
