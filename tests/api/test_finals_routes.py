import pytest

from chalicelib.core.unit_of_work import transact
from chalicelib.tables.service import pause_table
from tests.support.operator import release_prize, void_prize
from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


def test_before_the_lock_the_finals_are_pending_and_there_is_no_record(masters):
    assert (masters.get("finals").json["state"], masters.get("finals").json["rounds"]) == ("pending", [])
    assert (masters.get("record").status, masters.get("tables/s3-r1-t1").status) == (409, 404)


def test_the_finals_show_each_table_as_it_ends_and_no_card_before(masters):
    masters.lock(7)
    finals = masters.get("finals").json
    assert (finals["state"], [len(each["tables"]) for each in finals["rounds"]]) == (
        "scheduled",
        [3, 0, 0, 0, 0],
    )
    masters.run_to(0, 18, 1)
    unfinished = masters.weekend.round(1).table_of("p01").id
    transact(masters.system, pause_table, unfinished)
    masters.run_to(0, 19)
    finals = masters.get("finals").json
    assert (finals["state"], finals["rounds"][0]["state"], finals["cut"]) == ("running", "live", 10)
    assert (finals["cut_round"], finals["rounds"][1]["after_tables"]) == (2, [unfinished])
    for table in finals["rounds"][0]["tables"]:
        ended = table["id"] != unfinished
        assert table["state"] == ("ended" if ended else "live")
        assert table["watch_url"].endswith(f"/{table['id']}/watch")
        assert table["play_url"].endswith(f"/{table['id']}/play")
        pending = {row["player_id"]: row["pending_points"] for row in finals["order"]}
        assert [pending[player] for player in table["seats"]] == [seat["points"] for seat in table["players"]]
        assert {seat["points"] for seat in table["players"]} == (set(range(6)) if ended else {None})
        assert masters.get(f"tables/{table['id']}").status == (200 if ended else 409)
    assert masters.get("record").status == 409


def test_the_finals_give_running_points_the_cut_and_in_the_end_the_records_results(masters):
    masters.lock(12).run_to(1)
    finals = masters.get("finals").json
    assert [row["out_after"] for row in finals["order"]] == [None] * 10 + [2] * 8
    assert (finals["cut"], finals["results"], sum(row["points"] for row in finals["order"])) == (8, [], 90)
    assert {row["name"] for row in finals["order"]} == {None, *(f"Name p{n:02}" for n in range(1, 13))}
    masters.run_to(2)
    finals, record = masters.get("finals").json, masters.verified_record()
    assert (finals["state"], finals["cut"], finals["results"]) == ("completed", None, record["results"])
    assert [row["player_id"] for row in finals["order"]] == [row["player_id"] for row in record["results"]]
    assert masters.get("tables/s3-r5-t1").json == record["rounds"][4]["tables"][0]


def test_the_record_never_shows_that_a_prize_is_or_was_held(masters):
    def states():
        results = sorted(masters.verified_record()["results"][:3], key=lambda result: result["player_id"])
        return [(result["prize_state"], result["prize"]["vip_dates"][0]) for result in results]

    masters.lock(3).run_to(0, 13)
    masters.send(
        *({"id": f"flag-{player}", "type": "flag", "player_id": player} for player in ("p01", "p02"))
    )
    masters.run_to(2)
    assert states() == [("awarded", "2026-04-07")] * 3
    while_held = masters.get("record").json
    masters.run_to(5)
    masters.send({"id": "moved", "type": "player", "player_id": "p01", "vip_weekdays": ["mon", "tue"]})
    release_prize(masters.system, 3, "p01")
    assert masters.rewards()[0]["prize"]["vip_dates"][0] == "2026-04-15"
    assert masters.get("record").json == while_held
    assert masters.get("finals").json["results"] == while_held["results"]
    void_prize(masters.system, 3, "p02")
    assert states() == [("awarded", "2026-04-07"), ("voided", "2026-04-07"), ("awarded", "2026-04-07")]
    assert [reward["player_id"] for reward in masters.rewards()] == ["p01", "p03"]
