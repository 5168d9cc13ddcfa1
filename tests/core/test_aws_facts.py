"""Limits of AWS that no emulator can be trusted to enforce."""

import asyncio
import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import Mock

from chalicelib.engine import room
from chalicelib.local.engine import VirtualEngine
from chalicelib.tournament.outbox.rewards import page_of_unpaid
from chalicelib.tournament.qualifying.draws import issue_draws
from chalicelib.tournament.qualifying.tallies import SHARDS, tally_key
from chalicelib.tournament.workflow import executions
from chalicelib.whist.cards import DEAL_SIZES
from tests.support.engine_rig import Rig
from tests.support.events import challenge, day
from tests.support.records import real_record
from tests.support.roster_week import Week, at, aws_error
from tests.support.stored_standings import calls_of, everything_in_table, send


def test_a_whole_game_stored_at_once_fits_in_dynamodbs_items(account, system):
    rig = Rig(account)
    rig.open("bbbbbb")
    VirtualEngine(system).step(system.now() + timedelta(hours=1))
    assert rig.table.game.over
    assert max(len(json.dumps(item)) for item in everything_in_table(system)) < 400_000


def test_the_largest_transactions_touch_at_most_100_items_once_each(account, system):
    week = Week(account, 18)
    for number in range(60):
        send(system, *challenge(f"winner{number}", day(0), (1, 1, 1)))
    with calls_of(account) as calls:
        issue_draws(system)
        week.wake(at("mon", 10))
    assert len(page_of_unpaid(system, 100)[0]) == 60
    assert len(week.holding("invited")) == 18
    for call in calls:
        if call.operation == "TransactWriteItems":
            writes = [write for action in call.json["TransactItems"] for write in action.values()]
            items = [write.get("Key") or write["Item"] for write in writes]
            assert len({(item["pk"]["S"], item["sk"]["S"]) for item in items}) == len(writes) <= 100


def test_players_tallies_spread_evenly_over_the_partitions():
    partitions = Counter(tally_key(3, f"p{number}").pk for number in range(1000 * SHARDS))
    assert len(partitions) == SHARDS
    assert max(partitions.values()) < 1100


def test_an_execution_has_a_lawful_name_and_a_used_one_is_no_error(account, system):
    names = []

    def name_is_used(call, perform):
        names.append(call.json["name"])
        return aws_error("ExecutionAlreadyExists")

    account.emulators.interceptors.append(name_is_used)
    executions.start(system, SimpleNamespace(season=999_999, attempt=1000))
    [name] = names
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name)


def test_a_quiet_table_speaks_before_a_load_balancer_would_hang_up(account, system, monkeypatch):
    Rig(account).open()
    spectator, seconds = Mock(), 0
    monkeypatch.setattr(room, "time", SimpleNamespace(monotonic=lambda: seconds))

    async def stay_quiet():
        nonlocal seconds
        opened = datetime(2026, 4, 4, tzinfo=UTC)
        table = room.Room(
            VirtualEngine(system).runner("t"),
            lambda: opened + timedelta(seconds=seconds),
            asyncio.get_running_loop(),
            SimpleNamespace(latest={}),
        )
        table.spectators.add(spectator)
        seconds = 59
        table.tick()
        await asyncio.sleep(0)

    asyncio.run(stay_quiet())
    assert b'"server_time"' in spectator.push.call_args.args[0]


def test_a_whole_record_fits_in_one_reply():
    # Lambda's limit is on the body as a string inside its own JSON, where each quote is escaped.
    one_longest_deal_a_table = json.dumps(json.dumps(real_record((max(DEAL_SIZES),))))
    assert len(one_longest_deal_a_table) * len(DEAL_SIZES) < 6_000_000
