"""However events arrive, the stored standings are those of the pure rules."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from chalicelib.tournament.players.profiles import profiles_of
from chalicelib.tournament.qualifying import contenders, ranking
from tests.support.events import (
    INVITATIONS,
    assert_is_sample_table,
    challenge,
    day,
    event,
    offline,
    prize,
    sample_events,
    void,
    win,
)
from tests.support.stored_standings import nameless, on_both_emulators, send, table


def tangled_season(rng, players, size):
    """Few sums and few moments, so that ties, edges and voids of every kind of event are common."""
    raws = [prize("p0", 1, day(27, 23))]
    while len(raws) < size:
        player, at = f"p{rng.randrange(players)}", day(rng.choice((-1, 0, 1, 6, 7, 27)), rng.choice((0, 12)))
        raws += rng.choices(
            [
                [prize(player, rng.randint(1, 30), at)],
                challenge(player, at, rng.choices((1, 1, 2, 4), k=rng.randint(2, 4))),
                [win(player, at)],
                [event(rng.choice(("flag", "unflag")), player, at)],
                [event("player", player, at, name=f"name {len(raws)}")],
                [event("erase", player, at)],
                [void(rng.choice(raws[1:] or [win(player, at)]))],
            ],
            weights=(24, 2, 1, 3, 3, 1, 5),
        )[0]
    return raws


def assert_equals_offline(system, raws):
    expected = offline(raws).standings
    assert table(system) == nameless(expected)
    profiles = profiles_of(system, [row.player_id for row in expected])
    assert [profile.name for profile in profiles.values()] == [row.name for row in expected]


def test_the_sample_season_gives_the_sample_table_live_and_final(system, clock):
    clock.move_to(day(28, 1))
    table(system)
    assert set(send(system, *sample_events())) == {"accepted", "duplicate"}
    assert_is_sample_table(table(system))
    clock.move_to(INVITATIONS)
    assert_is_sample_table(table(system))


@pytest.mark.parametrize(
    ("dynamodb", "seed", "players", "size"),
    [("moto", 0, 3, 40), *(("ministack", seed, 4, 80) for seed in range(6)), ("ministack", 6, 45, 400)],
)
@pytest.mark.usefixtures("large_game")
def test_any_order_of_arrival_gives_one_table(system, clock, monkeypatch, seed, players, size):
    # So that a few dozen players are enough to raise the floors.
    monkeypatch.setattr(contenders, "ABOVE_FLOOR", 20)
    for module in contenders, ranking:
        monkeypatch.setattr(module, "WEEK_LISTED", 20)
    rng = Random(seed)
    raws = tangled_season(rng, players, size)
    arrivals = raws + rng.sample(raws, size // 5)
    rng.shuffle(arrivals)
    for number, start in enumerate(range(0, len(arrivals), 40)):
        clock.move_to(day(28, 1, 10 * number))
        assert "rejected" not in send(system, *arrivals[start : start + 40])
        table(system)
    assert_equals_offline(system, raws)
    clock.move_to(INVITATIONS)
    assert_equals_offline(system, raws)


def test_sixteen_senders_with_repeats_give_one_careful_senders_table(system, clock):
    clock.move_to(day(27, 23))
    rng = Random(16)
    raws = tangled_season(rng, 4, 250)
    arrivals = raws + rng.choices(raws, k=len(raws) * 3 // 7)
    rng.shuffle(arrivals)
    with ThreadPoolExecutor(16) as senders:
        replies = list(senders.map(lambda n: send(system, *arrivals[n::16]), range(16)))
    assert sum(reply.count("duplicate") for reply in replies) == len(arrivals) - len(raws)
    clock.move_to(INVITATIONS)
    assert_equals_offline(system, raws)


@on_both_emulators
def test_a_void_cancels_its_target_whichever_comes_first(system, clock):
    clock.move_to(day(3))
    early, late, kept = prize("a", 7, day(2)), prize("a", 9, day(3)), prize("a", 1, day(1))
    stranger = void(kept) | {"player_id": "b"}
    assert set(send(system, void(early), stranger, early, kept, late, void(late), void(late))) == {"accepted"}
    assert [(row.coins, row.reached_at) for row in table(system)] == [(1, day(1))]
