"""The API and the table protocol may gain things, but never lose what a client relies on."""

import copy
import json

import pytest

from scripts import baseline
from scripts.baseline import BASELINE, broken_promises, contract, promises

CLIENT, SERVER = "table-v1-client.json", "table-v1-server.json"


@pytest.fixture(scope="module")
def now():
    return contract()


def test_nothing_that_was_promised_is_gone(now):
    assert broken_promises(json.loads(BASELINE.read_bytes()), now) == []


def test_the_baseline_protects_all_that_is_promised_today(now):
    new = promises(now) - promises(json.loads(BASELINE.read_bytes()))
    assert not new, "Run `python -m scripts.baseline`, and commit the result."


def model(contract, name):
    return contract["openapi"]["components"]["schemas"][name]


def field(contract, name, field):
    return model(contract, name)["properties"][field]


def route(contract, path="/v1/winners"):
    return contract["openapi"]["paths"][path]["get"]


def message(contract, sender, name):
    return contract["protocol"][sender]["$defs"][name]


BREAKING = {
    "a route goes": lambda c: c["openapi"]["paths"].pop("/v1/home"),
    "a route needs a token": lambda c: route(c).update(security=[{"player": []}]),
    "an operation is renamed": lambda c: route(c).update(operationId="winners"),
    "a tag is renamed": lambda c: route(c).update(tags=["api"]),
    "a schema is renamed": lambda c: c.update(json.loads(json.dumps(c).replace('Sitter"', 'Player2"'))),
    "a header goes": lambda c: route(c)["responses"]["200"]["headers"].pop("ETag"),
    "a parameter goes": lambda c: route(c)["parameters"].pop(),
    "a parameter is required": lambda c: route(c)["parameters"][0].update(required=True),
    "a limit tightens": lambda c: route(c)["parameters"][0]["schema"].update(maximum=50),
    "a nested field goes": lambda c: model(c, "Sitter")["properties"].pop("name"),
    "a field may be absent": lambda c: model(c, "Home")["required"].remove("banner"),
    "a field changes type": lambda c: field(c, "LiveTable", "round").update(type="string"),
    "a field may be null": lambda c: field(c, "Banner", "title").update(
        anyOf=[{"type": "string"}, {"type": "null"}]
    ),
    "a time becomes a date": lambda c: field(c, "Home", "server_time").update(format="date"),
    "a code goes": lambda c: field(c, "SeatPanel", "state")["enum"].remove("reserve"),
    "a body needs more": lambda c: model(c, "Confirmation").update(required=["hour"]),
    "an event type goes": lambda c: field(c, "Flagging", "type")["enum"].remove("unflag"),
    "a server message goes": lambda c: c["protocol"][SERVER]["anyOf"].pop(),
    "a server message loses a field": lambda c: message(c, SERVER, "Ack")["properties"].pop("turn"),
    "a client message goes": lambda c: c["protocol"][CLIENT]["oneOf"].pop(),
    "a client message needs more": lambda c: message(c, CLIENT, "MakeMove")["required"].append("reason"),
}
GROWING = {
    "a route comes": lambda c: c["openapi"]["paths"].update({"/v1/new": {"get": route(c)}}),
    "a field comes": lambda c: model(c, "Home")["properties"].update(news={"type": "string"}),
    "a code comes": lambda c: field(c, "SeatPanel", "state")["enum"].append("resting"),
    "an optional input comes": lambda c: model(c, "Confirmation")["properties"].update(
        note={"type": "string"}
    ),
    "a message gains a field": lambda c: message(c, SERVER, "Ack")["properties"].update(
        at={"type": "string"}
    ),
}


@pytest.mark.parametrize("change", [*BREAKING, *GROWING])
def test_the_check_tells_a_break_from_growth(now, change):
    after = copy.deepcopy(now)
    (BREAKING | GROWING)[change](after)
    assert promises(after) != promises(now)
    assert bool(broken_promises(now, after)) == (change in BREAKING)


def test_refreshing_withdraws_a_promise_only_when_told_to(now, tmp_path, monkeypatch):
    before = copy.deepcopy(now)
    GROWING["a field comes"](before)
    file = tmp_path / "baseline.json"
    file.write_text(json.dumps(before))
    monkeypatch.setattr(baseline, "BASELINE", file)
    with pytest.raises(SystemExit, match=r"GET /v1/home 200\.news is string"):
        baseline.main([])
    assert json.loads(file.read_bytes()) == before
    baseline.main(["--breaking"])
    assert json.loads(file.read_bytes()) == now
