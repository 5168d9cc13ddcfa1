import json
from datetime import timedelta

import pytest

from chalicelib.core import unit_of_work
from chalicelib.core.aws.store import Key, save
from chalicelib.tournament import intake
from chalicelib.tournament.intake import Receipt, take
from chalicelib.tournament.qualifying import service, tallies
from tests.support.events import INVITATIONS, challenge, day, event, prize, void, win
from tests.support.stored_standings import (
    calls_of,
    intercepting,
    json_reply,
    just_before,
    on_both_emulators,
    points,
    send,
    table,
)


@pytest.fixture(autouse=True)
def _midweek(clock):
    clock.move_to(day(3))


def test_each_event_of_a_batch_gets_its_own_answer_in_order(api):
    good = prize("a", 5, day(3, 12, 5), id="1")
    ahead = prize("a", 5, day(3, 12, 5) + timedelta(seconds=1), id="2")
    events = [
        good,
        good,
        good | {"coins": 6},
        ahead,
        good | {"id": "3", "coins": 0},
        "text",
        good | {"id": 4},
    ]
    results = api("POST", "/v1/events", {"events": events}, host=True).json["results"]
    assert [(result["id"], result["status"], result["reason"]) for result in results] == [
        ("1", "accepted", None),
        ("1", "duplicate", None),
        ("1", "rejected", "id: an event with other content already has it"),
        ("2", "rejected", "at: is more than five minutes in the future"),
        ("3", "rejected", "coins: should be greater than 0"),
        (None, "rejected", "an event should be a JSON object"),
        ("4", "accepted", None),
    ]


def test_only_the_host_may_send_and_only_a_hundred(api, system):
    events = [prize("a", 1, day(0)) for _ in range(101)]
    assert api("POST", "/v1/events", {"events": events}, host=True).status == 413
    assert api("POST", "/v1/events", {"events": events[:1]}, player="a").status == 403
    assert api("POST", "/v1/events", {"events": {}}, host=True).status == 400
    assert table(system) == []


@pytest.mark.parametrize("players", [1, 100])
def test_a_full_batch_takes_a_few_requests(account, system, players):
    send(system, prize("a", 1, day(0)))
    prizes = [prize(f"p{n % players}", 1, day(n % 3)) for n in range(100)]
    for events, most in (prizes, 9), (map(void, prizes[1:]), 21):
        with calls_of(account) as calls:
            assert set(send(system, *events)) == {"accepted"}
        assert len(calls) <= most
    assert [(row.player_id, row.coins) for row in table(system)] == [("a", 1), ("p0", 1)]


def test_a_repeated_batch_writes_nothing(account, system):
    events = [prize("a", 1, day(0)), win("a", day(1))]
    send(system, *events)
    with calls_of(account) as calls:
        assert send(system, *events) == ["duplicate"] * 2
    assert [call.operation for call in calls] == ["BatchGetItem"]


def test_a_batch_whose_transactions_keep_meeting_rivals_goes_in_one_by_one(account, system):
    conflict = {
        "__type": "TransactionCanceledException",
        "CancellationReasons": [{"Code": "TransactionConflict"}],
    }

    def refuse_all_but_single_prizes(call, perform):
        return json_reply(conflict, 400) if len(call.json.get("TransactItems", ())) > 3 else perform()

    with intercepting(account, refuse_all_but_single_prizes):
        assert send(system, *(prize("a", 1, day(0)) for _ in range(5))) == ["accepted"] * 5
    assert table(system)[0].coins == 5


def test_large_items_are_spread_over_transactions(account, system, monkeypatch):
    monkeypatch.setattr(unit_of_work, "MAX_CHARACTERS", 1000)
    send(system, prize("a", 1, day(0)))
    with calls_of(account) as calls:
        send(system, *(event("flag", player, day(0), reason="x" * 1000) for player in "abc"))
    assert [call.operation for call in calls].count("TransactWriteItems") == 3


@on_both_emulators
def test_a_timeout_after_the_write_counts_once(account, system):
    lost = set()

    def lose_first_reply(call, perform):
        reply = perform()
        if call.operation == "TransactWriteItems" and reply.status == 200 and call.request.body not in lost:
            lost.add(call.request.body)
            raise TimeoutError
        return reply

    doomed = prize("a", 50, day(1))
    raws = [prize("a", 5, day(1)), doomed, void(doomed), *challenge("a", day(2), (1, 1, 1))]
    with intercepting(account, lose_first_reply):
        for raw in raws:
            with pytest.raises(TimeoutError):
                send(system, raw)
            assert send(system, raw) == ["duplicate"]
    assert [(row.points, row.coins) for row in table(system)] == [(120, 5)]


def test_a_transaction_conflict_is_tried_again(account, system):
    reasons = [{"Code": "None"}, {"Code": "None"}, {"Code": "TransactionConflict"}]
    replies = [json_reply({"__type": "TransactionCanceledException", "CancellationReasons": reasons}, 400)]
    send(system, prize("a", 1, day(0)))
    with intercepting(account, lambda call, perform: replies.pop() if replies else perform()):
        assert send(system, prize("a", 2, day(1))) == ["accepted"]
    assert (replies, table(system)[0].coins) == ([], 3)


@on_both_emulators
def test_a_prize_that_lands_during_a_void_is_not_lost(account, system):
    doomed = prize("a", 50, day(2))
    send(system, doomed)
    with just_before(account, "TransactWriteItems", lambda: send(system, prize("a", 5, day(1)))):
        send(system, void(doomed))
    assert [(row.coins, row.reached_at) for row in table(system)] == [(5, day(1))]


def test_of_two_players_who_race_for_one_id_only_the_first_counts(account, system):
    with just_before(account, "TransactWriteItems", lambda: send(system, prize("b", 5, day(1), id="1"))):
        assert send(system, prize("a", 5, day(1), id="1"), prize("c", 1, day(1))) == ["rejected", "accepted"]
    assert points(system) == {"b": 100, "c": 85}


@on_both_emulators
def test_a_target_that_lands_during_its_void_is_cancelled(account, system):
    doomed = prize("a", 50, day(2))
    with just_before(account, "TransactWriteItems", lambda: send(system, doomed)):
        send(system, void(doomed))
    assert table(system) == []


@on_both_emulators
def test_a_result_for_final_standings_is_kept_and_answered_late(system, clock):
    counted, late = prize("a", 1, day(0)), prize("b", 2, day(0))
    send(system, counted)
    clock.move_to(INVITATIONS)
    before = table(system)
    assert send(system, late, win("b", day(1)), void(counted), void(late)) == ["late"] * 4
    assert send(system, event("flag", "a", day(0)), prize("b", 1, INVITATIONS)) == ["accepted"] * 2
    assert intake.take(system, [late])[0] == intake.EventResult(
        id=late["id"], status="duplicate", reason=intake.TOO_LATE
    )
    assert table(system) == before


@on_both_emulators
def test_a_result_overtaken_by_the_final_standings_is_told_so(account, system, clock):
    clock.move_to(INVITATIONS - timedelta(seconds=1))

    def finalise():
        clock.move_to(INVITATIONS)
        service.advance(system, 3)

    with just_before(account, "TransactWriteItems", finalise):
        assert send(system, prize("a", 1, day(0))) == ["late"]
    assert table(system) == []


def test_at_every_step_of_making_the_standings_final_the_reply_tells_the_truth(account, system, clock):
    clock.move_to(INVITATIONS)
    replies, sending = {}, []

    def send_between_calls(call, perform):
        if not sending:
            sending.append(player := f"p{len(replies)}")
            [replies[player]] = send(system, win(player, day(0)))
            sending.clear()
        return perform()

    with intercepting(account, send_between_calls):
        service.advance(system, 3)
    assert set(replies.values()) == {"accepted", "late"}
    assert set(points(system)) == {player for player, status in replies.items() if status == "accepted"}


def test_history_loads_in_the_middle_of_a_season(system, clock):
    clock.move_to(day(16))
    history = prize("a", 1, day(-1)), prize("a", 1, day(-400)), prize("a", 1, day(0)), win("a", day(8))
    assert send(system, *history) == ["late", "late", "accepted", "accepted"]
    assert points(system) == {"a": 120}


def test_a_flood_of_one_days_challenge_events_is_refused(system, monkeypatch):
    monkeypatch.setattr(tallies, "MAX_DAY_EVENTS", 4)
    assert send(system, *challenge("a", day(0), (1, 1, 1, 1))) == ["accepted"] * 4 + ["rejected"]


def queued(*bodies):
    return {"Records": [{"messageId": str(n), "body": body} for n, body in enumerate(bodies)]}


def test_the_queue_fails_only_the_messages_that_need_a_person(system):
    one, several = prize("a", 2, day(0)), {"events": [prize("b", 1, day(0)), {"id": "bad"}]}
    bodies = (
        json.dumps(one),
        "{",
        json.dumps(several),
        json.dumps(one),
        "[" * 5000,
        json.dumps({"events": [one] * 101}),
    )
    failures = intake.from_queue(system, queued(*bodies))["batchItemFailures"]
    assert [failure["itemIdentifier"] for failure in failures] == ["1", "2", "4", "5"]
    assert points(system) == {"a": 100, "b": 85}


def test_a_message_that_met_a_fault_comes_back_alone(account, system):
    def fail():
        raise TimeoutError

    bodies = [json.dumps(prize(player, 1, day(0))) for player in "ab"]
    with just_before(account, "TransactWriteItems", fail):
        assert intake.from_queue(system, queued(*bodies)) == {"batchItemFailures": [{"itemIdentifier": "0"}]}
    assert points(system) == {"b": 100}


def test_a_void_whose_target_no_longer_parses_fails_no_other_event(system):
    old = Receipt(event=prize("a", 0, day(2), id="old"))
    system.store.write(save(Key("EVENT#old", "RECEIPT"), old, None))
    results = take(system, [void(old.event), prize("b", 5, day(2))])
    assert [result.status for result in results] == ["rejected", "accepted"]
