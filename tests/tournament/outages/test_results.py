"""A result that reached our queue in time counts, however long we were down."""

import json
from unittest.mock import patch

import pytest

from chalicelib.ops.health import troubles
from chalicelib.tournament.advance import advance
from tests.support.faults import failing


@pytest.fixture
def sunday_night(masters):
    masters.run_to(-6, 23)
    masters.send({"id": "small", "type": "league_prize", "player_id": "p01", "coins": 5})
    masters.run_to(-6, 23, 30)
    return masters


def queue_a_prize(masters, won_at=None):
    prize = {"id": "big", "type": "league_prize", "player_id": "p02", "coins": 9}
    body = json.dumps(prize | {"at": (won_at or masters.clock.now()).isoformat()})
    masters.system.client("sqs").send_message(
        QueueUrl=masters.system.settings.events_queue_url, MessageBody=body
    )
    return {"Records": [{"messageId": "1", "body": body}]}


def take(masters, delivery):
    assert masters.runtime.invoke("intake", delivery) == {"batchItemFailures": []}
    masters.system.client("sqs").purge_queue(QueueUrl=masters.system.settings.events_queue_url)


def report_oldest(masters, seconds):
    age = {
        "MetricName": "ApproximateAgeOfOldestMessage",
        "Dimensions": [{"Name": "QueueName", "Value": "masters-local-events"}],
        "Timestamp": masters.clock.now(),
        "Value": seconds,
    }
    masters.system.client("cloudwatch").put_metric_data(Namespace="AWS/SQS", MetricData=[age])


def final_order(masters):
    reply = masters.get("standings").json
    return reply["final"] and [row["player_id"] for row in reply["standings"]]


def dead_letters(masters):
    url = masters.system.settings.dead_events_url
    return [m["Body"] for m in masters.system.client("sqs").receive_message(QueueUrl=url).get("Messages", [])]


def test_the_standings_become_final_once_we_have_been_up_for_an_hour(sunday_night, ops):
    masters = sunday_night
    delivery = queue_a_prize(masters)
    with failing(masters.runtime.account, lambda call: call.service == "dynamodb"):
        assert masters.runtime.invoke("intake", delivery) == {"batchItemFailures": [{"itemIdentifier": "1"}]}
    assert dead_letters(masters) == []
    masters.runtime.be_down_until(masters.at(-5, 10, 5))
    take(masters, delivery)
    masters.run_to(-5, 11, 4)
    assert not final_order(masters)
    assert not [line for line in ops("status")["stuck"] if "was due" in line]
    masters.runtime.run_until(masters.at(-5, 11, 5), sweep=False)
    assert final_order(masters) == ["p02", "p01"]
    assert "standings become final on Mon 2026-03-30 11:05" in ops("status")["outages"][0]


def test_an_outage_that_ended_an_hour_before_moves_nothing(sunday_night):
    sunday_night.runtime.be_down_until(sunday_night.at(-5, 9))
    sunday_night.run_to(-5, 10)
    assert final_order(sunday_night) == ["p01"]


def test_the_seal_waits_for_a_queue_that_nobody_is_reading(sunday_night):
    masters = sunday_night
    delivery = queue_a_prize(masters)
    masters.run_to(-5, 15)
    assert not final_order(masters)
    take(masters, delivery)
    masters.run_to(-5, 15, 1)
    assert final_order(masters) == ["p02", "p01"]


@pytest.mark.parametrize(("oldest_seconds", "order"), [(2, ["p01"]), (900, False)])
def test_a_busy_queue_holds_the_seal_only_until_all_that_came_in_time_is_taken(
    sunday_night, oldest_seconds, order
):
    masters = sunday_night
    queue_a_prize(masters)
    masters.run_to(-5, 9, 58)
    report_oldest(masters, 2)
    masters.run_to(-5, 10, 1)
    assert not final_order(masters), "a result from 09:59:59 may still be in the queue"
    report_oldest(masters, oldest_seconds)
    masters.run_to(-5, 10, 3)
    assert final_order(masters) == order


def test_a_bad_message_is_a_dead_letter_at_once(masters):
    assert masters.runtime.invoke("intake", {"Records": [{"messageId": "1", "body": "{"}]}) == {
        "batchItemFailures": []
    }
    assert dead_letters(masters) == ["{"]


def test_a_late_result_is_logged(sunday_night, caplog):
    won_at = sunday_night.clock.now()
    sunday_night.run_to(-5, 10)
    take(sunday_night, queue_a_prize(sunday_night, won_at))
    assert [record.events for record in caplog.records if hasattr(record, "events")] == [["big"]]


def test_a_challenge_won_before_a_long_outage_still_has_its_draw(masters):
    masters.run_to(-12, 20)
    day = {"player_id": "p01", "at": masters.clock.now().isoformat()}
    games = [{"id": f"game-{n}", "type": "challenge_game", "place": 1, **day} for n in range(3)]
    masters.runtime.be_down_until(masters.at(-9, 20))
    masters.send({"id": "entry", "type": "challenge_entry", "bars": 5, **day}, *games)
    masters.run_to(-9, 21)
    assert [reward["kind"] for reward in masters.rewards()] == ["challenge_draw"]


def test_a_challenge_that_waited_for_days_in_our_queue_still_has_its_draw(masters):
    masters.run_to(-12, 20)
    won_at = masters.clock.now()
    day = {"player_id": "p01", "at": won_at.isoformat()}
    games = [{"id": f"game-{n}", "type": "challenge_game", "place": 1, **day} for n in range(3)]
    body = json.dumps({"events": [{"id": "entry", "type": "challenge_entry", "bars": 5, **day}, *games]})
    sent = {"SentTimestamp": f"{won_at.timestamp():.0f}000"}
    masters.run_to(-9, 20)
    take(masters, {"Records": [{"messageId": "1", "body": body, "attributes": sent}]})
    masters.run_to(-9, 21)
    assert [reward["kind"] for reward in masters.rewards()] == ["challenge_draw"]


def test_a_ranking_that_never_returns_blocks_no_deadline_and_no_mail(masters):
    masters.invite(2).clock.move_to(masters.at(-3, 22))
    timeout = patch("chalicelib.tournament.qualifying.service.advance", side_effect=SystemExit)
    with timeout, pytest.raises(SystemExit):
        advance(masters.system)
    assert len(masters.runtime.account.sent_mail()) == 4


def test_a_result_that_keeps_failing_holds_the_seal_although_the_queue_looks_young(sunday_night, ops):
    masters = sunday_night
    delivery = queue_a_prize(masters)
    masters.run_to(-5, 9, 55)
    ops("declare-up", until=masters.at(-4).isoformat())
    with failing(masters.runtime.account, lambda call: call.operation == "TransactWriteItems"):
        masters.runtime.invoke("intake", delivery)
    masters.run_to(-5, 10, 1)
    report_oldest(masters, seconds=2)
    masters.run_to(-5, 10, 3)
    assert not final_order(masters)


def test_a_message_on_which_intake_times_out_stays_in_sight_until_it_is_taken(sunday_night, ops):
    masters = sunday_night
    delivery = queue_a_prize(masters)
    sent_at = f"{masters.clock.now().timestamp():.0f}000"
    delivery["Records"][0]["attributes"] = {"SentTimestamp": sent_at, "ApproximateReceiveCount": "50"}
    masters.run_to(-5, 9, 20)
    with patch("chalicelib.tournament.intake.queue.take", side_effect=SystemExit), pytest.raises(SystemExit):
        masters.runtime.invoke("intake", delivery)
    masters.run_to(-5, 10, 1)
    report_oldest(masters, seconds=2)
    masters.run_to(-5, 10, 3)
    assert not final_order(masters)
    backlog = "Queued events keep failing. The oldest is message 1, of Sun 2026-03-29 23:30."
    assert troubles(masters.system)["QueueBacklog"] == [backlog]
    assert backlog in ops("status")["stuck"]

    assert masters.runtime.invoke("intake", delivery) == {"batchItemFailures": []}
    masters.run_to(-5, 10, 5)  # The queue is still busy with other messages.
    assert (final_order(masters), troubles(masters.system)["QueueBacklog"]) == (["p02", "p01"], [])
