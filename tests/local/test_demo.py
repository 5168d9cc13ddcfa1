import json
import subprocess
import sys
from pathlib import Path

import pytest

from chalicelib.cli.demo import demo
from chalicelib.cli.story import Story
from chalicelib.core.errors import BadInput
from chalicelib.local.game_servers import made_up_season
from tests.support.weekends import deployment, short_games

ROOT = Path(__file__).parent.parent.parent
SAMPLE = ROOT / "tests/samples/season-3.csv"


def test_the_wheel_plays_the_sample_season_outside_the_checkout(tmp_path):
    build = [
        Path(sys.executable).with_name("uv"),
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--python",
        sys.executable,
    ]
    subprocess.run([*build, "--target", tmp_path, ROOT], check=True)

    def masters(*arguments):
        # `-c` puts this folder, with the installed wheel, ahead of the checkout.
        main = "from chalicelib.cli import main; assert main.__file__.startswith(os.getcwd()); main.main()"
        command = [sys.executable, "-c", f"import os; {main}", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    (tmp_path / "stage.toml").write_text('[rules]\nprizes."1".coins = 26_000_000')
    story = masters("demo", SAMPLE, "--stage", "stage.toml", "--record", "record.json")
    for part in (
        "confirms and votes",
        "did not answer",
        "takes the offered seat",
        "loses the connection",
        "is back",
        "The cut: 10 go on",
        "26,000,000",
    ):
        assert part in story
    assert '"level"' not in story, "an error was logged"
    assert "Rounds: 5, tables: 11" in masters("verify", "record.json")
    record = json.loads((tmp_path / "record.json").read_text())
    deals = [deal for played in record["rounds"] for table in played["tables"] for deal in table["deals"]]
    assert len(deals) == 330
    assert 0 < sum(any(deal["server_played"]) for deal in deals) < 10


def test_the_same_seed_gives_the_same_cards_moves_and_results():
    def record(seed):
        with short_games((3,)), deployment(seed=seed) as masters:
            events = made_up_season(masters.calendar, 3, seed, players=6)
            return Story(masters.runtime, 3).tell(events, seed)

    first, again, other = record(5), record(5), record(6)
    assert first == again
    assert first["rounds"][0]["tables"][0]["deals"] != other["rounds"][0]["tables"][0]["deals"]


@pytest.mark.parametrize("out", [SAMPLE, SAMPLE.parent, SAMPLE.parent / "no/such/folder.json"])
def test_a_record_that_cannot_or_must_not_be_written_is_refused_before_playing(out):
    with pytest.raises(BadInput, match="Cannot write the record"):
        demo(SAMPLE, record=out)
