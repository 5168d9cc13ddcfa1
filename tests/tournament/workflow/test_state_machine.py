import json

from chalicelib.tournament.workflow.state_machine import REPLACED, definition
from chalicelib.tournament.workflow.steps import StaleAttempt

MACHINE = definition("arn:aws:lambda:eu-central-1:123456789012:function:step")


def test_the_graph_is_one_line_that_reads_as_the_weekend():
    names = [MACHINE["StartAt"]]
    while following := MACHINE["States"][names[-1]].get("Next"):
        names.append(following)
    assert names[:4] == ["Seat round 1", "Wait for round 1", "Start round 1", "Play round 1"]
    assert names[4::4] == [
        "Seat round 2",
        "Cut to 10 and seat round 3",
        "Cut to 8 and seat round 4",
        "Cut to 6 and seat the Grand final",
        "Award the prizes",
    ]
    assert set(MACHINE["States"]) - set(names) == {REPLACED}


def test_every_state_that_runs_our_code_catches_a_stale_attempt_by_its_class_name():
    working = [state for state in MACHINE["States"].values() if state["Type"] in ("Task", "Map")]
    assert [state["Catch"] for state in working] == [
        [{"ErrorEquals": [StaleAttempt.__name__], "Next": REPLACED}]
    ] * 16


def test_no_table_can_time_out():
    assert "Timeout" not in json.dumps(MACHINE)
    assert "Heartbeat" not in json.dumps(MACHINE)
