"""This release, as the one that is rolled back to: it keeps whatever a later one stored."""

import json

import pytest
from pydantic import ValidationError

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.seasons import rules_of
from chalicelib.core.settings import Rules, Settings
from chalicelib.local.account import NAME
from chalicelib.tournament.finals.roster.model import Roster
from tests.support.weekends import deployment, short_games

LATER = "from_a_later_release"
MAPPINGS = ("floors", "given", "event", "delays", "faults", "prizes", "game_weeks", "first_result_in")
"""Their keys are data, and not fields."""
QUEUES = ("OUTBOX#", "TABLES", "REWARDS#")


def objects_in(value, path=""):
    if isinstance(value, dict):
        yield path, value
        for name, part in list(value.items()):
            yield from () if name in MAPPINGS else objects_in(part, f"{path}.{name}")
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from objects_in(part, f"{path}[{index}]")


def documents(system):
    items = system.store.client.get_paginator("scan").paginate(TableName=NAME).search("Items[]")
    return {(item["pk"]["S"], item["sk"]["S"]): item for item in items if "body" in item}


def run_a_later_release(system):
    """It gives every item, and every object in every document, one more field."""
    marked = {}
    for key, item in documents(system).items():
        body = json.loads(item["body"]["S"])
        found = dict(objects_in(body))
        for each in found.values():
            each[LATER] = 1
        marked[key] = set(found)
        later = item | {"body": {"S": json.dumps(body)}, LATER: {"N": "1"}}
        system.store.client.put_item(TableName=NAME, Item=later)
    system.cache.clear()
    return marked


def lost(system, marked):
    for key, item in documents(system).items():
        if key in marked and not key[0].startswith(QUEUES):
            now = dict(objects_in(json.loads(item["body"]["S"]))) | {"the item": item}
            yield from ((key, path) for path in {*marked[key], "the item"} if LATER not in now[path])


def test_a_season_is_played_through_and_no_unknown_field_is_lost():
    with short_games(), deployment() as masters:
        system, player = masters.system, {"player_id": "p02"}

        def tell(number):
            masters.send(
                {"id": f"game-{number}", "type": "challenge_game", "place": 1, **player},
                {"id": f"flag-{number}", "type": "flag", "player_id": "p99"},
                {"id": f"name-{number}", "type": "player", "name": str(number), **player},
            )

        def decline():
            assert masters.runtime.request("DELETE", "/v1/seasons/3/seat", player="p01").status == 200

        masters.invite(12)
        tell(1)
        steps = (lambda: tell(2), decline, lambda: masters.run_to(0, 18, 1), lambda: masters.run_to(2))
        for step in steps:
            marked = run_a_later_release(system)
            step()
            assert list(lost(system, marked)) == []
        assert masters.weekend.ending == "completed"
        run_a_later_release(system)
        assert len(masters.rewards()) == 11
        assert {masters.get(page).status for page in ("record", "finals", "roster")} == {200}


def test_a_season_s_rules_open_with_a_setting_that_this_release_lacks(system):
    body = json.dumps({"move_seconds": 15, LATER: 1})
    item = {"pk": {"S": "SEASON#3"}, "sk": {"S": "RULES"}, "body": {"S": body}, "version": {"N": "1"}}
    system.store.client.put_item(TableName=NAME, Item=item)
    assert rules_of(system, 3).move_seconds == 15
    assert parse(Rules, system.store.get(Key("SEASON#3", "RULES"))).model_extra == {LATER: 1}


def test_a_misspelt_setting_or_field_is_still_refused(system, monkeypatch):
    monkeypatch.setenv("MASTERS_RULES", '{"move_secs": 15}')
    with pytest.raises(ValidationError, match="move_secs: Extra inputs"):
        Settings(**system.settings.model_dump(exclude={"rules"}))
    with pytest.raises(ValidationError, match="hours: Extra inputs"):
        Roster(season=3, saturday="2026-04-04", claims=(), vote_closes_at=0, least_notice=0, hours=18)
