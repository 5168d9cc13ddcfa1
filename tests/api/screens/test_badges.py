"""Anchors beside names, and many profile cards in one call."""

from datetime import timedelta

import pytest

from tests.support.operator import release_prize, void_prize
from tests.support.phone import Phone
from tests.support.weekends import PLAYERS, deployment, short_games


@pytest.fixture
def masters():
    """Four humans have played the finals, all flagged after the lock, so every prize is held."""
    with short_games(), deployment() as masters:
        masters.lock(4).run_to(0, 13)
        masters.send(*({"id": f"flag-{p}", "type": "flag", "player_id": p} for p in PLAYERS[:4]))
        masters.run_to(1, 23)
        yield masters


def test_a_held_prize_shows_to_others_like_any_other_and_one_call_gives_a_lobby_its_cards(masters):
    phone = Phone(masters.runtime)
    gold, voided, held, fourth = (row["player_id"] for row in masters.get("finals").json["order"][:4])
    for player in (gold, fourth):
        release_prize(masters.system, 3, player)
    void_prize(masters.system, 3, voided)

    asked = [held, "stranger", gold, voided, fourth, gold]
    cards = phone.get(f"/v1/players?ids={','.join(asked)}")["players"]
    assert cards == [phone.get(f"/v1/players/{player}") for player in asked]
    assert [card["anchor"] for card in cards] == ["bronze", None, "gold", None, None, "gold"]
    assert [len(card["keepsakes"]) for card in cards] == [1, 0, 1, 0, 1, 1]
    assert len(phone.get(f"/v1/players?ids={gold}")["players"]) == 1
    for_one = len(phone.calls)
    phone.get(f"/v1/players?ids={','.join([gold, fourth, *map(str, range(98))])}")
    assert len(phone.calls) == for_one

    own = [phone.get("/v1/me/card", player)["held"] for player in (gold, voided, held)]
    assert [[each["metal"] for each in shown] for shown in own] == [[], [], ["bronze"]]
    assert [each["player_id"] for each in phone.get("/v1/winners")["winners"][0]["podium"]] == [gold, held]

    finals = phone.get("/v1/seasons/3/finals")
    final_table = finals["rounds"][-1]["tables"][0]["players"]
    for rows in (finals["order"], final_table, phone.get("/v1/seasons/3/roster")["seats"]):
        assert {row["player_id"]: row["anchor"] for row in rows if row["anchor"]} == {
            gold: "gold",
            held: "bronze",
        }
    assert phone.get("/v1/me", gold)["anchor"] == "gold"
    assert phone.calls.count("anchors") == 2
    masters.clock.move_to(masters.clock.now() + timedelta(seconds=1))
    assert (phone.get("/v1/me", gold)["anchor"], phone.calls.count("anchors")) == ("gold", 0)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "ids: Field required"),
        ("?ids=a,,b", "1 to 128 characters"),
        (f"?ids={'x' * 129}", "1 to 128 characters"),
        (f"?ids={','.join(map(str, range(101)))}", "up to 100 players"),
    ],
    ids=["none", "empty", "long", "many"],
)
def test_a_bad_list_of_ids_is_refused_with_its_cause(api, query, cause):
    reply = api("GET", f"/v1/players{query}")
    assert (reply.status, cause in reply.json["error"]["message"]) == (400, True)
