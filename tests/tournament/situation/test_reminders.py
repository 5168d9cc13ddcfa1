"""Before each day and each round, and what a finalist reads in between."""

from datetime import timedelta

import pytest

from tests.support.inboxes import Inboxes
from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


def own(masters, player):
    return masters.runtime.request("GET", "/v1/me", player=player).json["seat"]["weekend"]


def test_a_finalist_hears_of_each_day_and_of_each_round_15_minutes_ahead(masters):
    inboxes, notices = Inboxes(masters.runtime.account), masters.notices()
    masters.invite(1).runtime.run_until(masters.at(2), sweep=False)
    assert inboxes.kinds["p01"] == ["invitation", "start", "today", "today", "result"]
    soon = [notice["at"] + timedelta(minutes=15) for notice in notices if notice["kind"] == "round_soon"]
    assert soon == [masters.weekend.starts_at(number) for number in range(1, 6)]


def test_a_cancellation_that_nobody_s_answer_caused_shows_on_home(masters):
    masters.invite(0).run_to(0, 12)
    banner = masters.runtime.request("GET", "/v1/home", player="p01").json["banner"]
    assert (banner["code"], banner["reason"]) == ("cancelled", "nobody_confirmed")


def test_a_card_drawn_before_the_vote_closed_cannot_decline_for_good(masters):
    request = masters.invite(1).runtime.request
    stale = request("GET", "/v1/me", player="p01").json["seat"]
    masters.clock.move_to(masters.at(-3, 22))
    code = request("DELETE", stale["choices"][-1]["path"], player="p01").json["error"]["code"]
    assert "for good" in stale["refusals"][code]
    assert request("GET", "/v1/me", player="p01").json["seat"]["state"] == "confirmed"


def test_in_an_overrun_the_next_round_waits_for_a_table_and_not_for_a_time(masters):
    first, second, _ = masters.lock(18).run_to(0, 18, 1).under_way.tables
    pause = {"action": "pause-table", "table_id": second.id, "reason": "slow", "confirm": True}
    masters.runtime.invoke("ops", pause)
    winner = masters.run_to(0, 19, 30).table(first.id)[1].outcome.places[0]
    panel = own(masters, winner)
    assert (panel["points"], panel["pending_points"], panel["goes_on"]) == (0, 5, None)
    assert (panel["next"]["starts"], panel["next"]["text"]) == (None, "Starts as soon as table 2 ends.")


def test_after_a_cut_each_player_reads_whether_they_go_on(masters):
    tenth, eleventh = (row.contender.player_id for row in masters.lock(18).run_to(0, 23).placings[9:11])
    assert own(masters, tenth)["summary"].endswith("place 10. You go on. The top 8 go on after round 3.")
    assert (own(masters, eleventh)["goes_on"], own(masters, eleventh)["next"]) == (False, None)
