"""The example game server runs as a process of its own, on a real PostgreSQL, against `masters serve`."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from chalicelib.core.calendar import bucharest
from chalicelib.core.stage import StageFile
from chalicelib.local.loopback import HttpReply
from chalicelib.local.server import serving
from tests.support.served import Site
from tests.support.weekends import short_games

ROOT = Path(__file__).parents[2]
WIN = """INSERT INTO wallet (account_no, cause, amount, booked_at)
         VALUES (%s, 'table_win', %s, '2026-03-28 10:00Z')"""


@pytest.fixture
def postgres(monkeypatch):
    """Start a server that listens only on a socket in its own folder, and point the PG variables at it."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with TemporaryDirectory() as folder:

        def pg_ctl(*arguments):
            command = [found, "--silent", "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder)

        if owner:
            shutil.chown(folder, owner)
        for name in [name for name in os.environ if name.startswith("PG")]:
            monkeypatch.delenv(name)
        pg_ctl("initdb", "-o", "--username game --auth trust --encoding UTF8 --no-locale --no-sync")
        pg_ctl("start", "--log", f"{folder}/log", "-o", f"-F -h '' -k {folder}")
        for name, value in {"PGHOST": folder, "PGUSER": "game", "PGDATABASE": "postgres"}.items():
            monkeypatch.setenv(name, value)
        try:
            yield
        finally:
            pg_ctl("stop", "--mode", "immediate")


class Game:
    def __init__(self, folder):
        self.options = ["--folder", folder]
        self.process = None

    def __call__(self, *command):
        """Run one of the example's commands, and return its exit status."""
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        arguments = [sys.executable, "-m", "examples.game_server", *self.options, *command]
        self.process = subprocess.Popen(arguments, cwd=ROOT, env=os.environ | {"PATH": path})
        return self.process.wait(timeout=120)

    def is_killed_at(self, site, path, *, answered):
        """Kill the game during its first POST under `path`: after the Masters has acted on it, or before."""
        gateway = site.runtime.gateway
        answer = gateway.answer

        def kill(request):
            if request.method != "POST" or not request.target.startswith(path):
                return answer(request)
            if answered:
                answer(request)
            self.process.kill()
            return HttpReply(503, {}, b"")

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(gateway, "answer", kill)
            return self("once") == -signal.SIGKILL


def rows(query, *values):
    with psycopg.connect() as db:
        return db.execute(query, values).fetchall()


def test_a_season_is_fed_pushed_and_paid_once_although_the_game_is_killed(postgres, tmp_path):
    game = Game(tmp_path)
    assert [game("once"), game("set-up"), game("set-up")] == [1, 0, 1]
    stage, sunday = StageFile.read(tmp_path / "stage.toml"), bucharest(date(2026, 3, 29), 21)
    with short_games(), serving(0, date(2026, 1, 5), stage=stage, empty=True, at=sunday) as runtime:
        site = Site(runtime)
        game.options += ["--url", site.url]

        # Account 20's win gets the lower row number, but commits only after the feed has sent a higher one.
        with psycopg.connect() as slow:
            slow.execute(WIN, [20, 500_000])
            with psycopg.connect() as db:
                [mistake] = db.execute(f"{WIN} RETURNING entry_no", [19, 900_000]).fetchone()
                db.execute(
                    """INSERT INTO wallet (account_no, cause, amount, reverses, booked_at) VALUES
                       (19, 'reversal', -900000, %s, '2026-03-28 11:00Z'),
                       (19, 'shop', -5, null, '2026-03-28 11:00Z')""",
                    [mistake],
                )
            assert game.is_killed_at(site, "/v1/events", answered=True)
            assert game("once") == 0
        assert game("reconcile", "--last-day", "2026-03-29") == 1
        with psycopg.connect() as db:
            db.execute(
                "UPDATE accounts SET nickname = 'Ana B', changed_at = %s WHERE account_no = 1", [sunday]
            )
            db.execute("UPDATE accounts SET closed = true, changed_at = %s WHERE account_no = 19", [sunday])
        assert game("once") == 0
        assert rows("SELECT * FROM masters_unsent") == []
        assert game("reconcile", "--last-day", "2026-03-29") == 0
        assert "league_prize" in (tmp_path / "results.jsonl").read_text()

        runtime.run_until(bucharest(date(2026, 3, 30), 10))
        standings = site.get("/v1/seasons/3/standings")["standings"]
        assert [row["name"] for row in standings[:3]] == ["Ana B", "Player 20", "Ștefan"]
        assert site.get("/v1/players/19")["name"] is None
        assert game.is_killed_at(site, "/v1/notices/", answered=False)
        assert game("once") == 0
        pushed = rows("SELECT account_no, title FROM pushes WHERE account_no IS NOT NULL ORDER BY account_no")
        assert [account_no for account_no, _ in pushed] == [*range(1, 18), 20]
        assert pushed[0] == (1, "You are invited to the Masters!")
        assert rows("SELECT account_no, item FROM inventory") == [(1, "ticket for the draw of 2026-03-29")]

        site.confirm("1", "2", "3")
        runtime.run_until(bucharest(date(2026, 4, 6), 1))
        assert game.is_killed_at(site, "/v1/rewards/", answered=False)
        paid = "SELECT account_no::text, amount FROM wallet WHERE cause = 'tournament' ORDER BY 1"
        assert len(rows(paid)) == 1
        assert len(runtime.request("GET", "/v1/rewards", host=True).json["rewards"]) == 3
        assert game("once") == 0
        results = site.get("/v1/seasons/3/record")["results"]
        prizes = {result["player_id"]: result["prize"] for result in results if not result["bot"]}
        assert rows(paid) == [(player, prizes[player]["coins"]) for player in "123"]
        bars = "SELECT account_no::text, quantity FROM inventory WHERE item = 'gold bar' ORDER BY 1"
        assert rows(bars) == [(player, prizes[player]["bars"]) for player in "123"]

        site.operate("disqualify", season=3, player_id="2")
        assert game.is_killed_at(site, "/v1/notices/prize_revoked", answered=False)
        assert game("once") == 0
        assert rows("SELECT account_no, -amount FROM wallet WHERE cause = 'clawback'") == [
            (2, prizes["2"]["coins"])
        ]
        assert [player for player, _ in rows(bars)] == ["1", "3"]
        for name in ("rewards", "notices"):
            assert runtime.request("GET", f"/v1/{name}", host=True).json[name] == []
