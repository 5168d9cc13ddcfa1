"""A void leaves the exact sum and time of the last prize, and seldom has to read the other prizes."""

from datetime import timedelta
from random import Random

import pytest

from chalicelib.core.aws.store import Put, Update
from chalicelib.tournament.qualifying import tallies
from chalicelib.tournament.qualifying.tallies import tally_in, tally_key
from tests.support.events import day, prize, void, win
from tests.support.stored_standings import calls_of, intercepting, json_reply, just_before, send


@pytest.fixture(autouse=True)
def _midweek(clock):
    clock.move_to(day(3))


def minute(number):
    return day(0) + timedelta(minutes=number)


def key():
    return tally_key(3, "a")


def week(system):
    return tally_in(system.store.get(key())).weeks.get(1)


def as_the_first_release_stored_it(system):
    kept = {
        name: value
        for name, value in system.store.get(key()).items()
        if name not in ("earlier1", "kept_up_to")
    }
    system.store.write(Put(key(), kept))


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_prizes_and_voids_is_exact(system, monkeypatch, seed):
    monkeypatch.setattr(tallies, "EARLIER_KEPT", 1)
    monkeypatch.setattr(tallies, "EARLIER_KEPT_AFTER_VOID", 2)
    rng, standing = Random(seed), []
    for _ in range(25):
        events = []
        for _ in range(rng.randint(1, 8)):
            if standing and rng.random() < 0.45:
                events.append(void(standing.pop(rng.choice((-1, -1, rng.randrange(len(standing)))))[1]))
            else:
                at = minute(rng.randrange(12))
                events.append(prize("a", rng.randint(1, 9), at))
                standing = sorted([*standing, (at, events[-1])], key=lambda each: each[0])
        send(system, *events)
        assert week(system) == (
            (sum(raw["coins"] for _, raw in standing), standing[-1][0]) if standing else None
        )
        if rng.random() < 0.2:
            as_the_first_release_stored_it(system)


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_void_reads_no_other_prize(account, system, step):
    prizes = [prize("a", 1, minute(number)) for number in range(20)]
    send(system, *prizes[::step], win("a", day(1)))
    with calls_of(account) as calls:
        send(system, *(void(prizes[number]) for number in (0, 10, 19, 18, 17)))
    assert "Query" not in [call.operation for call in calls]
    assert week(system) == (15, minute(16))


def test_times_that_a_stored_tally_marks_as_outdated_are_not_trusted(system):
    last = prize("a", 1, minute(9))
    send(system, prize("a", 1, minute(1)), last)
    tally = system.store.get(key())
    system.store.write(Put(key(), tally | {"kept_up_to": tally["version"]}))
    system.store.write(  # An old release added a prize like this, without keeping its time.
        Put(key()._replace(pk="PLAYER#a", sk="PRIZE#3#1#old"), {"coins": 5, "at": minute(5).isoformat()}),
        Update(key(), "ADD #version :one, #coins1 :coins", values={"one": 1, "coins": 5}),
    )
    send(system, win("a", day(1)))
    send(system, void(last))
    assert week(system) == (6, minute(5))


def test_a_query_that_misses_a_prize_still_committing_is_made_again(account, system):
    last, short = prize("a", 1, minute(9)), [json_reply({"Items": []})]
    send(system, prize("a", 5, minute(1)), last)
    as_the_first_release_stored_it(system)
    with intercepting(
        account, lambda call, perform: short.pop() if short and call.operation == "Query" else perform()
    ):
        send(system, void(last))
    assert (short, week(system)) == ([], (5, minute(1)))


def test_two_voids_of_one_prize_at_once_take_it_away_once(account, system):
    last = prize("a", 1, minute(9))
    send(system, prize("a", 5, minute(1)), last)
    as_the_first_release_stored_it(system)
    with just_before(account, "Query", lambda: send(system, void(last), prize("a", 2, minute(2)))):
        assert send(system, void(last)) == ["accepted"]
    assert week(system) == (7, minute(2))
