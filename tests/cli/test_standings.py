import json
from pathlib import Path

import typer
from typer.testing import CliRunner

from chalicelib.cli.standings import standings

SAMPLES = Path(__file__).parent.parent / "samples"


def run(*arguments):
    app = typer.Typer()
    app.command()(standings)
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_sample_season_gives_the_standings_of_a_separate_reading_of_the_rules():
    expected = json.loads((SAMPLES / "season-3.standings.json").read_bytes())
    reply = json.loads(run(SAMPLES / "season-3.csv", "--json").stdout)
    assert reply["season"] == 3
    assert [{field: row[field] for field in expected[0]} for row in reply["standings"]] == expected


def test_seasons_count_from_the_first_monday():
    assert run(SAMPLES / "season-3.csv", "--first-monday", "2026-03-02").stdout.startswith("Season 1,")
    assert "not a Monday" in run(SAMPLES / "season-3.csv", "--first-monday", "2026-03-03").stderr


def test_a_stages_rules_and_calendar_are_used(tmp_path):
    stage, events = tmp_path / "My stage.toml", tmp_path / "events.csv"
    stage.write_text(f"first_monday = 2026-03-02\n[rules]\nweek_points = {list(range(500, 480, -1))}")
    events.write_text("id,type,at,player_id,coins\ne1,league_prize,2026-03-02T10:00:00Z,p1,20000\n")
    reply = json.loads(run(events, "--json", "--stage", stage).stdout)
    assert (reply["season"], reply["standings"][0]["points"]) == (1, 500)
    assert run(events, "--stage", stage, "--first-monday", "2026-02-02").stdout.startswith("Season 2,")


def test_a_name_stays_on_its_line_and_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "events.csv"
    path.write_text(
        "id,type,at,player_id,coins,name\n"
        'e1,player,2026-03-02 10:00Z,p1,,"[b]Ana\n\x1b[2J"\n'
        "e2,league_prize,2026-03-02 10:00Z,p1,20000,\n"
    )
    assert run(path).stdout.splitlines()[-1].split() == [
        "1",
        "p1",
        "[b]Ana",
        "[2J",
        "100",
        "100",
        "0",
        "20,000",
    ]
