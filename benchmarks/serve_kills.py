"""`masters serve --data` is killed at random over a season and its weekend: is anything lost?

One player, with one token, wins a prize each day, takes a seat and moves at every table they reach, among the
sample players. A kill falls while a request or a move is on its way. After each start, all that was ever
acknowledged is looked for.
"""

import argparse
import json
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import urllib3
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.serve_start import Server
from chalicelib.core.calendar import SEASON_DAYS, Calendar
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from examples.play_seat import Player

SEASON, ME = 3, "me"
SEASON_END = Calendar(date(2026, 1, 5)).season_end(SEASON)
MOVES_A_TABLE = 5
LONGEST_FUSE_SECONDS = 1.5
CUT_OFF = (urllib3.exceptions.HTTPError, WebSocketException, OSError)

Step = Callable[[], None]
"""Safe to repeat."""


class Trial:
    def __init__(self, folder: Path, days: int) -> None:
        self.faults: list[str] = []
        self.kills: Counter[str] = Counter()
        """By the step that was cut short."""
        self.events: list[dict[str, Any]] = []
        self.moves: dict[tuple[str, int], Any] = {}
        """By table and turn."""
        self.seen: dict[str, list[Any]] = {"inbox": [], "notices": []}
        self._days = days
        self._now = SEASON_END - timedelta(days=days, hours=-20)
        self._start = partial(Server, "--data", folder, "--clock", self._now.isoformat())
        self._server = self._start()
        self._host = self._call("POST /dev/token", {"host": True})["token"]
        self._mine = self._call("POST /dev/token", {"player_id": ME})["token"]
        self._seated = False

    def close(self) -> None:
        self._server.close()
        self.faults += [line for line in self._server.said.splitlines() if '"ERROR"' in line]

    def steps(self) -> list[Step]:
        days = (SEASON_END - timedelta(days=left, hours=-21) for left in range(self._days, 0, -1))
        steps: list[Step] = [partial(self.win_a_prize, evening) for evening in days]
        steps += [partial(self.jump, "invitations"), self.take_the_seat]
        steps += [partial(self.jump, "vote_closes"), partial(self.jump, "lock")]
        for number in range(1, 6):
            steps += [partial(self.jump, f"round_{number}"), self.play]
        return [*steps, partial(self.jump, "results")]

    def run(self, fuses: dict[int, float]) -> None:
        """`fuses` gives the steps to kill, and how many seconds into each, unless it ends sooner."""
        for index, step in enumerate(self.steps()):
            if index in fuses:
                fuse = threading.Timer(fuses[index], self._server.kill)
                fuse.start()
                outcome = "just after"
                try:
                    step()
                except CUT_OFF:
                    outcome = "during"
                fuse.cancel()
                self.close()
                self.kills[f"{outcome} {getattr(step, 'func', step).__name__}"] += 1
                self._server = self._start()
                self._look_for_all_that_was_acknowledged()
            step()
            self._read_the_mail()
        self._look_for_all_that_was_acknowledged()
        self._check_the_record()

    def win_a_prize(self, evening: datetime) -> None:
        self._move_clock(evening)
        mine = {"at": evening.isoformat(), "player_id": ME}
        for event in (
            {"id": "me", "type": "player", "name": "Me", "email": "me@example.com", **mine},
            {"id": f"win-{evening:%j}", "type": "challenge_win", **mine},
            {"id": f"prize-{evening:%j}", "type": "league_prize", "coins": 9_000_000, **mine},
        ):
            if event["id"] not in (sent["id"] for sent in self.events):
                self._expect(self._send([event]) <= {"accepted", "duplicate"}, "an event was refused")
                self.events.append(event)

    def jump(self, code: str) -> None:
        for milestone in self._call("GET /dev/state")["milestones"]:
            at = datetime.fromisoformat(milestone["at"])
            if milestone["code"] == code and at < SEASON_END + timedelta(weeks=2):
                self._move_clock(at)

    def take_the_seat(self) -> None:
        self._call(f"PUT /v1/seasons/{SEASON}/seat", {"hour": 19}, self._mine)
        self._seated = True

    def play(self) -> None:
        if not (table := self._call("GET /v1/home", token=self._mine)["your_table"]):
            return
        me = Player(table["play_url"], self._mine)
        with connect(me.url) as socket:
            socket.send(json.dumps({"type": "hello", "token": me.token}))
            for _ in range(MOVES_A_TABLE):
                while not me.you.get("legal"):
                    try:
                        me.receive(json.loads(socket.recv(0.05)))
                    except TimeoutError:
                        self._move_clock(self._now + timedelta(seconds=2))
                turn, move = me.table["turn"]["number"], me.choose()
                socket.send(json.dumps({"type": "move", "turn": turn, "move": move}))
                while (message := json.loads(socket.recv(30)))["type"] not in ("ack", "refused"):
                    me.receive(message)
                if message["type"] == "ack":
                    self.moves[me.table["id"], turn] = move
                while me.table["turn"] and me.table["turn"]["number"] == turn:
                    me.receive(json.loads(socket.recv(30)))

    def _look_for_all_that_was_acknowledged(self) -> None:
        now = datetime.fromisoformat(self._call("GET /dev/state")["now"])
        self._expect(now >= self._now, f"the clock went back from {self._now} to {now}")
        self._now = now
        self._expect(not self.events or self._send(self.events) == {"duplicate"}, "an event was lost")
        if self._seated:
            seat = self._call("GET /v1/me", token=self._mine)["seat"]
            self._expect(seat["vote"] == 19, f"the seat was lost: {seat['state']}")
        self._read_the_mail()

    def _read_the_mail(self) -> None:
        for route, known in self.seen.items():
            (listed,) = self._call(f"GET /dev/{route}").values()
            self._expect(listed[: len(known)] == known, f"something left the {route}")
            self.seen[route] = listed

    def _check_the_record(self) -> None:
        record = self._call(f"GET /v1/seasons/{SEASON}/record")
        verify(parse_record(json.dumps(record).encode()))
        self._expect(record["state"] == "completed", f"the weekend was {record['state']}")
        recorded = {
            (table["id"], turn): move.get("card", move.get("bid"))
            for played in record["rounds"]
            for table in played["tables"]
            for turn, move in enumerate((move for deal in table["deals"] for move in deal["moves"]), 1)
            if not move["by_server"]
        }
        self._expect(self.moves.items() <= recorded.items(), "a move was lost")
        letters = [json.dumps(letter) for letter in self.seen["inbox"]]
        self._expect(len(set(letters)) == len(letters), "a mail came twice")

    def _move_clock(self, to: datetime) -> None:
        self._now = datetime.fromisoformat(
            self._call("POST /dev/clock", {"to": max(to, self._now).isoformat()})["now"]
        )

    def _send(self, events: list[dict[str, Any]]) -> set[str]:
        reply = self._call("POST /v1/events", {"events": events}, self._host)
        return {each["status"] for each in reply["results"]}

    def _call(self, route: str, body: Any = None, token: str = "") -> Any:
        method, path = route.split()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        reply = urllib3.request(
            method, self._server.url + path, json=body, headers=headers, timeout=120, retries=False
        )
        if reply.status != 200:
            raise RuntimeError(f"{route}: {reply.status} {reply.json()}")
        return reply.json()

    def _expect(self, holds: bool, fault: str) -> None:
        if not holds:
            self.faults.append(fault)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice = Random(options.seed)
    with TemporaryDirectory() as folder, closing(Trial(Path(folder), SEASON_DAYS)) as trial:
        # Most in the finals, which have fewer steps than the season and far more to lose.
        finals = range(SEASON_DAYS, len(trial.steps()))
        doomed = dice.sample(finals, min(len(finals), options.kills * 2 // 3))
        doomed += dice.sample(range(SEASON_DAYS), options.kills - len(doomed))
        trial.run({index: LONGEST_FUSE_SECONDS * dice.random() ** 2 for index in doomed})
    print(f"Kills: {trial.kills.total()}", dict(trial.kills))
    print(f"Acknowledged: {len(trial.events)} events, {len(trial.moves)} moves;", end=" ")
    print(f"seen: {len(trial.seen['inbox'])} emails, {len(trial.seen['notices'])} notices")
    print(f"Faults: {len(trial.faults)}", *trial.faults, sep="\n")
    raise SystemExit(bool(trial.faults))


if __name__ == "__main__":
    main()
