"""Each thing an operator can do to a weekend, against the running state machine."""

from datetime import date, timedelta

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.tables.service import load_table, open_tables
from tests.support import operator
from tests.support.weekends import PLAYERS

NEXT_WEEK = date(2026, 4, 11)


def twice(masters, action, *arguments):
    """The second time must write nothing."""
    action(masters.system, 3, *arguments)
    masters.runtime.run_until(masters.clock.now())
    before = masters.weekend, masters.get("roster").json
    action(masters.system, 3, *arguments)
    assert (masters.weekend, masters.get("roster").json) == before


def open_ids(masters):
    return [table.id for table in open_tables(masters.system)]


def cards(masters, table_id):
    return load_table(masters.system, table_id).game.finished[0].hands


def test_a_round_is_replayed_overnight_although_the_next_is_seated(masters):
    before = masters.lock(13).run_to(1, 9)
    assert before.round(3).tables
    twice(masters, operator.replay_round, 2)
    assert (masters.engine_tasks(), masters.get("finals").json["rounds"][2]["tables"]) == (2, [])
    after = masters.run_to(1, 22)
    assert [table.seats for table in after.round(2).tables] == [t.seats for t in before.round(2).tables]
    assert after.round(2).started_at == masters.at(1, 9, 10)
    assert cards(masters, "s3-r2-t1-d2") != cards(masters, "s3-r2-t1")
    assert after.round(3).tables[0].seats != before.round(3).tables[0].seats
    assert masters.verified_record()["rounds"][1]["tables"][0]["id"] == "s3-r2-t1-d2"
    assert masters.executions() == ["ABORTED", "SUCCEEDED"]


def test_the_grand_final_can_be_replayed_until_it_is_scored_and_pays_once(masters):
    masters.lock(7).run_to(1, 20, 41)
    twice(masters, operator.replay_round, 5)
    assert (open_ids(masters), load_table(masters.system, "s3-r5-t1").closed) == ([], True)
    masters.run_to(1, 20, 52)
    assert (open_ids(masters), masters.rewards()) == (["s3-r5-t1-d2"], [])
    masters.run_to(1, 22)
    with pytest.raises(NotNow, match="it was completed"):
        operator.replay_round(masters.system, 3, 5, replay=2)
    assert (masters.verified_record()["state"], len(masters.rewards())) == ("completed", 7)


def test_one_table_is_restarted_while_the_others_keep_their_cards(masters):
    seats = masters.lock(13).run_to(0, 18, 1).round(1).tables[1].seats
    kept, notices = masters.weekend.round(1).tables[0].commitment, masters.notices()
    twice(masters, operator.restart_table, "s3-r1-t2")
    assert open_ids(masters) == ["s3-r1-t1", "s3-r1-t2-d2", "s3-r1-t3"]
    assert sorted((n["player_id"], n["table_id"]) for n in notices) == [
        (p, "s3-r1-t2-d2") for p in seats if p in PLAYERS
    ]
    assert len(masters.run_to(0, 19).played) == 1
    assert masters.get("tables/s3-r1-t1").json["shuffle"]["commitment"] == kept
    assert masters.get("tables/s3-r1-t2").status == 404


def test_a_pending_lock_is_postponed_with_the_whole_weekend(masters):
    masters.invite(2)
    twice(masters, operator.postpone, NEXT_WEEK)
    masters.clock.move_to(masters.at(0, 18))
    assert masters.run_to(0, 18) is None
    masters.clock.move_to(masters.at(7, 12))
    assert masters.run_to(7, 12).starts_at(1) == masters.at(7, 18)


def test_sunday_is_postponed_while_round_2_plays_on(masters):
    masters.lock(2).run_to(0, 19, 21)
    mail_before = len(masters.runtime.account.sent_mail())
    twice(masters, operator.postpone, NEXT_WEEK)
    assert len(masters.runtime.account.sent_mail()) == mail_before + 2
    assert (len(masters.run_to(1, 18, 1).played), masters.engine_tasks(), open_ids(masters)) == (2, 0, [])
    masters.clock.move_to(masters.at(8, 12))
    masters.run_to(8, 22)
    record = masters.verified_record()
    assert [played["scheduled_at"][:10] for played in record["rounds"]] == ["2026-04-04"] * 2 + [
        "2026-04-12"
    ] * 3
    assert record["results"][0]["prize"]["vip_dates"][0] == "2026-04-14"


@pytest.mark.parametrize("moment", [(-5, 12), (0, 13), (0, 18, 1)], ids=["unlocked", "locked", "in round 1"])
def test_a_cancelled_weekend_pays_nothing_and_tells_its_players(masters, moment):
    (masters.invite if moment[0] < 0 else masters.lock)(2).run_to(*moment)
    mail_before = len(masters.runtime.account.sent_mail())
    twice(masters, operator.cancel)
    assert (open_ids(masters), masters.engine_tasks()) == ([], 0)
    masters.run_to(0, 19)
    assert (masters.verified_record()["state"], masters.get("roster").json["cancelled"]) == (
        "cancelled",
        True,
    )
    assert (masters.rewards(), len(masters.runtime.account.sent_mail())) == ([], mail_before + 2)
    assert "RUNNING" not in masters.executions()


def test_an_abandoned_weekend_is_paid_by_the_order_so_far(masters):
    masters.lock(12).run_to(1, 18, 1)
    order = [row["player_id"] for row in masters.get("finals").json["order"]]
    twice(masters, operator.abandon)
    record = masters.verified_record()
    assert (record["state"], len(record["rounds"])) == ("abandoned", 2)
    assert [result["player_id"] for result in record["results"]] == order
    assert (len(masters.rewards()), open_ids(masters), masters.executions()) == (12, [], ["ABORTED"])
    assert masters.engine_tasks() == 0


def test_a_weekend_that_is_abandoned_long_after_its_hold_gives_no_vip_day_in_the_past(masters):
    masters.lock(2).run_to(0, 23)
    operator.hold(masters.system, 3)
    masters.clock.move_to(masters.at(12, 10))
    operator.abandon(masters.system, 3)
    assert {reward["prize"]["vip_dates"][0] for reward in masters.rewards()} == {"2026-04-21"}
    assert masters.verified_record()["state"] == "abandoned"


def test_there_is_no_weekend_to_change_before_the_lock(masters):
    with pytest.raises(NotNow, match="no weekend until its roster locks"):
        operator.abandon(masters.system, 3)


def test_the_next_wake_up_follows_through_a_change_whose_function_died(masters, monkeypatch):
    masters.lock(2).run_to(0, 18, 1)
    with monkeypatch.context() as patched:
        patched.setattr("chalicelib.tournament.workflow.service.advance", lambda system, season: 1 / 0)
        operator.replay_round(masters.system, 3, 1)
    assert len(open_ids(masters)) == 3
    masters.runtime.run_until(masters.clock.now() + timedelta(minutes=1))
    assert (open_ids(masters), masters.executions().count("RUNNING")) == ([], 1)
