"""The one state machine, for the stack and for local runs: the five rounds in a line, then the prizes.

An execution carries its season and attempt, and between two states the round's time and table ids.
"""

from itertools import pairwise
from typing import Any

from chalicelib.finals.stages import GRAND_FINAL, STAGES

AWARD = "Award the prizes"
REPLACED = "Replaced by a newer attempt"
STALE = ["StaleAttempt"]
RETRY = [
    {"ErrorEquals": STALE, "MaxAttempts": 0},
    # About a minute in all. After that the execution fails, an alarm rings and `advance` replaces it.
    {"ErrorEquals": ["States.ALL"], "IntervalSeconds": 1, "BackoffRate": 2, "MaxAttempts": 6},
]
CATCH = [{"ErrorEquals": STALE, "Next": REPLACED}]
CARRIED = {"season.$": "$.season", "attempt.$": "$.attempt"}

State = dict[str, Any]


def definition(step_function_arn: str) -> State:
    line: dict[str, State] = {}
    for number in STAGES:
        line |= _round(step_function_arn, number)
    line[AWARD] = _task(step_function_arn, {"step": "award"}) | {"ResultPath": None, "Catch": CATCH}
    names = list(line)
    for name, following in pairwise(names):
        line[name]["Next"] = following
    line[AWARD]["End"] = True
    return {
        "Comment": "A Masters weekend. Each step skips finished work, so a new attempt starts from the top.",
        "StartAt": names[0],
        "States": line | {REPLACED: {"Type": "Succeed"}},
    }


def _round(function_arn: str, number: int) -> dict[str, State]:
    stage = STAGES[number]
    play = _task(
        function_arn,
        {"step": "open", "round": number, "table_id.$": "$.table_id", "task_token.$": "$$.Task.Token"},
        # No timeout: a game may take eight hours, and an operator may pause it for longer.
        ".waitForTaskToken",
    )
    table = f"Play a table of {stage.name}"
    cut = "" if number in (1, GRAND_FINAL) else f" and cut to {stage.go_on}"
    return {
        f"Seat {stage.name}": _task(function_arn, {"step": "seat", "round": number})
        | {
            "ResultSelector": {"starts_at.$": "$.Payload.starts_at", "tables.$": "$.Payload.tables"},
            "ResultPath": "$.round",
            "Catch": CATCH,
        },
        f"Wait for {stage.name}": {"Type": "Wait", "TimestampPath": "$.round.starts_at"},
        f"Play {stage.name}": {
            "Type": "Map",
            "ItemsPath": "$.round.tables",
            "ItemSelector": CARRIED | {"table_id.$": "$$.Map.Item.Value"},
            "ItemProcessor": {"StartAt": table, "States": {table: play | {"End": True}}},
            "ResultPath": None,
            "Catch": CATCH,
        },
        f"Score {stage.name}{cut}": _task(function_arn, {"step": "score", "round": number})
        | {"ResultPath": None, "Catch": CATCH},
    }


def _task(function_arn: str, payload: dict[str, Any], pattern: str = "") -> State:
    return {
        "Type": "Task",
        "Resource": f"arn:aws:states:::lambda:invoke{pattern}",
        "Parameters": {"FunctionName": function_arn, "Payload": CARRIED | payload},
        "Retry": RETRY,
    }
