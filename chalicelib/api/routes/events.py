"""How the game's servers send results."""

from typing import Annotated

from pydantic import SkipValidation

from chalicelib.api.routing import Call, Routes
from chalicelib.core.events import Event
from chalicelib.core.values import Value
from chalicelib.tournament.intake import TOO_MANY_EVENTS, EventResult, take

routes = Routes(__name__, tag="intake")


class EventBatch(Value):
    events: list[Annotated[Event, SkipValidation]]
    """Up to 100. Each is checked by itself, so a bad one does not fail the others."""


class EventResults(Value):
    results: list[EventResult]
    """In the order of the events."""


@routes.add("POST /v1/events", who="host", refusals=(TOO_MANY_EVENTS,))
def post_events(call: Call, body: EventBatch) -> EventResults:
    """Tell the Masters what happened in the game. Events may come in any order, and any number of times."""
    return EventResults(results=take(call.system, body.events))
