"""Whatever one event holds, the rest of its batch counts, over HTTP and the queue."""

import json
from random import Random

import pytest

from chalicelib.core.events import FIELDS_OF_TYPE
from chalicelib.local.gateway import Gateway
from chalicelib.local.loopback import HttpRequest
from chalicelib.tournament import intake
from chalicelib.tournament.players.profiles import profiles_of
from tests.support.events import day, prize
from tests.support.stored_standings import points

GOOD = {
    "at": day(0).isoformat(),
    "player_id": "odd",
    "coins": 5,
    "bars": 5,
    "place": 1,
    "target_id": "none",
}
TEXTS = ["", " ", "Ana \ud83d", "\ude00", "\0", "__init__/x", "../..", "a" * 5000, "😀" * 128, "bot:1", "-0"]
TIMES = ["1970-01-01T00:00:00Z", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1970-01-01"]
# As text, since no encoder writes some of them.
ATOMS = [
    *map(json.dumps, [*TEXTS, *TIMES, None, True, 0, -1, 1.5, 10**12, 2**64]),
    *("1e999", "NaN", "9" * 5000, "[" * 500 + "]" * 500, '"raw\ttab"'),
]


@pytest.fixture(autouse=True)
def _midweek(clock):
    clock.move_to(day(3))


@pytest.fixture
def post(account):
    gateway, token = Gateway(account.issuer), account.issuer.host_token()

    def post(body):
        reply = gateway.answer(HttpRequest("POST", "/v1/events", {"authorization": f"Bearer {token}"}, body))
        assert reply.status == 200, reply.body
        return json.loads(reply.body)["results"]

    return post


def any_value(random):
    shape = random.choice(["{0}"] * 4 + ["[{0}, {1}]", '{{"\\ud83d": {0}, "type": {1}}}'])
    return shape.format(*random.choices(ATOMS, k=2))


def odd_events(seed):
    """Each field of each type, a few times, with any value in it."""
    random = Random(seed)
    cases = [(kind, field) for kind, fields in FIELDS_OF_TYPE.items() for field in [*sorted(fields), "other"]]
    for number, (kind, field) in enumerate(cases * 4):
        raw = GOOD | {"id": f"odd{number}", "type": kind, field: "?"}
        yield json.dumps(raw).replace('"?"', any_value(random))


@pytest.mark.parametrize("way", ["http", "queue"])
def test_no_value_in_any_field_fails_another_event(post, system, way):
    odd = list(odd_events(way))
    for start in range(0, len(odd), 98):
        first, last = (prize("a", 1, day(0), id=f"{end}{start}") for end in ("first", "last"))
        body = (
            f'{{"events": [{json.dumps(first)}, {", ".join(odd[start : start + 98])}, {json.dumps(last)}]}}'
        )
        if way == "http":
            results = post(body.encode())
            assert (results[0]["status"], results[-1]["status"]) == ("accepted", "accepted")
        else:
            intake.from_queue(system, {"Records": [{"messageId": "1", "body": body}]})
        assert all(intake.receipt_of(system, good["id"]).event for good in (first, last))


@pytest.mark.parametrize("half", [b"\\ud83c", b"\xf0\x9f"])
def test_half_an_emoji_between_two_prizes_leaves_both_counted(post, system, half):
    player = GOOD | {"id": "p", "type": "player", "name": "Ana ?"}
    body = json.dumps({"events": [prize("a", 2, day(0)), player, prize("b", 1, day(0))]})
    assert [result["status"] for result in post(body.encode().replace(b"?", half))] == ["accepted"] * 3
    assert points(system) == {"a": 100, "b": 85}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("time_zone", zone) for zone in ("Etc/Unknown", "GMT+02:00", "", "__init__/x", 2)),
        *(("name", name) for name in ("Ana \ud83d", "x" * 201)),
        ("locale", ["ro"]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_name_or_zone_that_we_cannot_use_costs_only_that_field(api, system, field, value):
    given = {"name": "Ana", "email": "ana@example.com", "time_zone": "Asia/Dhaka", "locale": "ro"}
    player = GOOD | given | {"id": "p", "type": "player", field: value}
    first, again = api("POST", "/v1/events", {"events": [player, player]}, host=True).json["results"]
    assert (first["status"], again["status"]) == ("accepted", "duplicate")
    assert first["reason"].startswith(f"{field}: ")
    assert first["reason"].endswith("so it was left out")
    assert profiles_of(system, ["odd"])["odd"].model_dump(include=set(given)) == given | {field: None}


def test_only_an_empty_address_clears_the_old_one(api, system):
    good = "a@example.com"
    for number, (email, kept) in enumerate([(good, good), (None, good), ("null", good), ("", None)]):
        player = GOOD | {"id": number, "type": "player", "at": day(number).isoformat(), "email": email}
        api("POST", "/v1/events", {"events": [player]}, host=True)
        assert profiles_of(system, ["odd"])["odd"].email == kept


def test_a_devices_odd_zone_gives_bucharest(api):
    assert api("GET", "/v1/home?tz=__init__/x").json == api("GET", "/v1/home").json


def test_a_wrong_method_and_a_wrong_body_get_our_errors_shape(api):
    reply = api("DELETE", "/v1/events")
    assert (reply.status, reply.json["error"]["code"]) == (405, "wrong_method")
    assert "POST" in reply.headers["Allow"]
    assert api("POST", "/v1/events", [], host=True).json["error"]["message"] == "Input should be an object"


def test_a_field_of_a_player_event_that_we_ignore_is_named_unless_it_is_null(system, post):
    player = {"id": "who", "type": "player", "at": day(0).isoformat(), "player_id": "a", "name": "Ana"}
    events = [player | {"timezone": "Asia/Dhaka", "coins": None, "a\nb": 1}, prize("a", 1, day(0), table=7)]
    results = post(json.dumps({"events": events}).encode())
    assert [result["status"] for result in results] == ["accepted"] * 2
    assert [result["reason"] for result in results] == [
        '"timezone": is not a field of a player event, so it was left out; '
        '"a\\nb": is not a field of a player event, so it was left out',
        None,
    ]
    assert profiles_of(system, ["a"])["a"].name == "Ana"
