"""Standings that are kept as a file and its changes read exactly like one sorted list."""

from datetime import timedelta
from random import Random

import pytest

from chalicelib.core.aws.store import CHANGED
from chalicelib.tournament.qualifying import contenders, ranking, refresh, service
from chalicelib.tournament.qualifying.published import head_of
from chalicelib.tournament.qualifying.ranking import Row
from chalicelib.tournament.qualifying.row_lines import line_of
from chalicelib.tournament.qualifying.snapshot import Header, Snapshot
from tests.support.events import day, event, offline, prize, void, win
from tests.support.stored_standings import (
    all_rows,
    bucket_keys,
    calls_of,
    everything_in_table,
    expire_live_objects,
    index_showing,
    nameless,
    on_both_emulators,
    points,
    send,
    table,
)

pytestmark = pytest.mark.usefixtures("large_game")
IDS = ["a", "a ", "ab", "b", "B", "1", "ș", "😀", "\ufffd", "\u2028", *(f"p{n}" for n in range(20))]


@pytest.fixture(autouse=True)
def _midweek(system, clock):
    clock.move_to(day(3))
    service.advance(system, 3)


@pytest.fixture
def winners(system, monkeypatch):
    """Thirty players have won the Challenge and some coins. Only twenty of them are contenders."""
    monkeypatch.setattr(contenders, "ABOVE_FLOOR", 20)
    for module in contenders, ranking:
        monkeypatch.setattr(module, "WEEK_LISTED", 20)
    raws = [raw for n in range(30) for raw in (prize(f"p{n}", 1000 - 10 * n, day(2)), win(f"p{n}", day(2)))]
    send(system, *raws)
    table(system)
    assert any(key.startswith("live-rows/") for key in bucket_keys(system))
    return raws


@pytest.mark.parametrize("seed", range(4))
def test_any_changes_and_new_files_leave_one_sorted_list(system, seed):
    rng, rows, snapshot = Random(seed), {}, Snapshot(system, Header(), [])

    def random_row(player):
        days = tuple(day(n).date() for n in range(rng.randrange(2)))
        reached_at = day(3) + rng.randrange(2) * timedelta.resolution
        return Row(
            player, rng.choice((9, 20, 256)), rng.randrange(2), days, rng.choice((0, 10**17)), reached_at
        )

    for _ in range(25):
        players = rng.sample(IDS, rng.choice((1, 4, len(IDS))))
        rows |= {
            player: random_row(player) if rng.random() < rng.choice((0, 0.8, 1)) else None
            for player in players
        }
        snapshot = snapshot.updated(snapshot.weeks, {p: rows[p] and line_of(rows[p]) for p in players})
        if rng.random() < 0.3:
            staying_recent = rng.sample(IDS, rng.choice((0, 3, len(IDS))))
            snapshot = snapshot.with_new_file(system.bucket.put, "live-rows/3", staying_recent)
        snapshot = Snapshot.unpack(system, snapshot.packed)
        expected = sorted(filter(None, rows.values()), key=Row.key)
        assert (len(snapshot), list(snapshot), snapshot[2:7]) == (len(expected), expected, expected[2:7])
        places = {row.player_id: index for index, row in enumerate(expected)}
        assert [snapshot.index_of(player) for player in IDS] == [places.get(player) for player in IDS]


def test_players_deep_in_the_file_follow_their_wins_voids_and_flags(system, clock, winners):
    flag = event("flag", "p25", day(3))
    changes = [win("p29", day(3)), flag, void(winners[-3]), void(flag), prize("p27", 5000, day(3))]
    for minute, change in enumerate(changes, 1):
        send(system, change)
        clock.move_to(day(3, 12, minute))
        assert table(system) == nameless(offline([*winners, *changes[:minute]]).standings)


def test_pages_skip_and_repeat_nobody_while_the_standings_move(api, system, clock, winners):
    expected, seen, cursor = list(points(system)), [], ""
    for minute in range(1, 6):
        page = api("GET", f"/v1/seasons/3/standings?limit=6{cursor}").json
        seen, cursor = seen + [row["player_id"] for row in page["standings"]], f"&cursor={page['next']}"
        send(system, prize(f"p{30 - minute}", 10_000 * minute, day(3)))
        clock.move_to(day(3, 12, minute))
        table(system)
    assert (seen, page["next"]) == (expected, None)


@on_both_emulators
def test_a_busy_season_reads_a_change_twice_and_still_sees_one_that_is_late(account, system, clock):
    def tallies_read_in(minute):
        clock.move_to(day(3, 12, minute))
        with calls_of(account) as calls:
            service.advance(system, 3)
        queries = [call.json for call in calls if b"TALLY#" in (call.request.body or b"")]
        return [item["sk"]["S"] for query in queries for item in system.store.client.query(**query)["Items"]]

    send(system, win("a", day(3)), win("b", day(3)))
    table(system)
    on_time = [item for item in everything_in_table(system) if CHANGED in item]
    clock.move_to(day(3, 12, 0) + timedelta(seconds=30))
    send(system, win("late", day(3)))
    with index_showing(account, on_time):
        clock.move_to(day(3, 12, 1))
        assert "late" not in points(system)
    assert "late" not in tallies_read_in(2)
    clock.move_to(day(3, 12, 6))
    assert "late" in points(system)


def test_the_daily_check_goes_on_over_several_sweeps_and_finds_what_the_index_lost(
    account, system, clock, monkeypatch
):
    monkeypatch.setattr(refresh, "CHECKED_A_MINUTE", 4)
    send(system, *(win(f"p{n}", day(3)) for n in range(10)))
    found = []
    with index_showing(account, []):
        for minute in range(3):
            clock.move_to(day(4, 0, minute))
            found.append(len(points(system)))
    assert (found, head_of(system, 3).checked_up_to) == ([4, 8, 10], None)


def test_the_indexs_older_copy_does_not_undo_what_the_daily_check_found(account, system, clock):
    clock.move_to(day(3, 23, 59))
    send(system, voided := win("a", day(3)))
    stale = [item for item in everything_in_table(system) if CHANGED in item]
    send(system, void(voided))
    clock.move_to(day(4, 0))
    with index_showing(account, stale):
        assert points(system) == points(system) == {}


def test_the_spare_snapshot_still_has_its_file_when_live_objects_expire(system, winners):
    before = all_rows(system)
    expire_live_objects(system)
    assert all_rows(system) == before
