"""Real engine processes on loopback, over emulators in this process and on the real clock."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPConnection

from chalicelib.local.account import Account
from chalicelib.local.clock import Clock


class Process:
    """A server that takes `--port` and answers `GET /health`."""

    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        self._command = [sys.executable, *arguments, "--port", str(self.port)]
        self._environment = os.environ | environment
        self.start()

    def start(self) -> None:
        self.child = subprocess.Popen(self._command, env=self._environment)

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def wait_until_healthy(self) -> None:
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.child.poll() is None:
            with suppress(OSError), closing(HTTPConnection("127.0.0.1", self.port, timeout=5)) as http:
                http.request("GET", "/health")
                if http.getresponse().status == 200:
                    return
            time.sleep(0.05)
        raise RuntimeError(f"{self._command} never became healthy")


@contextmanager
def running_engines(count: int) -> Iterator[tuple[Account, list[Process]]]:
    with closing(Account(Clock(datetime.now(UTC), running=True))) as account:
        aws = account.emulators.listen()
        environment = {
            "AWS_ENDPOINT_URL": aws.url,
            "POWERTOOLS_LOG_LEVEL": "ERROR",
            "PYTHONWARNINGS": "ignore:resource_tracker",  # It tidies up after each kill, and says so.
        }
        for name, value in account.system.settings.model_dump(mode="json", exclude_defaults=True).items():
            text = value if isinstance(value, str) else json.dumps(value)
            environment[f"MASTERS_{name.upper()}"] = text
        arguments = ["-m", "chalicelib.engine", "--host", "127.0.0.1"]
        engines = [Process(arguments, environment) for _ in range(count)]
        try:
            for engine in engines:
                engine.wait_until_healthy()
            yield account, engines
        finally:
            for engine in engines:
                engine.kill()
            aws.close()
