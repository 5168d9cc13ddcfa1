import base64
import json
from datetime import datetime

from chalicelib.local.account import NAME
from tests.compatibility.test_released_formats import frozen


def event(id_, kind, player="p01", **fields):
    return {"id": id_, "type": kind, "player_id": player, **fields}


def reasons(reply):
    return {row["event_id"]: row["why not"] for row in reply["events"]}


def test_each_event_says_whether_it_counted_and_why_not(masters, ops):
    masters.clock.move_to(masters.at(-11, 12))
    masters.send(
        event("prize", "league_prize", coins=500),
        event("wrong", "league_prize", coins=9),
        event("undo", "void", target_id="wrong"),
        event("early", "void", target_id="overtaken"),
        event("overtaken", "challenge_win"),
        event("theirs", "league_prize", "p02", coins=7),
        event("stray", "void", target_id="theirs"),
        event("payout", "masters_prize", coins=2_000_000),
        event("c0", "challenge_game", place=1),
        *(event(f"c{n}", "challenge_entry", bars=5) for n in (1, 2)),
        *(event(f"c{n}", "challenge_game", place=1) for n in (3, 4, 5, 6)),
        event("c7", "challenge_win"),
        event("d0", "challenge_entry", "p02", bars=5),
        *(event(f"d{n}", "challenge_game", "p02", place=1) for n in (1, 2, 3)),
    )
    masters.run_to(-5, 11)
    late = event("late", "league_prize", coins=800, at=masters.at(-7).isoformat())
    masters.runtime.request("POST", "/v1/events", {"events": [late]}, host=True)
    reply = ops("player", player_id="p01")
    assert {id_: why and why.split()[:3] for id_, why in reasons(reply).items()} == {
        **dict.fromkeys(("prize", "undo", "early", "c1", "c3", "c4", "c5")),
        **{id_: ["Voided."] for id_ in ("wrong", "overtaken")},
        "stray": ["It", "names", "a"],
        "payout": ["Entry", "fees", "and"],
        "c0": ["No", "entry", "came"],
        "c2": ["The", "day", "already"],
        "c6": ["Only", "a", "day's"],
        "c7": ["The", "day", "was"],
        "late": ["Late:", "it", "came"],
    }
    assert [row["points"] for row in reply["points"]] == [120]
    draws = ops("player", player_id="p02")["rewards"]
    assert [row["acknowledged by the game"] for row in draws] == ["not yet"]
    for row in reply["events"]:
        assert ops("event", event_id=row["event_id"])["event"] == [{"player_id": "p01", "name": None, **row}]


def test_pages_give_each_event_once_and_cost_the_same_among_more_players(masters, ops):
    masters.send(*(event(f"e{n}", "league_prize", coins=n) for n in range(1, 8)))
    read = []

    def count(call, perform):
        reply = perform()
        read.append(len(reply.body) if call.service == "dynamodb" else 0)
        return reply

    def walk():
        masters.system.cache.clear()
        read.clear()
        pages = [ops("player", player_id="p01", limit=3)]
        while cursor := pages[-1]["next"]:
            pages.append(ops("player", player_id="p01", limit=3, cursor=cursor))
        return [row["coins"] for page in pages for row in page["events"]], list(read)

    masters.runtime.account.emulators.interceptors.append(count)
    alone = walk()
    assert alone[0] == [7, 6, 5, 4, 3, 2, 1]
    masters.send(
        *(event(f"{kind}{n}", kind, f"q{n}", coins=5) for n in range(20) for kind in ("league_prize", "flag"))
    )
    assert walk() == alone
    assert ops("player", player_id="p01", cursor="x")["error"]["code"] == "bad_cursor"


def test_a_league_prize_that_counts_is_still_three_writes(masters):
    sizes = []
    masters.watch("TransactWriteItems", lambda call: sizes.append(len(call.json["TransactItems"])))
    masters.send(event("prize", "league_prize", coins=500))
    assert sizes == [3]


def test_the_standing_flags_are_paged_and_leave_out_those_lifted_or_voided(masters, ops):
    masters.send(*(event(f"f{n}", "flag", f"p{n}", reason=f"why {n}") for n in range(5)))
    masters.send(event("u", "unflag", "p1"), event("v", "void", "p3", target_id="f3"))
    first = ops("flags", limit=2)
    second = ops("flags", limit=2, cursor=first["next"])
    assert [(row["event_id"], row["reason"]) for row in first["flags"] + second["flags"]] == [
        (f"f{n}", f"why {n}") for n in (0, 2, 4)
    ]
    assert second["next"] is None


def test_a_timeline_names_no_card_that_is_still_in_a_hand(masters, ops):
    table_id = masters.lock(18).run_to(0, 18, 3.3).under_way.tables[0].id
    table, told = masters.runtime.engine.tables[table_id], json.dumps(ops("table", table_id=table_id))
    held = [card for hand in table.game.deal.hands for card in hand]
    played = [moved.move for moved in table.moves if isinstance(moved.move, str)]
    assert held
    assert played
    assert all(f"Played {card}" in told for card in played)
    assert not [card for card in held if card in told]
    first = ops("table", table_id=table_id, limit=4)
    rest = ops("table", table_id=table_id, cursor=first["next"])
    assert first["timeline"] + rest["timeline"] == json.loads(told)["timeline"]


def test_what_the_first_release_stored_is_listed_or_said_to_be_missing(runtime):
    stored, system = json.loads(frozen("stored", 1)), runtime.system
    for start in range(0, len(stored["items"]), 25):
        puts = [{"PutRequest": {"Item": item}} for item in stored["items"][start : start + 25]]
        system.store.client.batch_write_item(RequestItems={NAME: puts})
    for key, body in stored["objects"].items():
        system.bucket.put(key, base64.b64decode(body))
    system.cache.clear()
    runtime.clock.move_to(datetime.fromisoformat(stored["now"]))
    records = [item for item in stored["items"] if item["pk"]["S"].startswith("MAIL#")]
    own = {item["pk"]["S"][5:] for item in records if json.loads(item["body"]["S"])["player_id"] == "p005"}
    reply = runtime.invoke("look", {"action": "player", "player_id": "p005"})
    assert len(own) >= 3
    assert {row["mail_id"] for row in reply["mail"]} == own
    assert [row["event_id"] for row in runtime.invoke("look", {"action": "flags"})["flags"]] == ["e1094"]
    assert [row["state"] for row in reply["awards"]] == ["held"]
    assert {row["type"] for row in reply["events"]} >= {"league_prize", "flag"}
    assert "old voids" in reply["not listed"]
