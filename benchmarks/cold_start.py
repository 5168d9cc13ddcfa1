"""The function's package and its cold start, beside a bare Chalice and boto3 function built the same way.

python -m benchmarks.cold_start [--runs N] [--profile]

Each start is a new process, timed from `import app` to its first reply, with the emulators on loopback.
The bare function makes the store call that ours makes first, and answers with the result.
"""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from botocore import xform_name

from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.emulators import DUMMY_ENVIRONMENT, AwsCall
from chalicelib.local.loopback import HttpReply
from infra import package

BARE_APP = """
import boto3
from chalice import Chalice

app = Chalice("bare")


@app.route("/", methods=["POST"])
def call_the_store():
    method, arguments = app.current_request.json_body
    return getattr(boto3.client("dynamodb"), method)(**arguments)
"""
PROBE = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
wall, cpu = time.perf_counter(), time.process_time()
from app import app
imported = time.perf_counter()
reply = app(json.loads(sys.argv[2]), None)
seconds = [imported - wall, time.perf_counter() - wall, time.process_time() - cpu]
assert reply["statusCode"] == 200, reply
print(json.dumps(seconds))
"""
Request = dict[str, Any]


class Seconds(NamedTuple):
    imported: float
    replied: float
    cpu: float


@dataclass(frozen=True)
class Start:
    """A function's package, and the first request that it gets."""

    folder: Path
    request: Request
    environment: dict[str, str]

    def time(self) -> Seconds:
        return Seconds(*json.loads(self._run().stdout.splitlines()[-1]))

    def import_profile(self) -> Counter[str]:
        """Microseconds by library, and by layer of ours: the least of three runs."""
        return self._imports() & self._imports() & self._imports()

    def _imports(self) -> Counter[str]:
        spent: Counter[str] = Counter()
        for line in self._run("-X", "importtime").stderr.splitlines()[1:]:
            own, _, module = line.removeprefix("import time:").split("|")
            parts = module.strip().split(".")
            spent[".".join(parts[: 2 if parts[0] == "chalicelib" else 1])] += int(own)
        return spent

    def _run(self, *options: str) -> subprocess.CompletedProcess[str]:
        probe = ["-c", PROBE, str(self.folder), json.dumps(self.request)]
        command = [PYTHON, "-I", "-S", "-B", *options, *probe]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        return done if done.returncode == 0 else sys.exit(done.stdout + done.stderr)


PYTHON = package.lambda_python() or sys.exit(f"Needs Python {package.PYTHON}, on x86-64 Linux.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--profile", action="store_true", help="list the imports that the bare one is spared")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Account(Clock(datetime.now(UTC)))) as account,
        closing(account.emulators.listen()) as aws,
    ):
        ours, bare = build_both(Path(scratch))
        fix_settings(account.system, first_season(account.system))
        environment = DUMMY_ENVIRONMENT | variables_of(account) | {"AWS_ENDPOINT_URL": aws.url}
        print(f"{'':28}{'import ms':>10}{'reply ms':>10}{'CPU ms':>10}")
        for name, request in first_requests(account).items():
            start = Start(ours, request, environment)
            twin = Start(bare, gateway_event("POST /", body=first_store_call(account, start)), environment)
            compare(name, start, twin, options.runs)
            if options.profile:
                for module, microseconds in (start.import_profile() - twin.import_profile()).most_common(10):
                    print(f"    {module:24}{microseconds / 1000:10.0f}")
        print(f"Median of {options.runs} new processes; load average {os.getloadavg()[0]:.1f}")


def first_requests(account: Account) -> dict[str, Request]:
    """A public read, the screen that every player opens, and what the game's servers send."""
    player = {"id": "e1", "type": "player", "player_id": "p1", "at": account.clock.now().isoformat()}
    events = {"events": [player | {"name": "Ana"}]}
    return {
        "/v1/winners": gateway_event("GET /v1/winners"),
        "/v1/home, signed in": gateway_event("GET /v1/home", account.issuer.player_token("p1")),
        "/v1/events": gateway_event("POST /v1/events", account.issuer.host_token(), events),
    }


def gateway_event(route: str, token: str = "", body: object = None) -> Request:
    method, path = route.split()
    signed = {"Authorization": f"Bearer {token}"} if token else {}
    return {
        "requestContext": {"resourcePath": path, "httpMethod": method, "requestId": "first"},
        "headers": {"Content-Type": "application/json", **signed},
        "multiValueQueryStringParameters": None,
        "pathParameters": None,
        "stageVariables": None,
        "body": body and json.dumps(body),
    }


def variables_of(account: Account) -> dict[str, str]:
    return {
        f"MASTERS_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in account.system.settings.model_dump(mode="json").items()
    }


def first_store_call(account: Account, start: Start) -> tuple[str, object]:
    calls = []

    def note(call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        calls.append((xform_name(call.operation), call.json))
        return perform()

    account.emulators.interceptors.append(note)
    start.time()
    account.emulators.interceptors.remove(note)
    return calls[0]


def compare(name: str, ours: Start, bare: Start, runs: int) -> None:
    turns = [(ours.time(), bare.time()) for _ in range(runs)]  # In turns, so a busy moment slows both alike.
    ours_ms, bare_ms = (
        [1000 * statistics.median(times) for times in zip(*each, strict=True)]
        for each in zip(*turns, strict=True)
    )
    for label, row in ((name, ours_ms), ("  bare", bare_ms)):
        print(f"{label:28}" + "".join(f"{figure:10.0f}" for figure in row))
    print(f"{'  ratio':28}" + "".join(f"{a / b:10.2f}" for a, b in zip(ours_ms, bare_ms, strict=True)))


def build_both(scratch: Path) -> tuple[Path, Path]:
    ours, bare = scratch / "masters", scratch / "bare"
    package.build(ours)
    package.install(bare, ["boto3"])
    (bare / "app.py").write_text(BARE_APP)
    package.compile_bytecode(bare)
    for folder in (ours, bare):
        print("{}: {:.1f} MB zipped, {:.1f} unpacked".format(folder.name, *megabytes(folder)))
    return ours, bare


def megabytes(folder: Path) -> tuple[float, float]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
    return packed.tell() / 1e6, sum(path.stat().st_size for path in files) / 1e6


if __name__ == "__main__":
    main()
