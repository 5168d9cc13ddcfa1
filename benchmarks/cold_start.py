"""The function's package and its cold start, beside a bare Chalice and boto3 function built the same way.

python -m benchmarks.cold_start [--runs N] [--profile]
"""

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from infra import package

BARE_APP = """
import boto3
from chalice import Chalice

app = Chalice("bare")
"""
PROBE = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
wall, cpu = time.perf_counter(), time.process_time()
import app
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--profile", action="store_true", help="list the slowest imports too")
    options = parser.parse_args()
    python = package.lambda_python() or sys.exit(f"Needs Python {package.PYTHON}, on x86-64 Linux.")
    with tempfile.TemporaryDirectory() as scratch:
        folders = build_all(Path(scratch))
        runs: dict[str, list[list[float]]] = {name: [] for name in folders}
        for _ in range(options.runs):  # In turns, so that a busy moment slows all alike.
            for name, folder in folders.items():
                runs[name].append(import_seconds(python, folder))
        rows = {name: [*megabytes(folder), *median_ms(runs[name])] for name, folder in folders.items()}
        rows["masters / bare"] = [a / b for a, b in zip(rows["masters"], rows["bare"], strict=True)]
        print(f"{'':18}{'zip MB':>12}{'unpacked MB':>12}{'import ms':>12}{'CPU ms':>12}")
        for name, figures in rows.items():
            print(f"{name:18}" + "".join(f"{figure:12.2f}" for figure in figures))
        print(f"Median of {options.runs} new processes; load average {os.getloadavg()[0]:.1f}")
        if options.profile:
            for module, microseconds in import_profile(python, folders["masters"]).most_common(25):
                print(f"{microseconds / 1000:8.1f} ms  {module}")


def build_all(scratch: Path) -> dict[str, Path]:
    plain, bare, masters = scratch / "plain", scratch / "bare", scratch / "masters"
    package.install(plain, ["boto3"])
    (plain / "app.py").write_text(BARE_APP)
    shutil.copytree(plain, bare)
    package.compile_bytecode(bare)
    package.build(masters)
    return {"masters": masters, "bare": bare, "bare, no bytecode": plain}


def median_ms(runs: list[list[float]]) -> list[float]:
    return [1000 * statistics.median(times) for times in zip(*runs, strict=True)]


def megabytes(folder: Path) -> tuple[float, float]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
    return packed.tell() / 1e6, sum(path.stat().st_size for path in files) / 1e6


def import_seconds(python: str, folder: Path) -> list[float]:
    """By the clock, and in CPU time."""
    seconds: list[float] = json.loads(_probe(python, folder).stdout)
    return seconds


def import_profile(python: str, folder: Path) -> Counter[str]:
    """Microseconds by library, and by feature of ours."""
    spent: Counter[str] = Counter()
    for line in _probe(python, folder, "-X", "importtime").stderr.splitlines()[1:]:
        own, _, module = line.removeprefix("import time:").split("|")
        parts = module.strip().split(".")
        spent[".".join(parts[: 2 if parts[0] == "chalicelib" else 1])] += int(own)
    return spent


def _probe(python: str, folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    command = [python, "-I", "-S", "-B", *options, "-c", PROBE, str(folder)]
    return subprocess.run(command, env={}, capture_output=True, text=True, check=True)


if __name__ == "__main__":
    main()
