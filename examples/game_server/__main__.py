"""A small game server on PostgreSQL that is connected to the Masters. docs/game-servers.md walks through it.

It finds its database through PostgreSQL's usual variables, such as PGHOST and PGDATABASE.
"""

import argparse
import logging
import sys
import time
from datetime import date
from pathlib import Path

import psycopg

from examples.game_server.collector import collect_rewards
from examples.game_server.feed import send_events
from examples.game_server.masters_api import MastersApi, MastersError
from examples.game_server.push_relay import relay_notices
from examples.game_server.reconcile import reconcile, yesterday
from examples.game_server.set_up import KEY_FILE, create_tables, write_key_and_stage

PAUSE_SECONDS = 5


def run_jobs(masters: MastersApi) -> bool:
    """Run each job once, and say whether all succeeded. A job that fails is simply run again next time."""
    succeeded = True
    for job in (send_events, relay_notices, collect_rewards):
        try:
            with psycopg.connect(autocommit=True) as db:
                job(db, masters)
        except (MastersError, psycopg.OperationalError) as error:
            logging.error("%s failed: %s", job.__name__, error)
            succeeded = False
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m examples.game_server", description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the address of the Masters")
    parser.add_argument("--folder", type=Path, default=Path("example-game"), help="for the key and the stage")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("set-up", help="make the tables, the sample players, a key and a stage's file")
    commands.add_parser("once", help="send events, push notices and pay rewards, and then stop")
    commands.add_parser("run", help=f"do the same every {PAUSE_SECONDS} seconds")
    nightly = commands.add_parser("reconcile", help="compare the game's results with the Masters' own count")
    nightly.add_argument(
        "--last-day", type=date.fromisoformat, default=yesterday(), help="default: yesterday"
    )
    commands.add_parser("host-token", help="print a token for the game's servers")
    commands.add_parser("token", help="print a player's token").add_argument("account_no")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(name)s: %(message)s")

    if options.command == "set-up":
        with psycopg.connect() as db:
            create_tables(db)
        print(f"Made the tables, and {write_key_and_stage(options.folder)}.")
        return 0
    if not (options.folder / KEY_FILE).exists():
        sys.exit(f"There is no key in {options.folder}. Run set-up first.")
    masters = MastersApi(options.url.rstrip("/"), (options.folder / KEY_FILE).read_text())
    if options.command == "token":
        print(masters.sign(sub=options.account_no))
        return 0
    if options.command == "host-token":
        print(masters.host_token())
        return 0
    if options.command == "reconcile":
        with psycopg.connect() as db:
            return reconcile(db, masters, options.last_day, options.folder / "results.jsonl")
    if options.command == "once":
        return 0 if run_jobs(masters) else 1
    while True:
        run_jobs(masters)
        time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except psycopg.errors.DuplicateTable:
        sys.exit("This database is already set up.")
    except (psycopg.Error, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
