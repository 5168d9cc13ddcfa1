"""What taking events and a quiet sweep ask of DynamoDB, and whether that grows with history."""

import argparse
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import count
from random import Random

from benchmarks.capacity import metered
from benchmarks.standings_file import Raw
from benchmarks.traffic import deployment, send, sweep
from chalicelib.core.log import log
from chalicelib.local import gateway
from chalicelib.local.account import Account

_ids = count()


def event(account: Account, kind: str, player: str, seconds_ago: int = 0, **fields: str | int) -> Raw:
    at = account.clock.now() - timedelta(seconds=seconds_ago)
    return {"id": f"e{next(_ids)}", "type": kind, "at": at.isoformat(), "player_id": player, **fields}


def void(account: Account, target: Raw) -> Raw:
    return event(account, "void", str(target["player_id"]), target_id=target["id"])


def report(account: Account, name: str, action: Callable[[], object]) -> None:
    with metered(account) as used:
        action()
    counts = used.requests, used.items_read, used.read_units, used.write_units, used.bucket_bytes
    print(f"{name:52}", *(f"{number:11,g}" for number in counts))


def report_sending(account: Account, name: str, *events: Raw) -> None:
    account.clock.move_to(account.clock.now() + timedelta(seconds=1))  # Or an index entry would not move.
    report(account, name, lambda: send(account.system, events))


def prizes(account: Account, players: int) -> None:
    """Each player has two prizes this week, of the same spread of sizes."""
    rng = Random(1)

    def prize(player: int | str, seconds_ago: int = 0, coins: int = 0) -> Raw:
        coins = coins or int(rng.paretovariate(2) * 10_000)
        return event(account, "league_prize", f"p{player}", seconds_ago, coins=coins)

    for hours_ago in (2, 1):
        send(account.system, [prize(player, 3600 * hours_ago) for player in range(players)])
        sweep(account, 1)
    send(account.system, [prize("ordinary", coins=1), prize("leader", coins=10**9)])
    report_sending(account, "A league prize", first := prize("ordinary", coins=1))
    report_sending(account, "  out of order", prize("ordinary", 60, coins=1))
    report_sending(account, "  repeated", first)
    report_sending(account, "  of a contender", prize("leader"))
    report_sending(account, "100 prizes of 100 random players", *map(prize, rng.sample(range(players), 100)))
    report_sending(account, "100 prizes of one contender", *(prize("leader") for _ in range(100)))


def challenge(account: Account) -> None:
    send(account.system, [event(account, "challenge_win", "another")])  # A warm function has the rules.
    games = [event(account, "challenge_game", "p", 3 - game, place=1) for game in range(3)]
    day = event(account, "challenge_entry", "p", 4, bars=5), *games
    report_sending(account, "A Challenge day won, as a batch of 4", *day)


def voids(account: Account, history: int) -> None:
    won = [event(account, "league_prize", "p", history - number, coins=5) for number in range(history)]
    send(account.system, won)
    report_sending(account, f"A void of the first of {history:,} prizes", void(account, won[0]))
    for which in ("last", "new last", "next", "fourth last in a row", "fifth"):
        report_sending(account, f"  of the {which}", void(account, won.pop()))


def refresh(account: Account, cleared: int) -> None:
    long_ago = 90 * 86400
    for kind, seconds_ago in ("flag", long_ago + 60), ("unflag", long_ago):
        send(account.system, [event(account, kind, f"p{player}", seconds_ago) for player in range(cleared)])
    sweep(account, 23 * 60)
    send(account.system, [event(account, "league_prize", "p", 2 * 86400, coins=5)])
    report(account, f"A minute with a prize, and {cleared:,} flags long cleared", lambda: sweep(account, 1))


def quiet_sweep(account: Account) -> None:
    def wake() -> None:
        account.clock.move_to(account.clock.now() + timedelta(minutes=1))
        gateway.invoke("advance", {})

    wake()
    report(account, "A quiet sweep, with its health checks", wake)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=10_000, help="500 or more")
    parser.add_argument("--history", type=int, nargs="+", default=[20, 20_000], help="prizes, and flags")
    options = parser.parse_args()
    log.setLevel("WARNING")
    print(f"{'requests':>64} {'items read':>11} {'read units':>11} {'write units':>11} {'S3 bytes':>11}")
    parts: list[Callable[[Account], None]] = [
        partial(prizes, players=options.players),
        challenge,
        quiet_sweep,
    ]
    parts += [partial(voids, history=size) for size in options.history]
    parts += [partial(refresh, cleared=size) for size in options.history]
    for part in parts:
        with closing(deployment()) as account:
            part(account)


if __name__ == "__main__":
    main()
