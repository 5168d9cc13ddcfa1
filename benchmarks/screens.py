"""What each screen reads from DynamoDB, alone and over a crowd, through a season's finals."""

import gzip
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import cycle
from typing import Any, Literal, NamedTuple

from benchmarks.capacity import Usage, metered
from benchmarks.standings_file import Raw
from benchmarks.traffic import SEASON, deployment, send
from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.calendar import bucharest
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of, invitations_at
from chalicelib.core.unit_of_work import transact
from chalicelib.engine.overview import READ_EVERY_SECONDS
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals import service as roster
from chalicelib.tournament.finals.roster.model import SEATS, USUAL_HOUR
from chalicelib.tournament.qualifying.own_results import NIGHT

PLAYERS = [f"p{place:03}" for place in range(1, 121)]
FINALISTS, ONLOOKERS = PLAYERS[:SEATS], PLAYERS[3 * SEATS :]
GAP = timedelta(milliseconds=50)
"""From one request of a crowd to the next, at one function."""
CROWD = RECENT_FOR // GAP


class Reading(NamedTuple):
    alone: Usage
    """A request that finds nothing in the function's few seconds of memory."""
    crowd: Usage
    """All the `CROWD` requests, the first of which finds nothing either."""
    engine_reads: int
    """By that crowd, of the list of tables, their logs and the uptime record."""
    gzipped_bytes: int
    refresh_after: int
    """0 where the screen has none."""

    def mean(self, what: Literal["requests", "read_units"], alone: float = 1 / CROWD) -> float:
        """When that share of the requests find nothing in memory."""
        first, in_all = getattr(self.alone, what), getattr(self.crowd, what)
        return float(alone * first + (1 - alone) * (in_all - first) / (CROWD - 1))


def read(runtime: Runtime, path: str, players: list[str] | None = None) -> Reading:
    turns, calls = cycle(players or [""]), list[AwsCall]()

    def ask(after: timedelta) -> dict[str, int]:
        runtime.clock.move_to(runtime.clock.now() + after)
        reply = runtime.request("GET", f"/v1/{path}", player=next(turns))
        assert reply.status == 200, reply
        return dict(reply.json)

    def note(call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        calls.append(call)
        return perform()

    ask(GAP)
    with metered(runtime.account) as alone:
        screen = ask(RECENT_FOR)
    interceptors = runtime.account.emulators.interceptors
    interceptors.append(note)
    with metered(runtime.account) as crowd:
        for after in (RECENT_FOR, *[GAP] * (CROWD - 1)):
            ask(after)
    interceptors.remove(note)
    asked = [json.dumps(call.json) for call in calls if call.service == "dynamodb"]
    engine_reads = sum('{"S": "TABLE' in each or '{"S": "UPTIME"}' in each for each in asked)
    size = len(gzip.compress(json.dumps(screen, separators=(",", ":"), ensure_ascii=False).encode()))
    return Reading(alone, crowd, engine_reads, size, screen.get("refresh_after", 0))


def _qualify(runtime: Runtime) -> None:
    at = runtime.clock.now().isoformat()
    events: list[Raw] = []
    for number, player in enumerate(PLAYERS):
        fields: list[Raw] = [
            {"type": "player", "name": f"Jucător {number}", "email": f"{player}@example.com"},
            {"type": "league_prize", "coins": 1_000_000 - 1000 * number},
            {"type": "challenge_win"},
        ]
        events += [{"id": f"{at}-{player}-{e['type']}", "at": at, "player_id": player, **e} for e in fields]
    send(runtime.system, events)


def round_1_at(runtime: Runtime) -> datetime:
    return bucharest(calendar_of(runtime.system).saturday(SEASON), USUAL_HOUR)


@contextmanager
def a_season() -> Iterator[Runtime]:
    with closing(deployment()) as account, closing(Runtime(account)) as runtime:
        _qualify(runtime)
        runtime.run_until(runtime.clock.now() + timedelta(minutes=2))
        yield runtime


def confirm_seats(runtime: Runtime) -> None:
    runtime.run_until(invitations_at(runtime.system, SEASON))
    for player in FINALISTS:
        transact(runtime.system, roster.confirm, SEASON, player, USUAL_HOUR)


def changing_finals(runtime: Runtime, changes: int = 10) -> list[Any]:
    """The replies of the finals route from the middle of round 1 on, each different from the one before."""
    runtime.run_until(max(runtime.clock.now(), round_1_at(runtime) + timedelta(minutes=10)))
    replies: list[Any] = []
    while len(replies) <= changes:
        runtime.run_until(runtime.clock.now() + timedelta(seconds=READ_EVERY_SECONDS), sweep=False)
        reply = runtime.request("GET", f"/v1/seasons/{SEASON}/finals").json
        assert reply["projected"], "The round has ended."
        if reply not in replies[-1:]:
            replies.append(reply)
    return replies


def readings(runtime: Runtime) -> dict[str, Reading]:
    """It leaves the season ten minutes into round 1."""
    found = {"`/me` at night": read(runtime, "me", ONLOOKERS)}
    runtime.run_until(runtime.clock.now() + NIGHT)
    found["Home, idle"] = read(runtime, "home", ONLOOKERS)
    found["`/me`, idle"] = read(runtime, "me", ONLOOKERS)
    found["20 standings"] = read(runtime, "seasons/current/standings?limit=20")
    confirm_seats(runtime)
    _qualify(runtime)
    found["Home in the vote, a reserve"] = read(runtime, "home", ONLOOKERS)
    found["Home in the vote, an invitee"] = read(runtime, "home", FINALISTS)
    found["`/roster` in the vote"] = read(runtime, "seasons/current/roster")
    runtime.run_until(round_1_at(runtime) + timedelta(minutes=10))
    found["Home in a round"] = read(runtime, "home", ONLOOKERS)
    found["Home in a round, a finalist"] = read(runtime, "home", FINALISTS)
    found["Home in a round, signed out"] = read(runtime, "home")
    found["`/me` in a round"] = read(runtime, "me", ONLOOKERS)
    found["`/finals` in a round"] = read(runtime, "seasons/current/finals")
    found["`/roster` in a round"] = read(runtime, "seasons/current/roster")
    found["`/announcement`"] = read(runtime, "announcement")
    return found


def main() -> None:
    log.setLevel("ERROR")
    with a_season() as runtime:
        found = readings(runtime)
    print(f"| Screen | Items, alone | Items each, over {CROWD} | Of the engine's | `refresh_after` |")
    for name, each in found.items():
        over_a_crowd = f"{each.crowd.items_read / CROWD:.2f}"
        cells = name, each.alone.items_read, over_a_crowd, each.engine_reads, each.refresh_after or ""
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
