"""`masters serve --data`."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest
import urllib3

from benchmarks.serve_kills import Trial
from chalicelib.core.errors import Refusal
from chalicelib.local.folder import FILE, Folder
from chalicelib.local.server import serving
from chalicelib.local.world import Bookmark
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.outages.store import uptime_of

MONDAY = date(2026, 1, 5)
NOON = datetime(2026, 3, 3, 12, tzinfo=UTC)


def call(runtime, route, body=None):
    method, path = route.split()
    reply = urllib3.request(method, runtime.system.settings.web_url + path, json=body, timeout=60)
    assert reply.status == 200
    return reply.json()


def test_kills_at_a_table_and_in_a_jump_lose_nothing_that_was_acknowledged(tmp_path):
    with closing(Trial(tmp_path, days=1)) as trial:
        first_table = trial.steps().index(trial.play)
        trial.run({first_table + 1: 0.4, first_table + 2: 0.3})
    assert trial.faults == []
    assert trial.kills.total() == 2
    assert len(trial.moves) >= 10


def test_a_used_folder_keeps_its_calendar_its_clock_and_its_outages_whatever_the_options(tmp_path):
    later = NOON + timedelta(hours=2)
    with serving(0, MONDAY, empty=True, at=NOON, data=tmp_path) as runtime:
        call(runtime, "POST /dev/clock", {"to": later.isoformat(), "outage": True})
    with serving(0, date(2026, 2, 2), moment="results", data=tmp_path) as runtime:
        assert (runtime.clock.now(), runtime.system.settings.first_monday) == (later, MONDAY)
        assert uptime_of(runtime.system).downtime_since(NOON, later) == later - NOON
        assert call(runtime, "GET /dev/state")["players"] == []


def test_a_rehearsal_goes_on_after_a_restart(tmp_path):
    for minutes in (range(1, 4), range(4, 14)):
        with serving(0, MONDAY, empty=True, at=NOON, data=tmp_path) as runtime:
            if runtime.clock.now() == NOON:
                call(runtime, "POST /dev/ops", {"action": "rehearse", "reason": "A test", "confirm": True})
            assert load_rehearsals(runtime.system).running
            for minute in minutes:
                runtime.run_until(NOON + timedelta(minutes=minute), sweep=False)
            rehearsals = load_rehearsals(runtime.system)
    assert rehearsals.last_judged.verdict == "passed"


def test_an_empty_system_on_a_running_clock_catches_up_with_real_time(tmp_path):
    began = datetime.now(UTC)
    with closing(Folder(tmp_path)) as folder:
        last_night = Bookmark(first_monday=MONDAY, now=began - timedelta(hours=10), running=True)
        folder.begin_commits(last_night.model_dump_json)
    with serving(0, MONDAY, data=tmp_path) as runtime:
        assert began <= runtime.clock.now() <= datetime.now(UTC)


def test_a_first_start_that_is_cut_short_leaves_the_folder_new(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("chalicelib.local.world.World.begin", interrupt)
    with pytest.raises(KeyboardInterrupt), serving(0, MONDAY, at=NOON, data=tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / FILE)) as database:
        assert database.execute("SELECT 1 FROM items UNION SELECT 1 FROM bookmark").fetchall() == []


def test_a_folder_takes_one_server_at_a_time(tmp_path):
    Folder(tmp_path).close()
    with closing(Folder(tmp_path)), pytest.raises(Refusal, match="Another server is using"):
        Folder(tmp_path)
    Folder(tmp_path).close()


def test_what_cannot_be_opened_is_named_and_left_alone(tmp_path):
    file = tmp_path / FILE
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, cause in ((file.read_bytes(), "a later release"), (b"Notes. " * 99, "not a database")):
        file.write_bytes(content)
        with pytest.raises(Refusal, match=cause):
            Folder(tmp_path)
        assert file.read_bytes() == content
    file.unlink()
    Folder(tmp_path).close()
    file.write_bytes(file.read_bytes()[:4096] + b"?" * 4096 + file.read_bytes()[8192:])
    with pytest.raises(Refusal, match="malformed"):
        Folder(tmp_path)
    with pytest.raises(Refusal, match="Cannot keep data in"):
        Folder(file)
