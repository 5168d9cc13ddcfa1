"""Asks our own API and engine through their public addresses, as a player would."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta

from chalicelib.core.system import System
from chalicelib.tables.service import engine_health_url

CLOCKS_DIFFER_BY = timedelta(seconds=10)
TRIES = 2
"""The first try may meet a task that has only just failed, or lose a packet."""


def error_of(check: Callable[[], object]) -> Exception | None:
    """Run the check until it passes. If it fails every try, return its last error."""
    for _ in range(TRIES):
        try:
            check()
        except Exception as error:
            last_error = error
        else:
            return None
    return last_error


def ask_api(system: System) -> None:
    """Raise unless the API itself answers. A cache in front of it may serve an old reply when it is down."""
    asked_at = system.now()
    reply = json.loads(system.reach(f"{system.settings.web_url.rstrip('/')}/v1/health"))
    if datetime.fromisoformat(reply["server_time"]) < asked_at - CLOCKS_DIFFER_BY:
        raise ConnectionError(f"the reply is an old one, from {reply['server_time']}")


def ask_engine(system: System) -> None:
    """Raise unless a healthy engine answers through the load balancer."""
    system.reach(engine_health_url(system.settings))
