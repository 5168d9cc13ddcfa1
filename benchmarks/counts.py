"""All that the bill is made from, counted on the emulators."""

import gzip
import json
from contextlib import closing
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from uuid import uuid4

import chalicelib
from benchmarks import screens, traffic
from benchmarks.capacity import Usage, metered, stored_bytes
from benchmarks.intake import event
from benchmarks.screens import Reading
from benchmarks.standings_file import Raw
from chalicelib.api.routes.game_rankings import MAX_ROWS
from chalicelib.core.calendar import day_of
from chalicelib.engine.messages import MessageBuilder
from chalicelib.engine.overview import next_edition
from chalicelib.engine.protocol import Time
from chalicelib.local.account import Account
from chalicelib.local.gateway import Gateway
from chalicelib.local.runtime import Runtime
from chalicelib.tables.store import follow
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP
from chalicelib.tournament.qualifying.draws import issue_draws

PLAYERS, BATCH = 600, 10


class Events(NamedTuple):
    prizes: Usage
    """A `BATCH` of them, as is the next."""
    contenders_prizes: Usage
    challenge_day: Usage
    """A day that is won. Its four events are minutes apart, so each is in another batch."""
    draws: Usage
    """A `BATCH` of such days' draws: owed at midnight, listed, and acknowledged."""
    ranking: Usage
    """The game's own ranking of a week, of the most rows allowed."""
    prize_bytes: float
    """What one more prize adds to the table. The next is the same for a day won."""
    challenge_bytes: float


class Overviews(NamedTuple):
    """The sizes of the messages that bring a spectator the finals."""

    whole: int
    after_a_deal: float
    new_audience: int


class Counts(NamedTuple):
    events: Events
    screens: dict[str, Reading]
    quiet_sweep: Usage
    table_messages: list[int]
    """The size of each event that a spectator gets of a whole game at six seats."""
    time_message: int
    overviews: Overviews
    web_files: list[int]
    """Their gzipped sizes."""


def count() -> Counts:
    with closing(traffic.deployment()) as account:
        events = _events(account)
    with screens.a_season() as runtime:
        quiet_sweep = _quiet_sweep(runtime)
        readings, overviews = screens.readings(runtime), _overviews(screens.changing_finals(runtime))
        messages = _table_messages(runtime)
        time_message = len(Time(server_time=runtime.clock.now()).model_dump_json())
    files = (path for path in Path(chalicelib.__file__).with_name("web").rglob("*") if path.is_file())
    web_files = [len(gzip.compress(path.read_bytes())) for path in files]
    return Counts(events, readings, quiet_sweep, messages, time_message, overviews, web_files)


def _events(account: Account) -> Events:
    def prize(player: int, coins: int = 1) -> Raw:
        return event(account, "league_prize", f"p{player}", coins=coins) | {"id": str(uuid4())}

    def take(*events: Raw, batch: int = BATCH) -> Usage:
        account.clock.move_to(account.clock.now() + timedelta(seconds=1))
        with metered(account) as usage:
            traffic.send(account.system, events, batch)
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
    before = stored_bytes(account)
    played = event(account, "challenge_entry", "p1", 4, bars=5), *games
    day = take(*(each | {"id": str(uuid4())} for each in played), batch=1)
    challenge_bytes = stored_bytes(account) - before
    for player in range(2, BATCH + 1):
        take(*(each | {"id": str(uuid4()), "player_id": f"p{player}"} for each in played))
    return Events(
        of_the_last, of_the_first, day, _draws(account), _ranking(account), prize_bytes, challenge_bytes
    )


def _draws(account: Account) -> Usage:
    api = Gateway(account.issuer).request
    account.clock.move_to(account.clock.now() + timedelta(days=1))
    with metered(account) as usage:
        issue_draws(account.system)
        rewards = api("GET", "/v1/rewards", host=True).json["rewards"]
        for reward in rewards:
            assert api("POST", f"/v1/rewards/{reward['id']}/ack", host=True).status == 200
    assert len(rewards) == BATCH
    return usage


def _ranking(account: Account) -> Usage:
    now = account.clock.now()
    monday = day_of(now) - timedelta(days=day_of(now).weekday())
    rows = [{"player_id": str(uuid4()), "coins": 10**7 - place} for place in range(MAX_ROWS)]
    sent = {"as_of": now.isoformat(), "final": False, "ranking": rows}
    with metered(account) as usage:
        reply = Gateway(account.issuer).request("PUT", f"/v1/weeks/{monday}", sent, host=True)
    assert reply.json["status"] == "accepted", reply
    return usage


def _overviews(replies: list[Any]) -> Overviews:
    def size_of_change(old: Any, new: Any) -> int:
        return len(next_edition(next_edition(None, {"finals": old}), {"finals": new}).changes.encode())

    watched = json.loads(json.dumps(replies[0]))
    for table in watched["rounds"][0]["tables"]:
        table["watching"] += 10_000
    after_a_deal = mean(size_of_change(old, new) for old, new in pairwise(replies))
    return Overviews(size_of_change(None, replies[0]), after_a_deal, size_of_change(replies[0], watched))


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
