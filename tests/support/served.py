"""`masters serve` on a clock that stands still, with a small season in its last evening."""

import json
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from urllib.request import urlopen

from chalicelib.core.calendar import bucharest
from chalicelib.local.server import serving

LAST_EVENING = bucharest(date(2026, 3, 29), 21)
MARKUP = '<img src=x onerror="alert(1)"><b>Ace</b>\n& a name far too long for any phone'
NAMES = ("Ancora", "ТузПик", "তুরুপ", "Finesse", "Levata", "Козырь", "হরতন", "ZeroBid")
PLAYERS = [f"p{place}" for place in range(1, 35)]
"""In season order. The first lives in Dhaka, and the second has MARKUP for a name."""


def season_events():
    for index, player in enumerate(PLAYERS):
        name = MARKUP if index == 1 else f"{NAMES[index % len(NAMES)]}{index + 1}"
        zone = "Europe/Bucharest" if index else "Asia/Dhaka"
        yield player, "player", {"name": name, "email": f"{player}@example.com", "time_zone": zone}
        yield player, "league_prize", {"coins": 1_000_000 - 20_000 * index}
        yield player, "challenge_win", {}


class Site:
    def __init__(self, runtime):
        self.runtime = runtime
        self.url = runtime.system.settings.web_url
        self.issuer = runtime.account.issuer

    def get(self, path, player=None):
        reply = self.runtime.request("GET", path, player=player)
        assert reply.status == 200, reply.json
        return reply.json

    def confirm(self, *players):
        for player in players:
            assert (
                self.runtime.request("PUT", "/v1/seasons/3/seat", {"hour": 18}, player=player).status == 200
            )

    def jump(self, code):
        with urlopen(f"{self.url}/dev/state") as reply:
            milestones = {each["code"]: each["at"] for each in json.load(reply)["milestones"]}
        self.runtime.run_until(datetime.fromisoformat(milestones[code]))

    def operate(self, action, **fields):
        reply = self.runtime.invoke("ops", {"action": action, "reason": "A test", "confirm": True, **fields})
        assert reply["outcome"] == "done", reply
        self.wait(0)

    def wait(self, seconds):
        self.runtime.run_until(self.runtime.clock.now() + timedelta(seconds=seconds), sweep=False)

    def table_of(self, player):
        tables = self.runtime.engine.tables.values()
        return next(table for table in tables if player in (seat.player_id for seat in table.seats))

    def seat_of(self, player):
        return [seat.player_id for seat in self.table_of(player).seats].index(player)

    def play_until(self, player, reached):
        """Let time pass at the player's table, a second at a time, until `reached(table)`."""
        for _ in range(1000):
            if reached(self.table_of(player)):
                return self.table_of(player)
            self.wait(1)
        raise AssertionError("The table never got there.")

    def play_until_turn_of(self, player):
        seat = self.seat_of(player)
        return self.play_until(player, lambda table: table.playing and table.game.turn == seat)


@contextmanager
def serving_a_season(stage=None):
    with serving(0, date(2026, 1, 5), stage=stage, empty=True, at=LAST_EVENING) as runtime:
        at = (LAST_EVENING - timedelta(days=2)).isoformat()
        events = [
            {"id": f"{player}-{kind}", "type": kind, "at": at, "player_id": player, **fields}
            for player, kind, fields in season_events()
        ]
        for batch in (events[:100], events[100:]):
            results = runtime.request("POST", "/v1/events", {"events": batch}, host=True).json["results"]
            assert {result["status"] for result in results} == {"accepted"}
        runtime.run_until(LAST_EVENING + timedelta(minutes=2))
        yield Site(runtime)
