"""What practice games cost the real tables on the same engine: a live round alone, and then beside them.

The round has three tables. At one, six players move, and we time each move until all six have it. At the
other two, bots play, and we read from the log how late their moves were. Linux only.
"""

import argparse
import json
import os
import threading
import time
from itertools import count, pairwise
from typing import Any

from websockets.sync.client import connect

from benchmarks.engines import running_engines
from benchmarks.spectators import Match, cpu_ms, spread
from chalicelib.core.formats import PRACTICE_PREFIX
from chalicelib.core.unit_of_work import transact
from chalicelib.local.account import Account
from chalicelib.tables import store
from chalicelib.tables.clocks import server_move
from chalicelib.tables.entries import Seat
from chalicelib.tables.practice import open_practice_table
from chalicelib.tables.service import open_table

BOT_TABLES = ("bots-1", "bots-2")
PAUSE_SECONDS = 0.1


class Practiser(threading.Thread):
    """Plays one practice game after another, and always moves at once."""

    def __init__(self, account: Account, port: int, player_id: str, stopping: threading.Event) -> None:
        super().__init__(daemon=True)
        self.moves_seen = 0
        self._account, self._port, self._player_id, self._stopping = account, port, player_id, stopping

    def run(self) -> None:
        for game in count():
            if self._stopping.is_set():
                return
            table_id = f"{PRACTICE_PREFIX}{self._player_id}-{game}"
            transact(self._account.system, open_practice_table, table_id, 3, self._player_id)
            self._play(table_id)

    def _play(self, table_id: str) -> None:
        token = self._account.issuer.player_token(self._player_id)
        table: dict[str, Any] = {}
        with connect(f"ws://127.0.0.1:{self._port}/v1/tables/{table_id}/play", proxy=None) as socket:
            socket.send(json.dumps({"type": "hello", "token": token}))
            for message in map(json.loads, socket):
                if self._stopping.is_set():
                    return
                table |= message.get("table") or message.get("changes") or {}
                self.moves_seen += message.get("kind") == "moved"
                if legal := message.get("you", {}).get("legal"):
                    move = {"type": "move", "turn": table["turn"]["number"], "move": legal[0]}
                    socket.send(json.dumps(move))


def measure(account: Account, match: Match, seconds: float, title: str) -> None:
    since, began, cpu_before = account.system.now(), time.monotonic(), sum(cpu_ms(match.engine))
    delays = []
    while time.monotonic() < began + seconds:
        time.sleep(PAUSE_SECONDS)
        sent_at = time.monotonic()
        match.send_move()
        match.follow()
        delays.append(time.monotonic() - sent_at)
    cpu_share = (sum(cpu_ms(match.engine)) - cpu_before) / 1000 / (time.monotonic() - began)
    lateness = [
        (after.last.at - server_move(before).at).total_seconds()
        for table_id in BOT_TABLES
        for before, after in pairwise(store.follow(account.system.store, table_id, None))
        if after.last.kind == "moved" and after.last.at >= since
    ]
    print(f"{title}: the engine used {cpu_share:.0%} of a core, load average {os.getloadavg()[0]:.1f}")
    print(f"  {len(delays):4} players' moves reached all six: {spread(delays)}")
    print(f"  {len(lateness):4} bots' moves were late by:       {spread(lateness)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=18)
    parser.add_argument("--seconds", type=int, default=60, choices=range(10, 61), metavar="10..60")
    options = parser.parse_args()
    with running_engines(1) as (account, [engine]):
        bots = [Seat(f"b{number}", bot=True) for number in range(6)]
        for table_id in BOT_TABLES:
            transact(account.system, open_table, table_id, season=3, round=1, seats=bots, task_token="t")
        match = Match(account, engine)
        match.sit_down()
        measure(account, match, options.seconds, "The round alone")
        stopping = threading.Event()
        players = [Practiser(account, engine.port, f"q{n}", stopping) for n in range(options.games)]
        for player in players:
            player.start()
        measure(account, match, options.seconds, f"Beside {options.games} practice games")
        moves = [player.moves_seen for player in players]
        print(f"  Each practice player saw {min(moves)} to {max(moves)} moves.")
        stopping.set()
        for player in players:
            player.join()


if __name__ == "__main__":
    main()
