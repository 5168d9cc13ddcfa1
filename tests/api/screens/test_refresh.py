"""`refresh_after`, followed as a client would follow it."""

from collections import Counter
from datetime import timedelta

from chalicelib.api.screens.refresh import Sleeper
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.announcement import announce
from tests.support.operator import hold, reinstate, reschedule
from tests.support.phone import AFTERWARDS, INVITATIONS, LOCK, PLAYERS, ROUND_1, VOTE_CLOSES
from tests.support.weekends import short_games

SECOND, MINUTE, HOUR = (timedelta(seconds=seconds) for seconds in (1, 60, 3600))


def wait(phone, player=None):
    return phone.get("/v1/home", player)["refresh_after"]


def follow(phone, player, until, path="/v1/home", field="refresh_after"):
    """Asks only when told to. Gives the moment at which the screen first showed `until`."""
    for _ in range(40):
        screen, now = phone.get(path, player), phone.runtime.clock.now()
        if until(screen):
            return now
        phone.runtime.run_until(now + screen[field] * SECOND, sweep=False)
    raise AssertionError("It never showed.")


def test_an_idle_home_asks_once_an_hour_and_the_masters_screen_once_a_minute(phone, runtime):
    assert [wait(phone, player) for player in (None, "p01", "stranger")] == [3600] * 3
    me = phone.me("p01")
    assert (me["refresh_after"], me["seat_refresh_after"]) == (60, 3600)
    transact(runtime.system, announce, {"en": "Back soon"}, runtime.clock.now() + 10 * MINUTE)
    assert wait(phone) == 600


def test_an_invitee_wakes_for_the_invitation_and_the_next_reserve_for_the_offer(phone, runtime):
    shown_at = follow(phone, "p01", lambda home: home["banner"])
    assert INVITATIONS <= shown_at <= INVITATIONS + 30 * SECOND
    assert [wait(phone, player) for player in ("p01", "p19", "stranger", None)] == [60, 60, 3600, 3600]
    runtime.run_until(VOTE_CLOSES - 150 * SECOND)
    assert follow(phone, "p19", lambda home: home["banner"]) == VOTE_CLOSES


def test_invitations_that_are_late_are_asked_for_until_they_come(phone, runtime):
    runtime.clock.move_to(INVITATIONS + HOUR)
    assert [wait(phone, player) for player in ("p01", "stranger")] == [5, 30]


def test_an_offer_just_before_the_lock_is_seen_with_most_of_its_time_left(phone, runtime):
    runtime.run_until(INVITATIONS)
    phone.press("p01", "confirm", 18)
    phone.tell(("player", "stranger", {"name": "Never ranked"}))
    runtime.run_until(LOCK - 40 * MINUTE)
    asleep = wait(phone, "stranger")
    reinstate(runtime.system, 3, "stranger")
    runtime.run_until(runtime.clock.now() + asleep * SECOND)
    assert (asleep, phone.get("/v1/home", "stranger")["banner"]["code"]) == (600, "offered")


def test_nobody_sleeps_through_a_round_and_only_its_players_ask_often(phone, runtime):
    runtime.run_until(INVITATIONS)
    for player in PLAYERS[:18]:
        phone.press(player, "confirm", 18)
    with short_games():
        runtime.run_until(ROUND_1 - 90 * SECOND)
        assert wait(phone) == 90
        assert 60 < wait(phone, "stranger") <= 90
        own_table = follow(phone, "p01", lambda me: me["seat"]["your_table"], "/v1/me", "seat_refresh_after")
        assert own_table == ROUND_1
        assert [wait(phone, player) for player in ("p01", "p19", None)] == [5, 30, 30]
        assert phone.me("p19")["seat_refresh_after"] == 3600

        hold(runtime.system, 3)
        runtime.run_until(ROUND_1 + 2 * HOUR)
        assert [wait(phone, player) for player in ("p01", "p19", None)] == [60, 600, 600]
        moved_to = runtime.clock.now() + 15 * MINUTE
        reschedule(runtime.system, 3, moved_to)
        live_at = follow(phone, "p19", lambda home: home["live_tables"])
        assert moved_to <= live_at <= moved_to + 30 * SECOND

        runtime.run_until(AFTERWARDS)
    assert [wait(phone, player) for player in ("p01", "p19", None)] == [3600] * 3


def test_a_crowd_comes_back_evenly_over_the_half_minute_after_a_round_is_due():
    def second_of_first_look(player, now=ROUND_1 - HOUR):
        while now < ROUND_1:
            now += Sleeper.in_the_crowd(player, now).until(ROUND_1)
        return (now - ROUND_1) // SECOND

    by_second = Counter(second_of_first_look(f"player-{number}") for number in range(3000))
    assert sorted(by_second) == list(range(30))
    assert max(by_second.values()) < 150
