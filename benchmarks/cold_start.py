"""The function's package and its cold start, beside a bare Chalice and boto3 function built the same way.

python -m benchmarks.cold_start [--runs N] [--profile]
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
    with tempfile.TemporaryDirectory() as bare_name, tempfile.TemporaryDirectory() as ours_name:
        folders = {"bare": Path(bare_name), "masters": Path(ours_name)}
        build_bare(folders["bare"])
        package.build(folders["masters"])
        # In turns, so that a busy moment slows both alike.
        turns = [[import_seconds(python, each) for each in folders.values()] for _ in range(options.runs)]
        rows = {
            name: [
                *megabytes(folder),
                *(1000 * statistics.median(times) for times in zip(*runs, strict=True)),
            ]
            for (name, folder), runs in zip(folders.items(), zip(*turns, strict=True), strict=True)
        }
        rows["ratio"] = [ours / bare for bare, ours in zip(rows["bare"], rows["masters"], strict=True)]
        print(f"{'':8}{'zip MB':>12}{'unpacked MB':>12}{'import ms':>12}{'CPU ms':>12}")
        for name, figures in rows.items():
            print(f"{name:8}" + "".join(f"{figure:12.2f}" for figure in figures))
        print(f"Median of {options.runs} new processes; load average {os.getloadavg()[0]:.1f}")
        if options.profile:
            for module, microseconds in import_profile(python, folders["masters"]).most_common(25):
                print(f"{microseconds / 1000:8.1f} ms  {module}")


def build_bare(folder: Path) -> None:
    package.install(folder, ["boto3"])
    (folder / "app.py").write_text(BARE_APP)
    package.compile_bytecode(folder)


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
