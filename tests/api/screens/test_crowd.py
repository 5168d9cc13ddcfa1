"""What a crowd reads, on a clock that moves."""

from datetime import timedelta

from chalicelib.core.cache import Caches
from tests.support.operator import restart_table
from tests.support.phone import INVITATIONS, PLAYERS, ROUND_1


def look(phone, path, player=None, after=0.01):
    phone.runtime.clock.move_to(phone.runtime.clock.now() + timedelta(seconds=after))
    return phone.get(path, player)


def test_in_a_round_a_screen_reads_only_its_profile_and_an_onlooker_s_nothing_of_the_engine_s(phone, runtime):
    runtime.run_until(INVITATIONS)
    for player in PLAYERS[:18]:
        phone.press(player, "confirm", 18)
    runtime.run_until(ROUND_1)
    runtime.system.cache.clear()
    screens = [("/v1/home", who) for who in (None, "p01", "p19", "stranger")]
    screens += [("/v1/seasons/3/finals", None), ("/v1/seasons/3/roster", None)]
    for path, player in (("/v1/me", "p01"), *screens):
        look(phone, path, player)
        engines = [key for key in phone.keys if key[0].startswith("TABLE") or key[1] == "UPTIME"]
        assert engines in ([], [("TABLES", "s3-r1-t1")] * (player == "p01"))
    for path, player in screens:
        look(phone, path, player)
        assert phone.keys == [(f"PLAYER#{player}", "PROFILE")] * bool(player)
    assert len(look(phone, "/v1/home", "p01")["your_table"]["seats"]) == 6


def test_a_player_is_not_sent_to_a_table_that_has_yet_to_open(phone, runtime):
    runtime.run_until(INVITATIONS)
    phone.press("p01", "confirm", 18)
    runtime.run_until(ROUND_1)
    first = look(phone, "/v1/home", "p01")["your_table"]["id"]
    restart_table(runtime.system, 3, first)
    assert look(phone, "/v1/home", "p01")["your_table"] is None
    runtime.run_until(runtime.clock.now())
    assert look(phone, "/v1/home", "p01")["your_table"]["id"] == f"{first}-d2"


def test_another_function_s_write_shows_at_once_to_whom_it_concerns_and_soon_to_all(
    phone, runtime, monkeypatch
):
    def votes_seen_by(player, after=0.1):
        return sum(option["votes"] for option in look(phone, "/v1/me", player, after)["seat"]["options"])

    runtime.run_until(INVITATIONS)
    assert votes_seen_by("stranger", after=10) == votes_seen_by("stranger") == 0
    monkeypatch.setattr(runtime.system.cache.recent, "drop", list)  # Other functions do the writing.
    for votes, voter, watcher in ((1, "p01", "p01"), (2, "p02", "p19")):
        runtime.request("PUT", "/v1/seasons/3/seat", {"hour": 18}, player=voter)
        assert (votes_seen_by("stranger"), votes_seen_by(watcher)) == (votes - 1, votes)
    runtime.request("PUT", "/v1/seasons/3/seat", {"hour": 18}, player="p03")
    assert (votes_seen_by("stranger"), votes_seen_by("stranger", after=5)) == (2, 3)


def test_an_invitee_is_not_held_back_by_a_copy_from_before_the_invitations(phone, runtime, monkeypatch):
    runtime.run_until(INVITATIONS - timedelta(seconds=2))
    assert look(phone, "/v1/home", "stranger", after=1)["banner"] is None
    with monkeypatch.context() as other_process:
        other_process.setattr(runtime.system.store, "_recent", Caches(runtime.clock.now).recent)
        runtime.run_until(INVITATIONS)
    assert look(phone, "/v1/me", "stranger")["seat"]["phase"] == "qualifying"
    assert look(phone, "/v1/home", "p01")["banner"]["code"] == "invited"


def test_a_process_sees_its_own_write_at_once_whether_a_sweep_s_a_player_s_or_an_operator_s(phone, runtime):
    def first_seat():
        roster = look(phone, "/v1/seasons/3/roster")
        return roster["seats"][0]["state"], roster["cancelled"]

    runtime.run_until(INVITATIONS - timedelta(seconds=1))
    assert first_seat() == first_seat() == ("empty", False)
    runtime.run_until(INVITATIONS)
    assert first_seat() == ("invited", False)
    phone.press("p01", "confirm", 18)
    assert first_seat() == ("confirmed", False)
    runtime.invoke("ops", {"action": "cancel", "season": 3, "reason": "A test", "confirm": True})
    assert first_seat() == ("confirmed", True)
