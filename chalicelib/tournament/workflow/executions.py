"""Starts and stops a weekend's executions in Step Functions. Each attempt has one, named after it."""

import json
from contextlib import suppress

from chalicelib.core.system import System
from chalicelib.tournament.finals.weekend.model import Weekend


def execution_arn(system: System, weekend: Weekend) -> str:
    machine = system.settings.state_machine_arn.replace(":stateMachine:", ":execution:")
    return f"{machine}:{_prefix(weekend)}{weekend.attempt}"


def status_of(system: System, weekend: Weekend) -> str | None:
    """Return the status of the current attempt's execution, or None if it has not been started."""
    return _describe(system, weekend).get("status")


def failure_of(system: System, weekend: Weekend) -> str | None:
    """Return Step Functions' own error, if the current attempt's execution has failed."""
    execution = _describe(system, weekend)
    if execution.get("status") in (None, "RUNNING", "SUCCEEDED"):
        return None
    return f"{execution.get('error') or execution['status']} {execution.get('cause', '')}".strip()


def start(system: System, weekend: Weekend) -> None:
    """Step Functions refuses a name that is in use, so only one caller's execution starts."""
    client = system.client("stepfunctions")
    with suppress(client.exceptions.ExecutionAlreadyExists):
        client.start_execution(
            stateMachineArn=system.settings.state_machine_arn,
            name=f"{_prefix(weekend)}{weekend.attempt}",
            input=json.dumps({"season": weekend.season, "attempt": weekend.attempt}),
        )


def stop_earlier(system: System, weekend: Weekend) -> None:
    """Stop earlier attempts. They can change nothing, but one could wait a year for a given-up table."""
    client = system.client("stepfunctions")
    pages = client.get_paginator("list_executions").paginate(
        stateMachineArn=system.settings.state_machine_arn, statusFilter="RUNNING"
    )
    earlier = {f"{_prefix(weekend)}{attempt}" for attempt in range(1, weekend.attempt)}
    for execution in pages.search("executions[]") if earlier else ():
        if execution["name"] in earlier:
            client.stop_execution(executionArn=execution["executionArn"], cause="A newer attempt took over.")


def _describe(system: System, weekend: Weekend) -> dict[str, str]:
    client = system.client("stepfunctions")
    try:
        return dict(client.describe_execution(executionArn=execution_arn(system, weekend)))
    except client.exceptions.ExecutionDoesNotExist:
        return {}


def _prefix(weekend: Weekend) -> str:
    return f"season-{weekend.season}-attempt-"
