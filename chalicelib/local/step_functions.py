"""All our patches to moto's Step Functions, so that it follows our clock and calls our handlers."""

import io
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC
from functools import cache, partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from moto.core.config import default_user_config
from moto.stepfunctions.parser.api import ExecutionStatus
from moto.stepfunctions.parser.asl.parse.asl_parser import AmazonStateLanguageParser
from moto.stepfunctions.parser.asl.utils import json_path
from moto.stepfunctions.parser.backend.execution import Execution

from chalicelib.local.threads import VirtualEvent, VirtualThread, VirtualThreads

Invoke = Callable[[str, Any], Any]
"""Calls a handler of app.py, by name, with an event."""

# Parsing a definition takes longer than running it. The result holds no state, so we reuse it.
_parse_once = cache(AmazonStateLanguageParser.parse)
_parse_path_once = cache(json_path.parse)  # type: ignore[attr-defined]


@contextmanager
def running_on(threads: VirtualThreads, invoke: Invoke) -> Iterator[None]:
    fake_threading = SimpleNamespace(
        Thread=partial(VirtualThread, threads), Event=partial(VirtualEvent, threads), Lock=threading.Lock
    )
    begin = Execution.start

    def start(execution: Execution) -> None:
        threads.local.owner = execution
        begin(execution)

    def stop(execution: Execution, **_: Any) -> None:
        # moto would leave it RUNNING, with live task tokens, until those tasks end.
        if execution.exec_status == ExecutionStatus.RUNNING:
            execution.exec_status = ExecutionStatus.ABORTED
            threads.cancel(execution)

    def seconds_until(wait: Any, env: Any) -> Any:
        wait.string.eval(env=env)
        instant = wait._from_timestamp_string(env.stack.pop()).replace(tzinfo=UTC)
        return (instant - threads.clock.now()).total_seconds()

    def sleep(seconds: float) -> None:
        threads.wait(lambda: False, seconds)

    state = "asl.component.state"
    patches = {
        "backend.execution_worker.Thread": fake_threading.Thread,
        "asl.component.program.program.threading": fake_threading,
        f"{state}.exec.execute_state.Thread": fake_threading.Thread,
        f"{state}.exec.execute_state.threading": fake_threading,
        f"{state}.exec.state_map.iteration.inline_iteration_component.threading": fake_threading,
        f"{state}.exec.state_map.iteration.job.threading": fake_threading,
        "asl.eval.callback.callback.Event": fake_threading.Event,
        "asl.component.common.retry.retrier_decl.time": SimpleNamespace(sleep=sleep),
        f"{state}.wait.wait_function.timestamp.Timestamp._get_wait_seconds": seconds_until,
        f"{state}.wait.wait_function.wait_function.WaitFunction._wait_interval": (
            lambda _, env, wait_seconds: sleep(wait_seconds)
        ),
        f"{state}.exec.state_task.lambda_eval_utils.boto_client_for": (
            lambda **_: SimpleNamespace(invoke=partial(_invoke_as_lambda, invoke))
        ),
        "asl.parse.asl_parser.AmazonStateLanguageParser.parse": _parse_once,
        "asl.utils.json_path.parse": _parse_path_once,
        "backend.execution.Execution.start": start,
        "backend.execution.Execution.stop": stop,
    }
    with ExitStack() as applied:
        applied.enter_context(patch.dict(default_user_config, stepfunctions={"execute_state_machine": True}))
        for target, replacement in patches.items():
            applied.enter_context(patch(f"moto.stepfunctions.parser.{target}", replacement))
        yield
        for thread in list(threads.alive):
            threads.cancel(thread.owner)
        threads.run_until_idle()


def _invoke_as_lambda(invoke: Invoke, **request: Any) -> dict[str, Any]:
    handler = request["FunctionName"].rpartition(":")[2]
    try:
        result, failure = invoke(handler, json.loads(request["Payload"])), {}
    except Exception as error:
        result = {"errorType": type(error).__name__, "errorMessage": str(error)}
        failure = {"FunctionError": "Unhandled"}
    return {"StatusCode": 200, "Payload": io.BytesIO(json.dumps(result).encode()), **failure}
