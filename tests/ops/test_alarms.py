"""Each new fault rings, also under an alarm that is already raised."""

from datetime import timedelta

import pytest

from chalicelib.core.log import log
from chalicelib.ops.health import publish_metrics, troubles
from chalicelib.tournament.outbox.mail import TAG, mail_id

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


@pytest.fixture
def metrics(masters, monkeypatch):
    lines = []
    monkeypatch.setattr(log, "info", lambda message, extra=None, **_: lines.append(extra))

    def after(wait):
        masters.clock.move_to(masters.clock.now() + wait)
        publish_metrics(masters.system)
        return lines[-1]["FailedMail"] + lines[-1]["NewFaults"]

    return after


def test_a_second_failed_mail_rings_and_a_third_once_the_alarm_has_fallen_back(masters, metrics):
    def bounce(player):
        tags = {TAG: [mail_id("invitation", 3, player, str(masters.saturday))]}
        masters.runtime.invoke("mail_events", {"detail": {"eventType": "Bounce", "mail": {"tags": tags}}})

    masters.invite(3)
    bounce("p01")
    assert [metrics(MINUTE), metrics(HOUR)] == [[1, 0], [1, 0]]
    bounce("p02")
    assert metrics(MINUTE) == [2, 1]
    bounce("p03")
    assert [metrics(MINUTE), metrics(4 * MINUTE), metrics(MINUTE)] == [[3, 0], [3, 1], [3, 0]]


def test_a_feed_with_no_results_rings_after_six_hours_whatever_else_it_sends(masters, ops):
    masters.run_to(-10, 12)
    masters.clock.set_quiet(True)
    masters.send({"id": "won", "type": "league_prize", "player_id": "p01", "coins": 5})
    masters.run_to(-10, 17, 59)
    masters.sign_up(["p02"])
    assert troubles(masters.system)["FailingFeed"] == []
    masters.run_to(-10, 18)
    assert ops("status")["stuck"] == ["The game has sent no result since Wed 2026-03-25 12:00."]


def test_a_feed_that_is_being_rejected_rings_with_the_reason(masters):
    masters.runtime.request("POST", "/v1/events", {"events": [{"id": "e", "type": "prize"}]}, host=True)
    [trouble] = troubles(masters.system)["FailingFeed"]
    assert "being rejected: type" in trouble
    masters.clock.move_to(masters.clock.now() + HOUR)
    assert troubles(masters.system)["FailingFeed"] == []


def test_a_held_prize_has_its_own_alarm_for_as_long_as_it_is_held(masters, ops):
    masters.lock(2).run_to(0, 13)
    masters.send({"id": "f", "type": "flag", "player_id": "p01"})
    masters.run_to(1, 23)
    assert troubles(masters.system)["UnpaidRewards"] == []
    masters.clock.move_to(masters.at(200))
    assert troubles(masters.system)["HeldPrizes"] == ["Season 3: the prize of player p01 is held."]
    ops("void-prize", season=3, player_id="p01")
    assert troubles(masters.system)["HeldPrizes"] == []
