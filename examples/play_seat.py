"""Plays one seat of a live table to its end, and reconnects if the connection drops.

MASTERS_TOKEN=JWT python examples/play_seat.py ws://HOST/v1/tables/ID/play
"""

import asyncio
import json
import os
import sys
from dataclasses import dataclass, field
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake


@dataclass
class Player:
    url: str
    token: str
    table: dict[str, Any] = field(default_factory=dict)
    you: dict[str, Any] = field(default_factory=dict)
    number: int | None = None

    async def play(self) -> None:
        while self.table.get("phase") not in ("over", "closed"):
            try:
                async with connect(self.address()) as socket:
                    await socket.send(json.dumps({"type": "hello", "token": self.token}))
                    await self.follow(socket)
            except (ConnectionClosed, InvalidHandshake, OSError) as error:
                if isinstance(error, ConnectionClosed) and error.rcvd and error.rcvd.code >= 4000:
                    raise  # The table has refused us, so reconnecting would not help.
                await asyncio.sleep(0.2)

    def address(self) -> str:
        return self.url if self.number is None else f"{self.url}?after={self.number}"

    async def follow(self, socket: ClientConnection) -> None:
        # Each connection starts afresh, so a move that may have been lost is sent again.
        answered = None
        while True:
            message = json.loads(await asyncio.wait_for(socket.recv(), 12))
            self.receive(message)
            if message["type"] == "refused":
                answered = None
                await asyncio.sleep(0.2)
            elif self.you.get("legal") and answered != (turn := self.table["turn"]["number"]):
                await socket.send(json.dumps({"type": "move", "turn": turn, "move": self.choose()}))
                answered = turn

    def receive(self, message: dict[str, Any]) -> None:
        if message["type"] in ("snapshot", "event"):
            self.table = message.get("table") or self.table | message["changes"]
            self.number, self.you = message["number"], message["you"]

    def choose(self) -> Any:
        """Try to take no trick: make the lowest bid, and then play the last of the legal cards."""
        return self.you["legal"][0 if self.table["phase"] == "bidding" else -1]


if __name__ == "__main__":
    if len(sys.argv) != 2 or "MASTERS_TOKEN" not in os.environ:
        sys.exit(__doc__)
    player = Player(sys.argv[1], os.environ["MASTERS_TOKEN"])
    try:
        asyncio.run(player.play())
    except ConnectionClosed as refusal:
        sys.exit(f"The table refused: {refusal}")
    for seat, total in zip(player.table["seats"], player.table["totals"], strict=True):
        print(f"{total:5} {seat['player_id']}")
