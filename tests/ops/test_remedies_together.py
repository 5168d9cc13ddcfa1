"""One remedy on top of another, or in the middle of a round: the players are still told the truth."""

from datetime import timedelta

from tests.support.inboxes import Inboxes


def do(masters, action, **fields):
    event = {"action": action, "season": 3, "reason": "a test", "confirm": True, **fields}
    assert masters.runtime.invoke("ops", event)["outcome"] == "done"
    masters.runtime.run_until(masters.clock.now())


def card(masters, player):
    return masters.runtime.request("GET", "/v1/me", player=player).json["seat"]


def test_a_player_brought_back_just_before_the_final_is_mailed_and_gets_notice(masters):
    inboxes = Inboxes(masters.runtime.account)
    order = [row.contender.player_id for row in masters.lock(18).run_to(1, 20, 39).placings]
    do(masters, "disqualify", player_id=order[0])
    assert inboxes.kinds[order[6]][-2:] == ["elimination", "start"]
    assert inboxes.calendar(order[6]) == [masters.weekend.starts_at(5)] == [masters.at(1, 20, 54)]


def test_a_hold_during_a_round_does_not_send_its_players_away(masters):
    masters.lock(2).run_to(0, 18, 1)
    do(masters, "hold")
    assert card(masters, "p01")["text"].startswith("This round plays on.")


def test_a_replay_comes_in_ten_minutes_and_is_told_although_the_next_round_was_rescheduled(masters):
    inboxes = Inboxes(masters.runtime.account)
    masters.lock(2).run_to(0, 21)
    do(masters, "reschedule", to=masters.at(1, 20).isoformat())
    do(masters, "replay-round", round=2)
    assert "played again" in inboxes.texts["p01"][-1]
    assert inboxes.calendar("p01") == [masters.at(0, 21, 10), masters.at(1, 20)]


def test_a_reinstated_finalist_gets_their_calendar_back(masters):
    inboxes = Inboxes(masters.runtime.account)
    masters.invite(2).run_to(-2, 9)
    do(masters, "withdraw", player_id="p01")
    assert inboxes.calendar("p01") == []
    masters.run_to(-2, 10)
    do(masters, "reinstate", player_id="p01")
    masters.runtime.request("PUT", "/v1/seasons/3/seat", {}, player="p01")
    masters.run_to(-2, 11)
    assert inboxes.calendar("p01") == [masters.at(0, 18), masters.at(1, 18)]


def test_finals_moved_into_the_next_roster_week_stay_on_their_players_cards(masters):
    masters.invite(2).run_to(0, 13)
    do(masters, "reschedule", to=masters.at(24, 18).isoformat())
    masters.runtime.run_until(masters.at(24, 18) - timedelta(hours=1))
    assert [card(masters, player)["season"] for player in ("p01", "p09")] == [3, 4]
