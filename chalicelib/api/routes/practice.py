"""A finalist's practice table."""

from chalicelib.api.routing import Call, Routes
from chalicelib.core.unit_of_work import transact
from chalicelib.core.values import Value
from chalicelib.tables.service import play_url
from chalicelib.tournament.practice import PRACTICE_ERRORS, start_practice

routes = Routes(__name__, tag="practice")


class Practice(Value):
    table_id: str
    play_url: str
    """The table's WebSocket. An engine may have to start first, so keep trying for a few minutes."""


@routes.add("POST /v1/practice", who="player", refusals=PRACTICE_ERRORS)
def practise(call: Call) -> Practice:
    """Your practice table against bots: the one that is still open, or else a new one. Safe to repeat."""
    table_id = transact(call.system, start_practice, call.player)
    return Practice(table_id=table_id, play_url=play_url(call.system.settings, table_id))
