"""Run seeded seasons under faults: `python -m tests.simulation.run --seeds 1-20`."""

import argparse
import logging
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from datetime import date
from functools import partial
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from chalicelib.core.calendar import Calendar
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from tests.simulation.guards import GUARDS
from tests.simulation.invariants import violations
from tests.simulation.stormy import StormyRuntime
from tests.simulation.world import World
from tests.support.weekends import few_shards, short_games

CALENDAR = Calendar(date(2026, 1, 5))


class Outcome(NamedTuple):
    seed: int
    faults: Counter
    violations: list
    spells: list

    def __str__(self):
        verdict = "".join(f"\n  VIOLATION: {wrong}" for wrong in self.violations[:5]) or ", no violation"
        verdict += "".join(f"\n  with {spell}" for spell in self.spells if self.violations)
        return f"seed {self.seed}: {self.faults.total()} faults{verdict}"


@contextmanager
def scaled_down():
    """One deal of two cards a game, two partitions of tallies, and no metrics, log or sleep.

    The standings of its few players are kept in files, as those of a large game are.
    """
    with short_games((2,)), few_shards(), ExitStack() as patches:
        patches.enter_context(patch("chalicelib.tournament.qualifying.snapshot.MOST_RECENT_ROWS", 10))
        patches.enter_context(patch("chalicelib.tournament.qualifying.row_file.BLOCK_ROWS", 5))
        patches.enter_context(patch("chalicelib.ops.health.publish_metrics", lambda system: None))
        patches.enter_context(patch("botocore.endpoint.time", **{"sleep.return_value": None}))
        logging.disable(logging.CRITICAL)
        patches.callback(logging.disable, logging.NOTSET)
        yield


def simulate(seed, seasons=2, without=None):
    dice = Random(seed)
    first = dice.randint(1, 13)  # A year's worth, with both changes of the clocks.
    played = range(first, first + seasons)
    with (
        scaled_down(),
        closing(Account(Clock(CALENDAR.season_start(first)), seed=seed, queues=True)) as account,
        closing(StormyRuntime(account, dice)) as runtime,
        GUARDS[without](runtime) if without else nullcontext(),
    ):
        world = World(runtime, dice)
        for season in played:
            world.plan_season(season)
        try:
            world.agenda.run()
            world.calm_down()
            if not world.violations:
                world.violations += violations(world, played)
        except Exception as failure:
            world.violations.append(f"the run broke down: {failure!r}")
        return Outcome(seed, +runtime.faults.counts, world.violations, list(map(str, runtime.weather.spells)))


def first_to_catch(guard, seeds, seasons):
    caught = next((o for seed in seeds if (o := simulate(seed, seasons, guard)).violations), None)
    return caught and f"seed {caught.seed}: {caught.violations[0][:140]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", default="1-10", help="one seed, or FIRST-LAST")
    parser.add_argument("--seasons", type=int, default=2, help="back to back, for each seed")
    parser.add_argument(
        "--without", nargs="*", choices=GUARDS, help="take these guards out in turn; alone, all"
    )
    parser.add_argument("--processes", type=int, help="by default, one for each core")
    options = parser.parse_args()
    first, _, last = options.seeds.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    with ProcessPoolExecutor(options.processes) as pool:
        if options.without is not None:
            guards, missed = options.without or list(GUARDS), 0
            catches = pool.map(partial(first_to_catch, seeds=seeds, seasons=options.seasons), guards)
            for guard, caught in zip(guards, catches, strict=True):
                print(f"without {guard}: {caught or 'NOT CAUGHT'}", flush=True)
                missed += not caught
            return missed
        faults, failed = Counter(), []
        for outcome in pool.map(partial(simulate, seasons=options.seasons), seeds):
            print(outcome, flush=True)
            faults += outcome.faults
            failed += [outcome.seed] * bool(outcome.violations)
    print(f"{faults.total():,} faults:", ", ".join(f"{kind} {n:,}" for kind, n in faults.most_common()))
    for seed in failed:
        print(f"Repeat with: python -m tests.simulation.run --seeds {seed} --seasons {options.seasons}")
    return len(failed)


if __name__ == "__main__":
    sys.exit(bool(main()))
