"""An operator starts from a nickname, and is warned of what a change leads to."""

from datetime import timedelta

import pytest

from chalicelib.core.aws.store import Delete
from chalicelib.ops.actions import ACTIONS
from chalicelib.tournament.players import name_backfill
from chalicelib.tournament.players.name_index import name_key
from tests.ops.test_tickets import ses_says
from tests.support.weekends import short_games

NAMES = {"a": "Ștefan", "b": "stefania", "c": "ŞTEF  cel Mare", "d": "Ёжик", "e": "Łukasz", "f": "\u202eতুরুপ"}


def name(masters, names):
    masters.send(
        *(
            {"id": f"{id_}-{text}", "type": "player", "player_id": id_, "name": text}
            for id_, text in names.items()
        )
    )


def found(ops, start, **paging):
    return "".join(row["player_id"] for row in ops("find", name=start, **paging)["players"])


def test_a_name_is_found_by_its_start_whatever_the_case_and_accents(masters, ops):
    name(masters, NAMES)
    starts = ("stef", "ȘTEFAN", "stef cel", "ежи", "luk", "তুরু", "tefan")
    assert [found(ops, start) for start in starts] == ["cab", "ab", "c", "d", "e", "f", ""]
    assert found(ops, "stef", limit=2) == "ca"
    assert found(ops, "stef", cursor=ops("find", name="stef", limit=2)["next"]) == "b"
    assert ops("find", name="\u200b")["error"]["code"] == "bad_input"


def test_an_old_name_and_an_erased_name_leave_the_index(masters, ops):
    name(masters, NAMES)
    masters.run_to(-11)
    name(masters, {"a": "Ana"})
    masters.send({"id": "gone", "type": "erase", "player_id": "b"})
    assert (found(ops, "stef"), found(ops, "ana")) == ("c", "a")
    assert len(masters.system.store.keys("NAMES#s")) == 1


def test_a_search_reads_only_the_names_that_it_shows(masters, ops):
    name(masters, {f"p{number}": f"Ana {number}" for number in range(60)})
    queries = []
    masters.watch("Query", lambda call: queries.append(call.json["Limit"]))
    masters.watch("Scan", lambda call: pytest.fail("A search must not scan the table."))
    assert len(ops("find", name="ana", limit=5)["players"]) == 5
    assert queries == [6]


def test_names_stored_without_an_entry_are_indexed_in_bounded_steps(masters, ops, monkeypatch):
    name(masters, NAMES)
    masters.system.store.write(*(Delete(name_key(id_, text)) for id_, text in NAMES.items()))
    masters.send({"id": "gone", "type": "erase", "player_id": "b"})
    monkeypatch.setattr(name_backfill, "ITEMS_A_PAGE", 3)
    monkeypatch.setattr(name_backfill, "PAGES_A_RUN", 2)
    assert found(ops, "stef") == ""
    name_backfill.backfill_names(masters.system)
    assert "still being indexed" in ops("find", name="stef")["note"]
    for _ in range(10):
        name_backfill.backfill_names(masters.system)
    assert (found(ops, "stef"), found(ops, "luk"), ops("find", name="stef")["note"]) == ("ca", "e", None)


def test_every_action_refuses_a_nickname_typed_as_an_id(masters, ops):
    name(masters, NAMES)
    for action, model in ACTIONS.items():
        for field in {"player_id", "players"} & model.model_fields.keys():
            reply = ops(action, **model.example | {field: "Ștefan"})
            assert reply["error"]["code"] == "no_such_player", action
    assert ops("flags")["flags"] == []


def test_a_player_with_one_result_and_no_profile_can_be_flagged(masters, ops):
    masters.send({"id": "won", "type": "league_prize", "player_id": "quiet", "coins": 1})
    assert ops("flag", player_id="quiet")["outcome"] == "done"


def test_a_name_is_shown_and_never_audited(masters, ops):
    name(masters, NAMES)
    assert ops("flag", player_id="f")["effect"].startswith("Player f (তুরুপ) is flagged")
    assert "(তুরুপ)" in ops("status")["audit"][0]
    name(masters, {"user 7": "Ana"})
    assert ops("flag", player_id="user 7", confirm=False)["effect"].startswith("Player user 7 (Ana) is")
    masters.send({"id": "gone", "type": "erase", "player_id": "f"})
    assert "তুরুপ" not in str(ops("status"))


def test_previews_warn_of_what_follows(masters, ops):
    def effect(action, **fields):
        return ops(action, confirm=False, **fields)["effect"]

    players = [f"p{number:02}" for number in range(1, 23)]
    masters.clock.move_to(masters.at(-6, 20))
    masters.sign_up(players)
    masters.send(*({"id": f"won-{id_}", "type": "challenge_win", "player_id": id_} for id_ in players))
    masters.run_to(-5, 10)
    assert "no reserve gets a turn" in effect("extend-deadline", season=3, to="Sat 2026-04-04 12:00")
    assert "only 1 h 30 min" in effect("extend-deadline", season=3, to="Sat 2026-04-04 10:30")
    assert "reserve" not in effect("extend-deadline", season=3, to="Thu 2026-04-02 10:00")
    wrong_day = ops("extend-deadline", season=3, to="Thu 2026-04-03 10:00")
    assert wrong_day["error"]["message"] == "to: 2026-04-03 is a Friday"

    assert "already failed" not in effect("resend-mail", player_id="p01")
    [mail] = ops("player", player_id="p01")["mail"]
    ses_says(
        masters, mail["mail_id"], "Bounce", bounce={"bounceType": "Permanent", "bounceSubType": "NoEmail"}
    )
    assert "already failed" in effect("resend-mail", player_id="p01")
    masters.send({"id": "mended", "type": "player", "player_id": "p01", "email": "right@example.com"})
    assert "already failed" not in effect("resend-mail", player_id="p01")

    for player in players[1:18]:
        masters.runtime.request("PUT", "/v1/seasons/3/seat", {"hour": 18}, player=player)
    ops("flag", player_id="p19")
    assert "reinstate" not in effect("unflag", player_id="p19")
    masters.run_to(-3, 22, 1)
    assert "`reinstate` them" in effect("unflag", player_id="p19")
    assert [(row["name"], row["state"]) for row in ops("roster")["reserves"]] == [
        ("Name p19", "passed over, flagged"),
        ("Name p21", "in line"),
        ("Name p22", "in line"),
    ]


def test_the_finished_deals_of_a_running_table_can_be_seen_and_no_other(masters, ops):
    with short_games((2, 8, 8)):
        masters.lock(1).run_to(0, 18)
        while not (
            tables := [table for table in masters.runtime.engine.tables.values() if table.game.finished]
        ):
            masters.runtime.run_until(masters.clock.now() + timedelta(seconds=10))
        table = tables[0]
        shown = ops("table", table_id=table.id, deal=1)
        assert "has not ended" in shown["table"]
        assert [tuple(row["hand"].split()) for row in shown["finished deals"]] == list(
            table.game.finished[0].hands
        )
        assert ops("table", table_id=table.id, deal=2)["error"]["code"] == "deal_not_over"
