"""The WebSocket messages. `python -m chalicelib.engine.protocol docs/schemas` writes their schemas."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr, TypeAdapter

from chalicelib.core.values import Value
from chalicelib.tables.views import SeatView, TableView
from chalicelib.whist.deal import Move
from chalicelib.whist.shuffle import Cut


class Hello(Value):
    """A player's first message."""

    type: Literal["hello"]
    token: str = Field(repr=False)
    cut: Cut | None = None
    """Goes into every deal. A player's first counts, if it comes before the first deal."""


class MakeMove(Value):
    """Safe to send again, on any connection."""

    type: Literal["move"]
    turn: StrictInt
    """The `turn.number` that it answers."""
    move: StrictInt | StrictStr
    """One of `you.legal`."""


class Sit(Value):
    """Take your seat back from the server without making a move."""

    type: Literal["sit"]


class Snapshot(Value):
    """Replaces all that the client knew."""

    type: Literal["snapshot"] = "snapshot"
    number: int
    """Of the last event that it includes."""
    table: TableView
    you: SeatView | None = None
    """Null for a spectator."""


class Event(Value):
    """To follow the table, assign `changes` over it. The other fields say what happened, for effect."""

    type: Literal["event"] = "event"
    number: int
    """One more than that of the message before."""
    at: datetime
    kind: str
    """`moved`, `joined`, `left`, `emptied`, `started`, `interrupted`, `paused`, `resumed` or `closed`."""
    seat: int | None
    move: Move | None
    by_server: bool
    changes: dict[str, Any]
    """The table's fields that have changed, each in whole."""
    you: SeatView | None = None
    """In whole. Null for a spectator."""


class Time(Value):
    """Sent once the client is up to date, and then at least every 5 seconds."""

    type: Literal["time"] = "time"
    server_time: datetime


class Replace(Value):
    op: Literal["replace"] = "replace"
    path: str
    value: Any


class Overview(Value):
    """Keeps a spectator's copy of the finals and of the operator's announcement up to date."""

    type: Literal["overview"] = "overview"
    patch: list[Replace]
    """A JSON Patch. Each connection starts from `{"finals": null, "announcement": null}`."""


class Ack(Value):
    """The move is stored."""

    type: Literal["ack"] = "ack"
    turn: int


class Refused(Value):
    type: Literal["refused"] = "refused"
    code: str
    message: str
    turn: int | None = None
    """Of the move that is refused, if it was a move."""


ClientMessage = Hello | MakeMove | Sit
ServerMessage = Snapshot | Event | Time | Overview | Ack | Refused
FROM_CLIENT: TypeAdapter[ClientMessage] = TypeAdapter(Annotated[ClientMessage, Field(discriminator="type")])


def schemas() -> dict[str, dict[str, Any]]:
    """By file name."""
    server = TypeAdapter(ServerMessage).json_schema(mode="serialization")
    for model in server["$defs"].values():
        model["required"] = list(model["properties"])  # The server leaves nothing out.
    table_fields = server["$defs"]["TableView"]["properties"]
    server["$defs"]["Event"]["properties"]["changes"]["properties"] = table_fields
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        "table-v1-client.json": dialect | FROM_CLIENT.json_schema(),
        "table-v1-server.json": dialect | server,
    }


if __name__ == "__main__":
    for name, schema in schemas().items():
        Path(sys.argv[1], name).write_text(json.dumps(schema, indent=2) + "\n")
