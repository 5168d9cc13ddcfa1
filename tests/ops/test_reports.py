import csv
import io
import json
import logging

import pytest

from chalicelib.core.log import log
from chalicelib.local.loopback import HttpReply
from chalicelib.ops.health import CHECKS, publish_metrics, troubles


@pytest.fixture
def ringing(masters):
    """The alarms that would ring. moto runs no task, so the test says how many there are."""

    def tasks(call, perform):
        reply = perform()
        if call.operation != "DescribeServices":
            return reply
        body = json.loads(reply.body)
        body["services"][0]["runningCount"] = ringing.tasks
        return HttpReply(200, {}, json.dumps(body).encode())

    def ringing():
        return {metric for metric, found in troubles(masters.system).items() if found} - {"FailingFeed"}

    ringing.tasks = 2
    masters.runtime.account.emulators.interceptors.append(tasks)
    return ringing


def test_each_alarm_rings_when_its_harm_happens_and_not_before(masters, ops, ringing):
    masters.invite(3)
    assert ringing() == set()
    masters.clock.move_to(masters.at(-3, 22, 10))
    assert ringing() == {"OverdueSteps"}
    assert ops("status")["stuck"][0] == "Season 3: close the vote was due on Wed 2026-04-01 22:00."
    masters.run_to(0, 16, 59)
    ringing.tasks = 0
    assert ringing() == set()
    masters.run_to(0, 17)
    assert ringing() == {"EngineMissing"}
    ringing.tasks = 2
    masters.run_to(0, 18, 1)
    assert ringing() == set()
    masters.clock.move_to(masters.at(0, 18, 6))
    assert ringing() == {"StalledTables"}
    masters.send({"id": "gone", "type": "erase", "player_id": "p01"})
    masters.run_to(1, 23)
    assert ringing() == {"FailedMail"}
    masters.run_to(2, 23)
    assert ringing() == {"FailedMail", "UnpaidRewards"}


def test_tasks_that_run_but_fail_their_health_check_are_no_engine(masters, ringing):
    def reach(url):
        assert url == "http://127.0.0.1:8001/health"
        if not answers.pop(0):
            raise ConnectionError("HTTP 503")

    masters.lock(2).run_to(0, 17)
    masters.system.reach, answers = reach, [False, True, False, False]
    assert "EngineMissing" not in ringing()
    assert troubles(masters.system)["EngineMissing"] == [
        "Season 3: a round is on or near, and no engine task is healthy, with 2 running (HTTP 503)."
    ]


def test_a_round_that_no_human_joins_rings_until_one_does(masters, ringing):
    table = masters.lock(18).run_to(0, 18, 3.3).under_way.tables[0]
    assert "RoundsWithoutHumans" in ringing()
    masters.runtime.engine.join(table.id, table.seats[0])
    assert "RoundsWithoutHumans" not in ringing()


def test_metrics_are_one_log_line_in_cloudwatchs_embedded_format(masters):
    masters.clock.move_to(masters.at(-5, 1))
    lines = io.StringIO()
    handler = logging.StreamHandler(lines)
    handler.setFormatter(log.registered_formatter)
    log.addHandler(handler)
    publish_metrics(masters.system)
    log.removeHandler(handler)
    line = json.loads(lines.getvalue().splitlines()[-1])
    (declared,) = line["_aws"]["CloudWatchMetrics"]
    assert declared["Namespace"] == "WhistMasters"
    assert set(declared["Dimensions"][0]) == {"service", "deployment"}
    assert [metric["Name"] for metric in declared["Metrics"]] == [*CHECKS, "NewFaults"]
    assert (line["service"], line["deployment"], line["FailedMail"]) == ("masters", "masters-local", [0])
    assert line["OverdueSteps"][0] > 0


def test_exports_open_in_a_spreadsheet_with_names_as_text(masters, ops):
    masters.invite(2).run_to(-5, 11)
    masters.send({"id": "n", "type": "player", "player_id": "p01", "name": '=HYPERLINK("x"),\nȘtefan'})
    masters.run_to(1, 23)

    def exported(action):
        stored = masters.system.bucket.get(ops(action, season=3)["key"])
        return list(csv.DictReader(io.StringIO(stored.decode("utf-8-sig"), newline="")))

    standings, results = exported("export-standings"), exported("export-results")
    assert [(row["place"], row["name"], row["points"]) for row in standings] == [
        ("1", '\'=HYPERLINK("x"),\nȘtefan', "100"),
        ("2", "Name p02", "85"),
    ]
    assert [row["player_id"] for row in results] == [
        r["player_id"] for r in masters.verified_record()["results"]
    ]
    assert [(row["prize"], row["bars"]) for row in results[:3]] == [
        ("awarded", "2000"),
        ("awarded", "1200"),
        ("", ""),
    ]
