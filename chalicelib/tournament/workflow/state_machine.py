"""The state machine, for the stack and for local runs. It plays five rounds, then awards the prizes.

An execution's data is only its season and attempt, plus the start time or the table ids of the current round.
"""

from itertools import pairwise
from typing import Any

from chalicelib.tournament.finals.weekend.rounds import STAGES

AWARD = "Award the prizes"
REPLACED = "Replaced by a newer attempt"
STALE = ["StaleAttempt"]
RETRY = [
    {"ErrorEquals": STALE, "MaxAttempts": 0},
    # These retries take about a minute. Then the execution fails, an alarm rings and the sweep replaces it.
    {"ErrorEquals": ["States.ALL"], "IntervalSeconds": 1, "BackoffRate": 2.0, "MaxAttempts": 6},
]
CATCH = [{"ErrorEquals": STALE, "Next": REPLACED}]
CARRIED = {"season.$": "$.season", "attempt.$": "$.attempt"}

State = dict[str, Any]


def definition(step_function_arn: str) -> State:
    line: dict[str, State] = {}
    for number in STAGES:
        line |= _round(step_function_arn, number)
    line[AWARD] = _task(step_function_arn, {"step": "award"}) | {"Catch": CATCH, "End": True}
    for name, following in pairwise(line):
        line[name]["Next"] = following
    return {
        "Comment": "A Masters weekend. Each step skips finished work, so a new attempt starts from the top.",
        "StartAt": next(iter(line)),
        "States": line | {REPLACED: {"Type": "Succeed"}},
    }


def _round(function_arn: str, number: int) -> dict[str, State]:
    stage = STAGES[number]
    seat = f"Cut to {stage.tables * stage.seats} and seat" if number > 2 else "Seat"
    play, score = f"Play a table of {stage.name}", f"Score a table of {stage.name}"
    table = {"table_id.$": "$.table_id"}
    opening = table | {"step": "open", "task_token.$": "$$.Task.Token"}

    def step(name: str, reply: str) -> State:
        kept = {"ResultSelector": {f"{reply}.$": f"$.Payload.{reply}"}, "ResultPath": "$.round"}
        return _task(function_arn, {"step": name, "round": number}) | kept | {"Catch": CATCH}

    return {
        f"{seat} {stage.name}": step("seat", "starts_at"),
        f"Wait for {stage.name}": {"Type": "Wait", "TimestampPath": "$.round.starts_at"},
        f"Start {stage.name}": step("start", "tables"),
        f"Play {stage.name}": {
            "Type": "Map",
            "ItemsPath": "$.round.tables",
            "ItemSelector": CARRIED | {"table_id.$": "$$.Map.Item.Value"},
            "ItemProcessor": {
                "StartAt": play,
                "States": {
                    # No timeout: a game may take eight hours, and an operator may pause it for longer.
                    play: _task(function_arn, opening, ".waitForTaskToken") | {"Next": score},
                    score: _task(function_arn, table | {"step": "score"}) | {"End": True},
                },
            },
            "ResultPath": None,
            "Catch": CATCH,
        },
    }


def _task(function_arn: str, payload: dict[str, Any], pattern: str = "") -> State:
    return {
        "Type": "Task",
        "Resource": f"arn:aws:states:::lambda:invoke{pattern}",
        "Parameters": {"FunctionName": function_arn, "Payload": CARRIED | payload},
        "ResultPath": None,
        "Retry": RETRY,
    }
