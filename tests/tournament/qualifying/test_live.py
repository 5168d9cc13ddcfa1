"""Live standings: fresh, cheap when quiet, and never awarded from the index."""

from contextlib import suppress

import pytest

from chalicelib.core.aws.store import CHANGED
from chalicelib.tournament.qualifying import contenders, ranking, reranking, seal, service, tallies
from chalicelib.tournament.qualifying.published import head_of, stored_ranking
from chalicelib.tournament.qualifying.tallies import tally_key
from tests.support.events import INVITATIONS, day, event, prize, void, win
from tests.support.stored_standings import (
    all_rows,
    calls_of,
    everything_in_table,
    expire_live_objects,
    index_showing,
    intercepting,
    just_before,
    on_both_emulators,
    points,
    send,
    table,
)

DEPLOYED_SHARDS = tallies.SHARDS
"""This is read before the `account` fixture makes the shards fewer."""


def stored_contenders(system):
    return stored_ranking(system, 3, head_of(system, 3))[1]


@pytest.fixture(autouse=True)
def _midweek(system, clock):
    clock.move_to(day(3))
    service.advance(system, 3)


@on_both_emulators
def test_the_next_minute_shows_a_change_without_a_whole_read(account, system, clock):
    send(system, prize("a", 1, day(3)))
    clock.move_to(day(3, 12, 1))
    with calls_of(account) as calls:
        assert points(system) == {"a": 100}
    tally_reads = [
        call.json for call in calls if b"TALLY#" in (call.request.body or b"") if call.service == "dynamodb"
    ]
    assert {read.get("IndexName") for read in tally_reads} == {"changes"}


def test_a_quiet_minute_touches_no_snapshot_and_still_moves_as_of(account, system, clock):
    send(system, prize("a", 1, day(3)))
    clock.move_to(day(3, 12, 10))
    service.advance(system, 3)
    clock.move_to(day(3, 12, 11))
    with calls_of(account) as calls:
        service.advance(system, 3)
    assert {call.service for call in calls} == {"dynamodb"}
    assert [
        call.operation for call in calls if call.operation not in ("Query", "GetItem", "BatchGetItem")
    ] == ["PutItem"]
    assert head_of(system, 3).as_of == clock.now()


def test_a_change_that_reaches_the_index_minutes_late_is_still_seen(account, system, clock):
    send(system, prize("a", 1, day(3)))
    with index_showing(account, []):
        clock.move_to(day(3, 12, 4))
        assert points(system) == {}
    clock.move_to(day(3, 12, 5))
    assert points(system) == {"a": 100}


@pytest.mark.parametrize("moment", [day(7, 0), INVITATIONS])
def test_a_close_does_not_trust_the_index(account, system, clock, moment):
    clock.move_to(day(6, 23, 59))
    service.advance(system, 3)
    doomed = prize("b", 9, day(6))
    send(system, doomed, prize("c", 5, day(6)))
    stale = [item for item in everything_in_table(system) if CHANGED in item]
    send(system, prize("a", 1, day(6)), void(doomed), event("flag", "c", day(6)))
    clock.move_to(moment)
    with index_showing(account, stale):
        assert points(system) == {"a": 100}
        assert points(system) == {"a": 100}, "the index's older copies came back"


def test_two_closes_of_one_week_at_once_give_one_ranking(account, system, clock):
    send(system, prize("a", 1, day(3)))
    clock.move_to(day(7, 0))

    def rival():
        send(system, prize("b", 2, day(3)))
        service.advance(system, 3)

    with just_before(account, "PutObject", rival):
        service.advance(system, 3)
    assert [(row.player_id, row.points) for row in all_rows(system, 3)] == [("b", 100), ("a", 85)]


def test_a_run_that_dies_at_any_call_is_finished_by_the_next(account, system, clock, monkeypatch):
    for module in tallies, seal:
        monkeypatch.setattr(module, "SHARDS", DEPLOYED_SHARDS)
    send(system, prize("a", 1, day(3)), win("b", day(3)))
    clock.move_to(INVITATIONS)
    for calls_left in range(0, 100, 3):
        budget = iter(range(calls_left))

        def dying(call, perform, budget=budget):
            if next(budget, None) is None:
                raise TimeoutError
            return perform()

        with intercepting(account, dying), suppress(TimeoutError):
            service.advance(system, 3)
        if (order := service.final_order(system, 3, 0, 18)) is not None:
            break
    assert (calls_left > 20, order) == (True, ["a", "b"])


def test_an_event_for_a_closed_week_re_ranks_it(system, clock):
    send(system, prize("a", 1, day(3)))
    clock.move_to(day(9))
    assert points(system) == {"a": 100}
    send(system, prize("b", 2, day(3)))
    assert points(system) == {"b": 100, "a": 85}


def test_a_flag_dated_ahead_takes_effect_at_its_moment(system, clock):
    send(system, prize("a", 1, day(3)), event("flag", "a", day(3, 12, 5)))
    clock.move_to(day(3, 12, 4))
    assert points(system) == {"a": 100}
    clock.move_to(day(3, 12, 5))
    assert points(system) == {}


@on_both_emulators
def test_a_flag_stands_across_seasons_until_it_is_lifted(system, clock):
    send(system, event("flag", "a", day(-40)))
    clock.move_to(day(36))
    send(system, prize("a", 1, day(29)), prize("a", 1, day(36)))
    assert points(system, 4) == {}
    send(system, event("unflag", "a", day(36)))
    assert points(system, 4) == {"a": 100}


def test_flags_cleared_before_the_season_are_not_carried(system, clock):
    for player, lifted in {"long ago": day(-40), "this season": day(1)}.items():
        send(system, event("flag", player, day(-50)), event("unflag", player, lifted))
    send(system, event("flag", "still", day(-50)))
    clock.move_to(day(4, 0))
    table(system)
    assert set(stored_contenders(system).flags) == {"this season", "still"}


def test_a_flag_voided_just_before_midnight_does_not_come_back_from_the_index(account, system, clock):
    clock.move_to(day(3, 23, 59))
    flag = event("flag", "a", day(3))
    send(system, prize("a", 1, day(3)), flag)
    stale = [item for item in everything_in_table(system) if CHANGED in item]
    send(system, void(flag))
    clock.move_to(day(4, 0))
    with index_showing(account, stale):
        assert points(system) == points(system) == {"a": 100}


@pytest.fixture
def crowd(system, monkeypatch):
    """The prizes of 35 players, of whom 22 are contenders."""
    monkeypatch.setattr(contenders, "ABOVE_FLOOR", 22)
    monkeypatch.setattr(reranking, "CROWD", 1)
    for module in contenders, ranking:
        monkeypatch.setattr(module, "WEEK_LISTED", 20)
    prizes = [prize(f"p{n}", 2**35 >> n, day(3)) for n in range(35)]
    send(system, *prizes)
    table(system)
    return prizes


def test_a_tally_enters_the_index_when_its_sum_reaches_the_floor(system, crowd):
    floor = head_of(system, 3).floors[1]
    send(system, prize("a", floor - 1, day(3)))
    assert CHANGED not in system.store.get(tally_key(3, "a"))
    send(system, prize("a", 1, day(3)))
    table(system)
    assert "a" in stored_contenders(system).tallies


def test_a_prize_taken_while_the_floor_was_lowered_shows_within_minutes(account, system, clock, crowd):
    floor = head_of(system, 3).floors[1]
    send(system, *map(void, crowd[:12]))
    with just_before(account, "TransactWriteItems", lambda: table(system)):
        send(system, prize("a", floor - 1, day(3)))
    clock.move_to(day(3, 12, 5))
    assert "a" in points(system)
    assert head_of(system, 3).read_again_at is None


@pytest.mark.parametrize("removal", [void, lambda raw: event("flag", raw["player_id"], day(3))])
def test_players_below_the_floor_move_up_when_those_above_are_gone(system, clock, crowd, removal):
    assert len(stored_contenders(system).tallies) == 22
    clock.move_to(day(3, 13))
    table(system)
    send(system, *map(removal, crowd[:12]))
    assert list(points(system)) == [f"p{n}" for n in range(12, 32)]


def test_the_newest_standings_outlive_the_expiry_of_live_objects(system, clock):
    send(system, prize("a", 1, day(3)))
    before = table(system)
    expire_live_objects(system)
    assert all_rows(system, 3) == before
    send(system, win("b", day(3)))
    assert points(system) == {"a": 100, "b": 20}
    clock.move_to(INVITATIONS)
    final = table(system)
    expire_live_objects(system)
    assert all_rows(system, 3) == final


def test_one_wake_up_after_a_long_outage_does_all_that_was_due(account, system, clock):
    send(system, prize("a", 1, day(3)), win("b", day(3)))
    clock.move_to(day(7, 0))
    service.advance(system, 3)
    assert [step.done for step in service.agenda(system, 3)] == [True, False, False, False, False]
    assert (service.final_order(system, 3, 0, 18), service.final_place(system, 3, "a")) == (None, None)
    clock.move_to(day(30))
    service.advance(system, 3)
    assert all(step.done for step in service.agenda(system, 3))
    assert service.final_order(system, 3, 1, 18) == ["b"]
    assert [service.final_place(system, 3, player) for player in "abc"] == [1, 2, None]
    with calls_of(account) as calls:
        service.advance(system, 3)
    assert [call.operation for call in calls] == ["GetItem"]
