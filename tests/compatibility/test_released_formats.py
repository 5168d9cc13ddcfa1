"""What a release stored opens whole, and a weekend that it began is played to its end."""

import base64
import gzip
import json
from contextlib import closing
from datetime import datetime

import pytest

from chalicelib.core.values import FORMAT
from chalicelib.local.account import NAME, Account
from chalicelib.local.clock import Clock
from chalicelib.local.runtime import Runtime
from chalicelib.tables.service import load_table
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from tests.compatibility.freeze import HERE, ask
from tests.support.weekends import Masters

pytestmark = pytest.mark.parametrize("version", range(1, FORMAT + 1))


def frozen(name, version):
    return gzip.decompress((HERE / f"{name}-format-{version}.json.gz").read_bytes())


def as_much_as(then, now):
    """Today's reply, without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_much_as(then[key], now[key]) for key in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_much_as, then, now))
    return now


def test_a_released_record_still_verifies(version):
    record = parse_record(frozen("record", version))
    verify(record)
    assert (len(record.rounds), len(record.results)) == (5, 18)


def test_a_released_deployment_opens_whole_and_plays_on(version):
    stored, record = json.loads(frozen("stored", version)), json.loads(frozen("record", version))
    assert {item["format"]["N"] for item in stored["items"]} == {str(version)}
    clock = Clock(datetime.fromisoformat(stored["now"]))
    with closing(Account(clock)) as account, closing(Runtime(account)) as runtime:
        system = runtime.system
        for start in range(0, len(stored["items"]), 25):
            puts = [{"PutRequest": {"Item": item}} for item in stored["items"][start : start + 25]]
            system.store.client.batch_write_item(RequestItems={NAME: puts})
        for key, body in stored["objects"].items():
            system.bucket.put(key, base64.b64decode(body))

        for reply in (record, stored["replies"]["/v1/seasons/3/finals"]):
            [held] = [result for result in reply["results"] if result.get("prize_state") == "held"]
            held["prize_state"] = "awarded"  # A review is private.
        champion = {"place": 1, "player_id": held["player_id"], "anchor": "gold"}
        stored["replies"]["/v1/winners"]["winners"][0]["podium"].insert(0, champion)
        me = stored["replies"]["/v1/me"]  # This player has no seat, and so no longer has a countdown.
        me["seat"]["next"], me["standing_notes"] = None, [{"code": "unranked"}]
        for path, then in (stored["replies"] | {"/v1/seasons/3/record": record}).items():
            assert as_much_as(then, ask(runtime, path)) == then, path
        final = record["rounds"][-1]["tables"][0]
        assert load_table(system, final["id"]).ended_at == datetime.fromisoformat(final["ended_at"])
        id_in_use = {"id": "suspected", "type": "unflag", "at": stored["now"], "player_id": "p005"}
        reply = runtime.request("POST", "/v1/events", {"events": [id_in_use]}, host=True)
        assert reply.json["results"][0]["status"] == "rejected"
        release = {
            "action": "release-prize",
            "season": 3,
            "player_id": "p005",
            "reason": "x",
            "confirm": True,
        }
        assert runtime.invoke("ops", release)["outcome"] == "done"
        assert len(runtime.invoke("ops", {"action": "status"})["audit"]) == 2

        masters = Masters(runtime, season=4)
        masters.run_to(2)
        assert masters.verified_record()["state"] == "completed"
