"""Whole weekends through the real handlers, state machine and engine."""

from contextlib import nullcontext
from datetime import date, datetime, timedelta

import pytest

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.unit_of_work import transact
from chalicelib.tables.service import open_tables, pause_table, resume_table
from chalicelib.tournament.advance import agenda, open_seasons
from chalicelib.tournament.finals.agenda import agenda as finals_agenda
from chalicelib.tournament.finals.store import load_finals
from tests.support.inboxes import Inboxes
from tests.support.weekends import PLAYERS, deployment, short_games


def openings(record):
    starts = [{table["started_at"] for table in played["tables"]} for played in record["rounds"]]
    return [datetime.fromisoformat(start).astimezone(BUCHAREST) for [start] in starts]


@pytest.mark.parametrize(("humans", "deals"), [(18, 1), (7, 30), (1, 1)])
def test_every_human_is_placed_above_every_bot_and_wins_one_prize(humans, deals):
    with short_games() if deals == 1 else nullcontext(), deployment() as masters:
        masters.invite(humans).clock.move_to(masters.at(0, 12))
        masters.run_to(1, 23)
        record = masters.verified_record()
        assert (record["state"], masters.executions()) == ("completed", ["SUCCEEDED"])
        assert [len(table["deals"]) for each in record["rounds"] for table in each["tables"]] == [deals] * 11
        assert [result["bot"] for result in record["results"]] == [False] * humans + [True] * (18 - humans)
        prizes = {result["player_id"]: result["prize"] for result in record["results"] if "prize" in result}
        assert [(r["player_id"], r["prize"]) for r in masters.rewards()] == sorted(prizes.items())
        assert sorted(prizes) == PLAYERS[:humans]
        assert record["results"][0]["prize"] == {
            "bars": 2000,
            "coins": 25_000_000,
            "vip_dates": [f"2026-04-{day:02}" for day in (7, 9, 10, 11, 12, 14, 16)],
            "coffee": {"kind": "espresso", "count": 10},
            "keepsake": "anchor",
        }
        assert "example.com" not in str(record)
        assert "Name" not in str(record)
        assert (masters.engine_tasks(), list(open_seasons(masters.system))) == (0, [4])


def test_with_no_human_the_weekend_is_cancelled_and_nothing_runs(masters):
    masters.invite(0).clock.move_to(masters.at(0, 12))
    masters.run_to(0, 18)
    record = masters.verified_record()
    assert (record["state"], record["rounds"], record["results"]) == ("cancelled", [], [])
    assert masters.get("finals").json["state"] == "cancelled"
    assert (masters.executions(), masters.rewards(), masters.engine_tasks()) == ([], [], 0)
    assert all(step.done for step in agenda(masters.system, 3))


@pytest.mark.parametrize(
    ("first_monday", "offsets"),
    [(date(2025, 12, 29), ("+0200", "+0300")), (date(2026, 7, 27), ("+0300", "+0200"))],
)
def test_rounds_keep_their_wall_clock_times_when_the_clocks_change(first_monday, offsets):
    saturday, sunday = offsets
    with short_games(), deployment(first_monday) as masters:
        masters.lock(2).run_to(2)
        assert [f"{start:%a %H:%M%z}" for start in openings(masters.verified_record())] == [
            f"Sat 18:00{saturday}",
            f"Sat 19:20{saturday}",
            f"Sun 18:00{sunday}",
            f"Sun 19:20{sunday}",
            f"Sun 20:40{sunday}",
        ]


def test_a_round_that_overruns_holds_back_the_next_and_keeps_the_engine_up_however_late(masters):
    masters.lock(2).run_to(0, 18, 1)
    transact(masters.system, pause_table, "s3-r1-t2")
    weekend = masters.run_to(1, 4)
    assert (weekend.under_way.unscored, weekend.attempt, masters.engine_tasks()) == (["s3-r1-t2"], 1, 2)
    steps = finals_agenda(load_finals(masters.system, 3), masters.at(-5, 10), masters.clock.now())
    assert [step for step in steps if not step.done and step.due_at < masters.at(1, 4)] == []
    transact(masters.system, resume_table, "s3-r1-t2")
    weekend = masters.run_to(1, 5)
    assert weekend.round(2).started_at == weekend.round(1).ended_at > masters.at(1, 4)
    assert (len(weekend.played), masters.engine_tasks(), open_tables(masters.system)) == (2, 0, [])


def test_the_engine_runs_only_from_well_before_a_days_first_round_until_its_last_table_ends(masters):
    scaled = []
    masters.watch(
        "UpdateService", lambda call: scaled.append((masters.clock.now(), call.json["desiredCount"]))
    )
    masters.lock(2)
    for sweep in [(0, 18, 30), (0, 19, 30), (1, 18, 30), (1, 19, 30), (1, 20, 50)]:
        weekend = masters.run_to(*sweep)
    moments, tasks = zip(*scaled, strict=True)
    assert (tasks, moments[::2]) == ((2, 0, 2, 0), (masters.at(0, 16, 30), masters.at(1, 16, 30)))
    assert weekend.round(2).ended_at <= moments[1] <= masters.at(0, 19, 30)
    assert weekend.round(5).ended_at <= moments[3] <= masters.at(1, 20, 50)


def test_a_service_that_was_created_with_a_task_is_scaled_to_zero(masters):
    name = masters.system.settings.engine_service
    masters.system.client("ecs").update_service(cluster=name, service=name, desiredCount=1)
    masters.runtime.run_until(masters.clock.now() + timedelta(minutes=1))
    assert masters.engine_tasks() == 0


def test_each_human_is_told_once_as_their_table_opens_and_when_the_prize_is_ready(masters):
    masters.lock(7)
    notices, inboxes = masters.notices(), Inboxes(masters.runtime.account)
    weekend = masters.run_to(2)
    assert sorted(
        (n["at"], n["table_id"], n["player_id"]) for n in notices if n["kind"] == "table_opens"
    ) == sorted(
        (played.started_at, table.id, player)
        for played in weekend.rounds
        for table in played.tables
        for player in table.seats
        if player in PLAYERS
    )
    ready = sorted((n["player_id"], n["reward_id"]) for n in notices if n["kind"] == "reward_ready")
    assert ready == [(reward["player_id"], reward["id"]) for reward in masters.rewards()]
    assert [inboxes.kinds[player].count("result") for player, _ in ready] == [1] * 7
