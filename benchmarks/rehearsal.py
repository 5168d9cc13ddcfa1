"""How long a rehearsal takes on the real clock, with real engine processes and a sweep each minute.

python -m benchmarks.rehearsal [--players N]

The named players stay away, so each of their tables waits for them.
"""

import argparse
import time
from contextlib import closing
from unittest.mock import patch

from benchmarks.engines import running_engines
from chalicelib.core.system import System
from chalicelib.local.runtime import Runtime


def rehearse(players: int = 0, engines: int = 2, sweep_seconds: float = 60) -> list[str]:
    """What `status` says of it in the end."""
    with (
        running_engines(engines) as (account, [first, *_]),
        closing(Runtime(account)) as runtime,
        patch.object(runtime.engine, "step", return_value=None),  # Only the processes play.
    ):
        system, to_the_api = account.system, account.system.reach
        system.settings = system.settings.model_copy(update={"engine_url": f"ws://127.0.0.1:{first.port}"})
        over_http = System(system.settings).reach
        system.reach = lambda url: (to_the_api if url.startswith(system.settings.web_url) else over_http)(url)
        ids = [f"p{number}" for number in range(players)]
        for id_ in ids:
            event = {"id": id_, "type": "player", "at": system.now().isoformat(), "player_id": id_}
            runtime.request(
                "POST", "/v1/events", {"events": [event | {"email": f"{id_}@example.com"}]}, host=True
            )
        runtime.invoke(
            "ops", {"action": "rehearse", "players": ids, "reason": "A benchmark", "confirm": True}
        )
        while True:
            runtime.run_until(system.now())
            status: list[str] = runtime.invoke("look", {"action": "status"})["rehearsal"]
            if "under way" not in status[0]:
                return status
            next_sweep = time.monotonic() + sweep_seconds
            while time.monotonic() < next_sweep:
                runtime.run_until(system.now(), sweep=False)
                time.sleep(0.05)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=0)
    print(*rehearse(parser.parse_args().players), sep="\n")
