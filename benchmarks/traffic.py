"""What qualifying asks of DynamoDB at each number of players, and whether concurrent senders agree."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import count
from random import Random

from benchmarks.capacity import Usage, metered
from benchmarks.standings_file import DAYS, START, Raw, season
from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.core.system import System
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.gateway import Gateway
from chalicelib.tournament import intake
from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.published import head_of, newest
from chalicelib.tournament.qualifying.ranking import Row

SEASON = 3
SENDERS = 16
REPEATS = 0.3
LAST_DAY = START + timedelta(days=DAYS, hours=2)


def deployment() -> Account:
    """One that began with the season, on the season's last day."""
    account = Account(Clock(START))
    fix_settings(account.system, first_season(account.system))
    account.clock.move_to(LAST_DAY)
    service.advance(account.system, SEASON)
    return account


def send(system: System, events: Sequence[Raw], batch: int = intake.MAX_BATCH) -> None:
    for start in range(0, len(events), batch):
        for result in intake.take(system, events[start : start + batch]):
            if result.status not in ("accepted", "duplicate"):
                raise SystemExit(f"An event did not count: {result}")


def sweep(account: Account, minutes: int) -> None:
    account.clock.move_to(account.clock.now() + timedelta(minutes=minutes))
    service.advance(account.system, SEASON)


def standings(system: System) -> Sequence[Row]:
    return newest(system, SEASON, head_of(system, SEASON))


def costs(account: Account, players: int) -> dict[str, Usage]:
    """Through the real routes, on a warm function whose few seconds' memory has lapsed."""
    api, ids = Gateway(account.issuer).request, count()
    found: dict[str, Usage] = {}

    def measure(name: str, action: Callable[[], object]) -> None:
        with metered(account) as found[name]:
            action()

    def post(*events: Raw) -> None:
        reply = api("POST", "/v1/events", {"events": events}, host=True)
        assert all(result["status"] != "rejected" for result in reply.json["results"]), reply

    def get(path: str, player: str | None = None) -> None:
        account.clock.move_to(account.clock.now() + RECENT_FOR)
        reply = api("GET", path, player=player)
        assert reply.status == 200, reply

    def event(player: int, **fields: str | int) -> Raw:
        at = account.clock.now().isoformat()
        return {"id": f"x{next(ids)}", "at": at, "player_id": f"p{player}", **fields}

    def prize(player: int) -> Raw:
        return event(player, type="league_prize", coins=200_000)

    send(account.system, list(season(2 * players, players)))
    send(account.system, [event(player, type="challenge_win") for player in range(0, players, 10)])
    sweep(account, 10)
    ranked = [row for row in standings(account.system) if row.days_won][30].player_id
    get("/v1/me", ranked)
    measure("A quiet minute", lambda: sweep(account, 1))
    post(*map(prize, range(100)))
    measure("The minute after 100 prizes", lambda: sweep(account, 1))
    measure("A standings page of 100", lambda: get("/v1/seasons/current/standings"))
    measure("A standings page of 20", lambda: get("/v1/seasons/current/standings?limit=20"))
    measure("`/v1/me`, ranked", lambda: get("/v1/me", ranked))
    measure("`/v1/me`, unranked", lambda: get("/v1/me", "newcomer"))
    return found


def table_from(streams: list[list[Raw]]) -> list[Row]:
    with closing(deployment()) as account, ThreadPoolExecutor(len(streams)) as senders:
        list(senders.map(lambda stream: send(account.system, stream, batch=20), streams))
        sweep(account, 1)
        return list(standings(account.system))


def compare_senders(events: int) -> None:
    # Few players, so that senders often meet on one tally.
    careful = sorted(season(events, 50), key=lambda event: event["at"])
    rng = Random(1)
    sent = careful + rng.choices(careful, k=round(events * REPEATS / (1 - REPEATS)))
    rng.shuffle(sent)
    expected = table_from([careful])
    if not expected or table_from([sent[sender::SENDERS] for sender in range(SENDERS)]) != expected:
        raise SystemExit(f"{SENDERS} senders gave another table than one careful sender.")
    print(
        f"{SENDERS} senders, {len(sent):,} sends of {events:,} events: the same {len(expected)} rows as one."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, nargs="+", default=[1_000, 10_000], help="600 or more")
    parser.add_argument("--sender-events", type=int, default=2_000)
    options = parser.parse_args()
    for players in options.players:
        print(f"\n{players:,} players{'requests':>30}  read units  write units  S3 requests")
        with closing(deployment()) as account:
            for name, used in costs(account, players).items():
                units = f"{used.read_units:12g}{used.write_units:13g}{used.bucket_requests:13}"
                print(f"{name:36}{used.requests:7}{units}")
    compare_senders(options.sender_events)


if __name__ == "__main__":
    main()
