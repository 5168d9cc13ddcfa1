"""The CPU time and memory of a busy minute's ranking, of an API function and of the final ranking.

Each function is a process of its own, which calls servers on loopback through boto3. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from random import Random
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.engines import environment_of
from benchmarks.large_season import Objects, Tallies
from benchmarks.standings_file import START
from benchmarks.traffic import SEASON
from chalicelib.core.calendar import bucharest, day_of
from chalicelib.core.seasons import first_season, fix_settings, invitations_at
from chalicelib.core.unit_of_work import update_document
from chalicelib.local import loopback
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.tournament.qualifying.published import Head, head_key, head_of

MINUTE = timedelta(minutes=1)
MINUTES_AFTER_MIDNIGHT = 5
LOOK_UPS_A_MINUTE = 60
SWEEP = ("app", "chalicelib.tournament.advance", "chalicelib.ops.health")
API = ("app", "chalicelib.core.aws.tokens")


class Run(NamedTuple):
    result: Any
    seconds: float
    megabytes: float
    profile: str
    used: Counter[str]


Function = Callable[..., Run]


class Deployment:
    def __init__(
        self, account: Account, tallies: Tallies, objects: Objects, environment: dict[str, str]
    ) -> None:
        self.account, self.tallies, self._objects, self._environment = account, tallies, objects, environment

    @contextmanager
    def function(self, imports: Sequence[str], *, profile: bool = False) -> Iterator[Function]:
        command = [sys.executable, "-m", "benchmarks.function_process", *imports]
        with subprocess.Popen(
            command, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as child:

            def call(action: str, player_id: str = "") -> Run:
                assert child.stdin
                assert child.stdout
                self._objects.used, self.tallies.served = Counter(), 0
                now = self.account.clock.now().isoformat()
                request = {"now": now, "season": SEASON, "action": action, "player_id": player_id}
                print(json.dumps(request | {"profile": profile}), file=child.stdin, flush=True)
                reply = json.loads(child.stdout.readline())
                return Run(**reply, used=self._objects.used + Counter(tallies=self.tallies.served))

            yield call


def measure(
    deployment: Deployment, minutes: int, prizes: int, *, profile: bool
) -> tuple[int, dict[str, list[Run]]]:
    """Play the minutes around the midnight that starts the season's last day, and then end the season."""
    system, clock, tallies = deployment.account.system, deployment.account.clock, deployment.tallies
    runs: dict[str, list[Run]] = defaultdict(list)
    last_day = day_of(invitations_at(system, SEASON)) - timedelta(days=1)
    clock.move_to(bucharest(last_day) - (minutes - MINUTES_AFTER_MIDNIGHT) * MINUTE)
    with deployment.function(SWEEP) as first:
        first("rank")
    with deployment.function(SWEEP, profile=profile) as sweep, deployment.function(API) as api:
        sweep("look up", "nobody")  # This makes its clients, as the rest of a sweep would have.
        for minute in range(minutes):
            tallies.award_prizes(prizes, clock.now())
            clock.move_to(clock.now() + MINUTE)
            run = sweep("rank")
            kind = "during the daily check" if day_of(clock.now()) == last_day else "with nothing else to do"
            runs[f"A minute {'that writes a new file' if run.used['files'] else kind}"].append(run)
            for player_id in Random(minute).choices(tallies.ids, k=LOOK_UPS_A_MINUTE):
                runs["An API function's look-up of a player"].append(api("look up", player_id))
        live = api("checksum").result
    clock.move_to(invitations_at(system, SEASON))
    update_document(system, head_key(SEASON), Head, lambda _: head_of(system, SEASON).replace(sealed=True))
    with deployment.function(SWEEP) as last:
        runs["The final ranking"].append(last("rank"))
        if not head_of(system, SEASON).final or last("checksum").result != live:
            raise SystemExit("The minutes' rankings and the final ranking do not agree.")
    return live[0], runs


def report(runs: dict[str, list[Run]]) -> None:
    print("| Work | Runs | CPU: mean; most | Peak memory | Tallies read | S3: gets; puts; MB |")
    for name, each in runs.items():
        seconds = [run.seconds for run in each]
        used = {key: mean(run.used[key] for run in each) for key in ("tallies", "GET", "PUT", "bytes")}
        print(
            f"| {name} | {len(each)} | {mean(seconds):.3f}; {max(seconds):.3f} s "
            f"| {max(run.megabytes for run in each):.0f} MB | {used['tallies']:,.0f} "
            f"| {used['GET']:.2f}; {used['PUT']:.0f}; {used['bytes'] / 1e6:.2f} |"
        )
    minutes = [run for name, each in runs.items() if name.startswith("A minute") for run in each]
    print(f"The mean of all minutes is {mean(run.seconds for run in minutes):.2f} s.")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    print(max(minutes, key=lambda run: run.seconds).profile, end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=100_000)
    parser.add_argument("--ranked", type=int, default=50_000)
    parser.add_argument("--prizes", type=int, default=1000, help="in each minute")
    parser.add_argument("--minutes", type=int, default=45)
    parser.add_argument("--profile", action="store_true", help="print the slowest minute's profile")
    options = parser.parse_args()
    tallies, objects = Tallies(SEASON, options.players, options.ranked), Objects()
    with (
        closing(Account(Clock(START))) as account,
        closing(account.emulators.listen()) as table,
        closing(loopback.Loopback(objects.answer)) as bucket,
        patch.object(loopback, "MAX_BODY_BYTES", 2**30),
    ):
        fix_settings(account.system, first_season(account.system))
        account.emulators.interceptors.append(tallies.intercept)
        environment = os.environ | environment_of(account, table.url) | {"AWS_ENDPOINT_URL_S3": bucket.url}
        deployment = Deployment(account, tallies, objects, environment)
        ranked, runs = measure(deployment, options.minutes, options.prizes, profile=options.profile)
    print(f"{ranked:,} ranked. The last live standings and the final ones agree in every row.")
    report(runs)


if __name__ == "__main__":
    main()
