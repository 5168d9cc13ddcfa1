"""All that the bill is made from, counted on the emulators."""

import gzip
from contextlib import closing
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import chalicelib
from benchmarks import screens, traffic
from benchmarks.capacity import Usage, metered, stored_bytes
from benchmarks.intake import event
from benchmarks.screens import Reading
from benchmarks.standings_file import Raw
from chalicelib.engine.messages import MessageBuilder
from chalicelib.engine.protocol import Time
from chalicelib.local.account import Account
from chalicelib.local.runtime import Runtime
from chalicelib.tables.store import follow
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP

PLAYERS, BATCH = 600, 10


class Events(NamedTuple):
    prizes: Usage
    """A `BATCH` of them, as is the next."""
    contenders_prizes: Usage
    challenge_day: Usage
    """Won, as a batch of four."""
    minute_after: Usage
    prize_bytes: float
    """What one more prize adds to the table."""


class Counts(NamedTuple):
    events: Events
    screens: dict[str, Reading]
    quiet_sweep: Usage
    table_messages: list[int]
    """The size of each event that a spectator gets of a whole game at six seats."""
    time_message: int
    web_files: list[int]
    """Their gzipped sizes."""


def count() -> Counts:
    with closing(traffic.deployment()) as account:
        events = _events(account)
    with screens.a_season() as runtime:
        quiet_sweep = _quiet_sweep(runtime)
        readings, messages = screens.readings(runtime), _table_messages(runtime)
        time_message = len(Time(server_time=runtime.clock.now()).model_dump_json())
    files = (path for path in Path(chalicelib.__file__).with_name("web").rglob("*") if path.is_file())
    web_files = [len(gzip.compress(path.read_bytes())) for path in files]
    return Counts(events, readings, quiet_sweep, messages, time_message, web_files)


def _events(account: Account) -> Events:
    def prize(player: int, coins: int = 1) -> Raw:
        return event(account, "league_prize", f"p{player}", coins=coins) | {"id": str(uuid4())}

    def take(*events: Raw) -> Usage:
        account.clock.move_to(account.clock.now() + timedelta(seconds=1))
        with metered(account) as usage:
            traffic.send(account.system, events)
        return usage

    traffic.send(account.system, [prize(player, 100 * (PLAYERS - player)) for player in range(PLAYERS)])
    traffic.sweep(account, 1)
    last = range(PLAYERS - BATCH, PLAYERS)
    # The last leave the index, now that the week has a floor, and the function reads the rules.
    take(*map(prize, last), event(account, "challenge_win", "p0"))
    before = stored_bytes(account)
    of_the_last, of_the_first = take(*map(prize, last)), take(*map(prize, range(BATCH)))
    prize_bytes = (stored_bytes(account) - before) / (2 * BATCH)
    games = (event(account, "challenge_game", "p1", 3 - game, place=1) for game in range(3))
    day = take(event(account, "challenge_entry", "p1", 4, bars=5), *games)
    with metered(account) as minute:
        traffic.sweep(account, 1)
    return Events(of_the_last, of_the_first, day, minute, prize_bytes)


def _quiet_sweep(runtime: Runtime) -> Usage:
    runtime.run_until(runtime.clock.now() + timedelta(minutes=10))
    runtime.clock.move_to(runtime.clock.now() + timedelta(minutes=1))
    with metered(runtime.account) as usage:
        runtime.invoke("advance", {})
    return usage


def _table_messages(runtime: Runtime) -> list[int]:
    runtime.run_until(screens.round_1_at(runtime) + ROUND_GAP - timedelta(minutes=1))
    states, feed = list(follow(runtime.system.store, f"s{traffic.SEASON}-r1-t1", None)), MessageBuilder()
    assert states[-1].done
    return [len(feed.messages(step, step[0].number, None)[0].encode()) for step in pairwise(states)]
