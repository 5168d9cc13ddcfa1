"""Real engine processes on loopback, over emulators in this process and on the real clock."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import cycle

from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply, HttpRequest, Loopback


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


class Process:
    """A server that takes `--port` and answers `GET /health`."""

    def __init__(self, arguments: list[str], environment: dict[str, str], port: int = 0) -> None:
        self.port = port or free_port()
        self._command = [sys.executable, *arguments, "--port", str(self.port)]
        self._environment = os.environ | environment
        self.start()

    def start(self) -> None:
        self.child = subprocess.Popen(self._command, env=self._environment)

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def is_healthy(self) -> bool:
        with suppress(OSError), closing(HTTPConnection("127.0.0.1", self.port, timeout=5)) as http:
            http.request("GET", "/health")
            return http.getresponse().status == 200
        return False

    def wait_until_healthy(self) -> None:
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.child.poll() is None:
            if self.is_healthy():
                return
            time.sleep(0.05)
        raise RuntimeError(f"{self._command} never became healthy")


def caller_of(call: AwsCall) -> int | None:
    """Which engine made a call, by the dummy key that signed it."""
    signed = re.search(r"Credential=engine(\d+)/", call.request.headers.get("authorization", ""))
    return int(signed[1]) if signed else None


def environment_of(account: Account, aws_url: str) -> dict[str, str]:
    """Return what a process needs to join the account."""
    environment = {"AWS_ENDPOINT_URL": aws_url, "POWERTOOLS_LOG_LEVEL": "ERROR"}
    for name, value in account.system.settings.model_dump(mode="json", exclude_defaults=True).items():
        environment[f"MASTERS_{name.upper()}"] = value if isinstance(value, str) else json.dumps(value)
    return environment


@contextmanager
def engine_launcher(account: Account, finals: Sequence[object] = (None,)) -> Iterator[Callable[..., Process]]:
    """Gives a function that starts an engine for this account. All are killed at the end.

    The finals route gives each of `finals` in turn.
    """
    next_finals = cycle(finals)

    def answer(request: HttpRequest) -> HttpReply:
        healthy = {"server_time": account.clock.now().isoformat()}
        reply = next(next_finals) if request.target.endswith("/finals") else healthy
        return HttpReply(200, {}, json.dumps(reply).encode())

    with ExitStack() as stack:
        # This server stands in for both of the public addresses that the engines ask, and always answers.
        front = stack.enter_context(closing(Loopback(answer)))
        aws = stack.enter_context(closing(account.emulators.listen()))
        environment = environment_of(account, aws.url)
        environment["PYTHONWARNINGS"] = (
            "ignore:resource_tracker"  # It tidies up after each kill, and says so.
        )
        environment |= {"MASTERS_WEB_URL": front.url, "MASTERS_ENGINE_URL": front.url.replace("http", "ws")}

        def launch(number: int = 0, port: int = 0) -> Process:
            arguments = ["-m", "chalicelib.engine", "--host", "127.0.0.1"]
            engine = Process(arguments, environment | {"AWS_ACCESS_KEY_ID": f"engine{number}"}, port)
            stack.callback(engine.kill)
            return engine

        yield launch


@contextmanager
def running_engines(
    count: int, finals: Sequence[object] = (None,)
) -> Iterator[tuple[Account, list[Process]]]:
    with (
        closing(Account(Clock(datetime.now(UTC), running=True))) as account,
        engine_launcher(account, finals) as launch,
    ):
        engines = [launch(number) for number in range(count)]
        for engine in engines:
            engine.wait_until_healthy()
        yield account, engines
