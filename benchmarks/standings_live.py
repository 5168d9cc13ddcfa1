"""The work of a busy minute, of making the standings final and of reading them, with many players ranked."""

import argparse
import os
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from random import Random

from benchmarks.capacity import metered
from benchmarks.standings_file import START, Raw
from benchmarks.traffic import LAST_DAY, SEASON, deployment, send, sweep
from chalicelib.core.aws.store import CHANGED, Item, Put
from chalicelib.core.calendar import WEEKS
from chalicelib.core.system import System
from chalicelib.local.account import Account
from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.own_standing import standing_of
from chalicelib.tournament.qualifying.tallies import WON, tally_key


def fill(system: System, players: int, ranked: int) -> None:
    """Tallies as a season's events would leave them, since sending those would take the emulator hours."""
    rng, writes = Random(1), []
    for player in range(players):
        tally: Item = {"version": 1, CHANGED: int(START.timestamp())}
        for week in WEEKS:
            at = START + timedelta(weeks=week - 1, seconds=rng.randrange(6 * 86400))
            tally[f"coins{week}"] = int(rng.paretovariate(2) * 10_000)
            tally[f"last{week}"] = at.isoformat(timespec="microseconds")
            if player < ranked and (week == 1 or rng.random() < 0.5):
                tally |= {f"{WON}{at:%Y%m%d}": tally[f"last{week}"], "watched": True}
        writes.append(Put(tally_key(SEASON, f"p{player}"), tally))
    for start in range(0, players, 100):
        system.store.write(*writes[start : start + 100])


def report(account: Account, name: str, action: Callable[[], object]) -> None:
    with metered(account) as used:
        action()
    print(
        f"{name:42}{used.own_seconds:7.3f} s of own CPU, {used.items_returned:7,} tallies returned, "
        f"{used.read_units:7,.0f} read units, {used.bucket_bytes / 1e6:4.1f} MB of S3"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=100_000)
    parser.add_argument("--ranked", type=int, default=50_000)
    options = parser.parse_args()
    with closing(deployment()) as account:
        system = account.system
        fill(system, options.players, options.ranked)
        report(account, "A whole read, with no floors yet", lambda: sweep(account, 22 * 60))
        prize: Raw = {"type": "league_prize", "at": LAST_DAY.isoformat(), "coins": 1000}
        players = range(0, options.players, max(1, options.players // 1000))
        send(system, [prize | {"id": f"e{player}", "player_id": f"p{player}"} for player in players])
        report(account, f"A minute with {len(players):,} prizes", lambda: sweep(account, 1))
        system.cache.clear()
        report(account, "A function's first read of a snapshot", lambda: standing_of(system, "p1", SEASON))
        report(account, "Its next", lambda: standing_of(system, "newcomer", SEASON))
        report(account, "Making the standings final", lambda: sweep(account, 12 * 60))
        assert service.final_order(system, SEASON, 0, 18)
        print(f"{len(service.all_rows(system, SEASON)):,} ranked. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
