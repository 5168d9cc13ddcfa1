"""The route that our own probes call, through the public address, to see whether players can reach us."""

from datetime import datetime

from chalicelib.api.routing import Call, Routes
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.values import Value
from chalicelib.tournament.outages.store import uptime_of

routes = Routes(__name__, tag="health")


class Health(Value):
    server_time: datetime


@routes.add("GET /v1/health")
def get_health(call: Call) -> Health:
    """200 if the API can read its table and its files, and check a token. It is never cached."""
    uptime_of(call.system)
    call.system.bucket.get("health")  # There is no such file, but only S3 can say so.
    call.system.tokens.load_keys()
    return Health(server_time=call.system.now().astimezone(BUCHAREST))
