"""The standings wait for the game and for an operator, and everything counts until they really are final."""

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.ops.health import troubles
from chalicelib.tournament import intake
from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.published import SnapshotMissing, head_of
from tests.support.events import day, event, prize, void
from tests.support.game_rankings import WEEK_1, put_ranking
from tests.support.operator import operate
from tests.support.stored_standings import all_rows, bucket_keys, just_before, send


def monday(hour, minute=0):
    return day(28, hour, minute)


@pytest.fixture
def won(system, clock):
    """It is the season's last night, and from now on the game is heard only when it sends something."""
    clock.move_to(day(27, 23))
    clock.set_quiet(True)
    won = [prize("a", 400, day(27)), prize("b", 350, day(27))]
    send(system, *won)
    return won


@pytest.fixture
def order_at(system, clock):
    def order_at(when):
        clock.move_to(when)
        service.advance(system, 3)
        return service.final_order(system, 3, 0, 18)

    return order_at


@pytest.fixture
def heard_at(system, clock):
    def heard_at(when):
        clock.move_to(when)
        send(system, prize("next-season", 1, when))

    return heard_at


def waiting(system):
    return troubles(system)["WaitingStandings"]


def test_a_game_that_is_heard_by_nine_delays_nothing(system, won, heard_at, order_at):
    heard_at(monday(9))
    assert (order_at(monday(9, 59)), waiting(system)) == (None, [])
    assert (order_at(monday(10)), waiting(system)) == (["a", "b"], [])


def test_a_silent_game_holds_them_until_an_hour_after_it_is_back(runtime, system, api, won):
    runtime.run_until(day(29, 15))
    shown = api("GET", "/v1/seasons/3/standings").json
    assert (shown["final"], shown["checking"]) == (False, True)
    assert waiting(system) == [
        "Season 3's standings wait for the game, which has sent no result or ranking since the season ended."
    ]
    assert not any("standings" in line for line in troubles(system)["OverdueSteps"])
    assert send(system, prize("c", 999, day(27))) == ["accepted"]
    runtime.run_until(day(29, 15, 59))
    assert waiting(system)[0].endswith("They become final on Tue 2026-03-31 16:00.")
    runtime.run_until(day(29, 16), sweep=False)
    assert [seat["player_id"] for seat in api("GET", "/v1/seasons/3/roster").json["seats"][:3]] == list("cab")
    assert (api("GET", "/v1/seasons/3/standings").json["checking"], waiting(system)) == (False, [])


def test_a_profile_or_a_result_that_was_queued_on_sunday_is_no_word_from_the_game(
    system, clock, won, order_at
):
    clock.move_to(monday(1))
    send(system, event("player", "a", monday(1), name="Ana"))
    intake.take(system, [prize("a", 1, day(27))], queued_at=day(27, 23, 59))
    assert order_at(monday(12)) is None


def test_a_season_in_which_the_game_sent_nothing_does_not_wait(clock, order_at):
    clock.set_quiet(True)
    assert order_at(monday(10)) == []


def test_a_jump_of_the_clock_that_is_not_quiet_ends_the_silence(clock, won, order_at):
    assert order_at(monday(12)) is None
    clock.set_quiet(False)
    assert (order_at(monday(12, 59)), order_at(monday(13))) == (None, ["a", "b"])


@pytest.mark.parametrize(("ending", "order"), [("final", ["b", "a"]), ("deleted", ["a", "b"])])
def test_they_wait_for_a_ranking_that_is_not_final(system, api, won, heard_at, order_at, ending, order):
    put_ranking(api, {"b": 9}, day(3), final=False)
    heard_at(monday(1))
    assert order_at(monday(11)) is None
    assert waiting(system) == ["Season 3's standings wait for the game's final ranking of week 1."]
    if ending == "final":
        put_ranking(api, {"b": 9})
    else:
        api("DELETE", WEEK_1, host=True)
    assert (order_at(monday(11, 59)), order_at(monday(12))) == (None, order)


def test_a_hold_on_sunday_lets_results_and_flags_count_after_ten(runtime, system, api, won, heard_at):
    operate(system, "hold-standings", season=3)
    heard_at(monday(1))
    runtime.run_until(monday(10, 5))
    assert waiting(system) == ["Season 3's standings wait for an operator to release them."]
    assert runtime.account.sent_mail() == []
    assert send(system, prize("c", 999, day(27)), event("flag", "a", monday(10, 5))) == ["accepted"] * 2
    assert operate(system, "release-standings", season=3)["outcome"] == "done"
    runtime.run_until(monday(10, 5), sweep=False)
    assert [seat["player_id"] for seat in api("GET", "/v1/seasons/3/roster").json["seats"][:3]] == [
        "c",
        "b",
        None,
    ]
    assert operate(system, "release-standings", season=3)["outcome"] == "nothing to change"
    with pytest.raises(NotNow, match="already final"):
        operate(system, "hold-standings", season=3)


def test_a_release_ends_the_wait_for_the_game_but_never_before_ten(system, won, order_at):
    operate(system, "release-standings", season=3)
    assert (order_at(monday(9, 59)), order_at(monday(10))) == (None, ["a", "b"])


def test_a_hold_that_commits_just_before_the_seal_wins(account, system, won, heard_at, order_at):
    heard_at(monday(1))
    with just_before(account, "TransactWriteItems", lambda: operate(system, "hold-standings", season=3)):
        assert order_at(monday(10)) is None
    assert send(system, prize("c", 1, day(27))) == ["accepted"]


def test_a_void_and_its_replacement_both_count_after_an_outage_over_ten(runtime, system, won, heard_at):
    heard_at(monday(1))
    runtime.run_until(monday(9))
    runtime.be_down_until(monday(10, 30))
    assert send(system, void(won[0], monday(10, 30)), prize("a", 300, day(27))) == ["accepted"] * 2
    runtime.run_until(monday(11, 30), sweep=False)
    assert head_of(system, 3).final
    assert [(row.player_id, row.coins) for row in all_rows(system, 3)] == [("b", 350), ("a", 300)]


def test_a_missing_final_snapshot_is_never_replaced_by_a_live_one(system, api, won, heard_at, order_at):
    heard_at(monday(1))
    order_at(monday(9))
    order_at(monday(10))
    system.bucket.client.delete_object(
        Bucket=system.bucket.name, Key=f"standings/3/{head_of(system, 3).snapshot}"
    )
    system.cache.clear()
    assert "standings/3/newest" in bucket_keys(system)
    with pytest.raises(SnapshotMissing):
        service.final_order(system, 3, 0, 18)
    assert api("GET", "/v1/seasons/3/standings").status == 503
