import json
import re
from pathlib import Path
from random import Random

import jsonschema
import pytest

from benchmarks.shuffles import shuffle_deal
from chalicelib.engine.messages import MessageBuilder
from chalicelib.engine.protocol import schemas
from tests.support.table_scene import Scene

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def log():
    scene = Scene("hhbb", here=[0], deals=[shuffle_deal(4, size, Random(size)) for size in (2, 3)])
    scene.wait(200)
    for kind in ("paused", "resumed", "interrupted"):
        scene.call(kind)
    scene.join(0)
    scene.leave(0)
    scene.wait(3600)
    return scene.log


@pytest.mark.parametrize("name", ["table-v1-client.json", "table-v1-server.json"])
def test_the_published_schemas_are_those_of_the_code(name):
    published = json.loads((ROOT / "docs/schemas" / name).read_text())
    assert published == schemas()[name], "Run: python -m chalicelib.engine.protocol docs/schemas"


@pytest.mark.parametrize("seat", [None, 0])
def test_merging_valid_events_gives_the_snapshot_at_every_number(log, seat):
    feed, validator = MessageBuilder(), jsonschema.Draft202012Validator(schemas()["table-v1-server.json"])
    snapshots = [json.loads(feed.messages([table], None, seat)[0]) for table in log]
    table = snapshots[0]["table"]
    for event, snapshot in zip(map(json.loads, feed.messages(log, 0, seat)), snapshots[1:], strict=True):
        validator.validate(event)
        table = table | event["changes"]
        assert (event["number"], table, event["you"]) == (
            snapshot["number"],
            snapshot["table"],
            snapshot["you"],
        )
    validator.validate(snapshots[-1])
    assert table["phase"] == "over"


def test_a_number_out_of_reach_gets_a_snapshot(log):
    def types(after):
        return [json.loads(message)["type"] for message in MessageBuilder().messages(log[5:8], after, None)]

    assert [types(after) for after in range(4, 9)] == [
        ["snapshot"],
        ["event"] * 2,
        ["event"],
        [],
        ["snapshot"],
    ]


def test_every_refusal_that_a_client_can_get_is_documented():
    files = [*(ROOT / "chalicelib/engine").glob("*.py"), ROOT / "chalicelib/whist/deal.py"]
    source = "".join(file.read_text() for file in files if file.name != "core.py")
    codes = set(re.findall(r'(?:Not[A-Z]\w+\(|BadInput\(|IllegalMove\(|code=)"(\w+)"', source))
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/protocol.md").read_text()))
    assert codes - documented == {"game_over"}  # A finished table says `table_over` first.
