"""`masters serve --at`, and where the server listens."""

import json
import socket
import sys
from datetime import UTC, date, datetime, timedelta

import pytest
import urllib3
from websockets.sync.client import connect

from chalicelib.cli.serve import Opening, serve
from chalicelib.core.errors import Refusal
from chalicelib.local.server import TABLES_PORT_ABOVE, serving
from chalicelib.local.timetable import run_to
from tests.support.weekends import short_games

MONDAY = date(2026, 1, 5)
SEASON_3 = datetime(2026, 3, 20, tzinfo=UTC)


def test_the_sample_opens_at_a_live_round_and_goes_on_to_results_whose_players_stay_listed():
    with short_games((3, 3)), serving(0, MONDAY, at=SEASON_3, moment="round_1") as runtime:

        def get(path):
            return urllib3.request("GET", runtime.system.settings.web_url + path).json()

        ranked = get("/dev/state")["players"]
        assert [table.playing for table in runtime.engine.tables.values()] == [True] * 3
        assert runtime.invoke("ops", {"action": "status"})["stuck"] == []

        run_to(runtime, 3, "round_5")
        (final,) = get("/v1/home")["live_tables"]
        with connect(final["watch_url"]) as spectator:
            table = json.loads(spectator.recv(10))["table"]
        assert (table["round"], table["waiting_until"]) == (5, None)

        run_to(runtime, 3, "results")
        assert get("/v1/seasons/3/record")["state"] == "completed"
        state = get("/dev/state")
        assert (state["players"], state["milestones"][0]["code"]) == (ranked, "invitations")
        runtime.clock.move_to(runtime.clock.now() + timedelta(days=7))
        assert get("/dev/state")["players"] not in (ranked, [])


def test_an_empty_system_has_no_moment_to_open_at():
    with pytest.raises(Refusal, match="--empty"):
        serve(empty=True, at=Opening.RESULTS)


def test_the_tables_port_follows_the_port_unless_it_is_taken():
    def tables_port(port, **options):
        with serving(port, MONDAY, empty=True, at=SEASON_3, **options) as runtime:
            return int(runtime.system.settings.engine_url.rpartition(":")[2])

    port = 28_765  # Below those that the system hands out.
    assert tables_port(port) == port + TABLES_PORT_ABOVE
    with socket.create_server(("127.0.0.1", port + TABLES_PORT_ABOVE)):
        assert tables_port(port) != port + TABLES_PORT_ABOVE
        with pytest.raises(Refusal, match="Try --tables-port"):
            tables_port(0, tables_port=port + TABLES_PORT_ABOVE)


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a second loopback address.")
def test_another_address_is_served_only_when_asked_for_and_still_refuses_other_sites():
    with serving(0, MONDAY, empty=True, at=SEASON_3, host="127.0.0.2") as runtime:
        url, tables = runtime.system.settings.web_url, runtime.system.settings.engine_url
        assert url.startswith("http://127.0.0.2:")
        assert urllib3.request("GET", f"http{tables[2:]}/health").status == 200
        assert b"ws://127.0.0.2:*" in urllib3.request("GET", url).data
        assert urllib3.request("GET", f"{url}/dev/state", headers={"Origin": url}).status == 200
        elsewhere = {"Origin": "https://example.com"}
        assert urllib3.request("GET", f"{url}/dev/state", headers=elsewhere).status == 403
