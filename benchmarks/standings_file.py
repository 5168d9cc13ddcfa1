"""Time and peak memory of `masters standings` on a large made-up season, and on a tenth of it."""

import argparse
import csv
import json
import os
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from chalicelib.core.calendar import bucharest

COLUMNS = ("id", "type", "at", "player_id", "coins", "place", "bars", "name", "email")
START = bucharest(date(2026, 3, 2))
DAYS = 27

Raw = dict[str, str | int]


def season(events: int, players: int) -> Iterator[Raw]:
    for number, (seconds, player, fields) in zip(range(events), _happenings(players), strict=False):
        at = (START + timedelta(seconds=seconds)).isoformat()
        yield {"id": f"e{number}", "at": at, "player_id": f"p{player}", **fields}


def _happenings(players: int) -> Iterator[tuple[int, int, Raw]]:
    """Each player's profile, then in no order of time mostly prizes, with Challenge days and a few flags."""
    rng = Random(1)
    for player in range(players):
        yield 0, player, {"type": "player", "name": f"Jucător {player}", "email": f"p{player}@example.com"}
    while True:
        seconds, player, chance = rng.randrange(DAYS * 86400), rng.randrange(players), rng.random()
        if chance < 0.001:
            yield seconds, player, {"type": "flag"}
        elif chance < 0.05:
            yield seconds, player, {"type": "challenge_entry", "bars": 5}
            for game in (1, 2, 3):
                yield seconds + 600 * game, player, {"type": "challenge_game", "place": rng.randint(1, 4)}
        else:
            kind = "league_entry" if chance < 0.15 else "league_prize"
            yield seconds, player, {"type": kind, "coins": rng.randrange(1, 100) * 1000}


def write(path: Path, rows: Iterator[Raw]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def measure(path: Path) -> str:
    """Runs the real command, start-up and printing included."""
    masters, reply = str(Path(sys.executable).with_name("masters")), path.with_name("reply.json")
    to_reply = (os.POSIX_SPAWN_OPEN, 1, str(reply), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    started = time.perf_counter()
    child = os.posix_spawn(
        masters, [masters, "standings", str(path), "--json"], os.environ, file_actions=[to_reply]
    )
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - started
    if status:
        raise SystemExit("masters standings failed.")
    ranked = len(json.loads(reply.read_bytes())["standings"])
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return f"{seconds:5.1f} s ({cpu:.1f} s of CPU), {megabytes:4.0f} MB, {ranked:,} ranked"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--players", type=int, default=100_000)
    parser.add_argument("--format", choices=("csv", "jsonl"), default="csv")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, f"events.{options.format}")
        for share in (10, 1):
            events, players = options.events // share, options.players // share
            write(path, season(events, players))
            print(f"{events:>9,} events of {players:>7,} players: {measure(path)}")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
