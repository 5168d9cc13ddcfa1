"""`POST /dev/clock` with `"outage": true` or `"quiet": true`."""

import json
from datetime import timedelta

import urllib3
from websockets.sync.client import connect

from chalicelib.tables.service import load_table, play_url
from tests.support.served import serving_a_season
from tests.support.weekends import short_games


def test_an_outage_stops_a_live_table_and_its_connected_player_loses_no_move():
    with short_games(), serving_a_season() as site:
        system = site.runtime.system
        site.jump("invitations")
        site.confirm("p1")
        site.jump("lock")
        site.jump("round_1")
        table_id = site.table_of("p1").id
        with connect(play_url(system.settings, table_id)) as socket:
            socket.send(json.dumps({"type": "hello", "token": site.issuer.player_token("p1")}))
            socket.recv(10)
            before = site.play_until_turn_of("p1")
            jump = {"to": (system.now() + timedelta(hours=1)).isoformat(), "outage": True}
            assert urllib3.request("POST", f"{site.url}/dev/clock", json=jump, timeout=60).status == 200
            while json.loads(socket.recv(10)).get("kind") != "paused":
                pass
            site.wait(15 * 60)
            while json.loads(socket.recv(10)).get("kind") != "resumed":
                pass
        assert load_table(system, table_id).moves == before.moves


def test_the_standings_wait_through_a_quiet_jump_and_the_next_plain_jump_ends_the_silence():
    with serving_a_season() as site:

        def final_after_jump(to, **options):
            jump = {"to": f"2026-03-30T{to}:00+03:00", **options}
            assert urllib3.request("POST", f"{site.url}/dev/clock", json=jump, timeout=60).status == 200
            return site.get("/v1/seasons/3/standings")["final"]

        assert not final_after_jump("12:00", quiet=True)
        assert not final_after_jump("12:59")
        assert final_after_jump("13:00")
