"""One warm function in a process of its own, so that its CPU time and memory include no emulator's.

It reads one JSON request from each line of its input, and answers each with one line.
"""

import cProfile
import hashlib
import io
import json
import pstats
import re
import sys
import time
from contextlib import nullcontext
from datetime import datetime
from importlib import import_module
from pathlib import Path

from chalicelib.core.system import System, current
from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.own_standing import standing_of
from chalicelib.tournament.qualifying.published import head_of, newest


def perform(system: System, season: int, action: str, player_id: str) -> object:
    if action == "rank":
        return service.advance(system, season)
    if action == "look up":
        return standing_of(system, player_id, season).place
    checksum, snapshot = hashlib.sha256(), newest(system, season, head_of(system, season))
    for row in snapshot:
        checksum.update(repr(row).encode())
    return len(snapshot), checksum.hexdigest()


def peak_megabytes() -> float:
    """`getrusage` would count the parent's memory too."""
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def costliest_calls(profile: cProfile.Profile) -> str:
    text = io.StringIO()
    pstats.Stats(profile, stream=text).strip_dirs().sort_stats("cumulative").print_stats(25)
    return text.getvalue()


def main() -> None:
    for module in sys.argv[1:]:
        import_module(module)
    system = current()
    system.now = lambda: datetime.fromisoformat(request["now"])
    for line in sys.stdin:
        request = json.loads(line)
        with cProfile.Profile() if request["profile"] else nullcontext() as profile:
            started = time.process_time()
            result = perform(system, request["season"], request["action"], request["player_id"])
            seconds = time.process_time() - started
        reply = {"result": result, "seconds": seconds, "megabytes": peak_megabytes()}
        print(json.dumps(reply | {"profile": costliest_calls(profile) if profile else ""}), flush=True)


if __name__ == "__main__":
    main()
