"""The one list of routes: app.py serves it, and `/openapi.json` describes it."""

import json
from functools import cache
from pathlib import Path

from pydantic import ConfigDict

from chalicelib.api.openapi.document import describe
from chalicelib.api.openapi.simple_schemas import with_simple_schemas
from chalicelib.api.routes import (
    announcement,
    events,
    export,
    finals,
    game_rankings,
    health,
    notices,
    practice,
    reconcile,
    rewards,
    roster,
    screens,
    seasons,
    standings,
)
from chalicelib.api.routing import Call, Operation, Routes
from chalicelib.core.values import Value

routes = Routes(__name__, tag="openapi")
ALL_ROUTES = [
    *(
        each.routes
        for each in (
            screens,
            standings,
            roster,
            finals,
            seasons,
            practice,
            events,
            game_rankings,
            reconcile,
            rewards,
            notices,
            export,
            announcement,
            health,
        )
    ),
    routes,
]

EXAMPLES = Path(__file__).parents[1] / "openapi" / "examples.json"
"""Real requests and replies by route, written by `python -m scripts.api_examples`."""


class OpenApi(Value):
    """An OpenAPI 3.1 document."""

    model_config = ConfigDict(extra="allow")

    openapi: str


@routes.add("GET /openapi.json", max_age=300)
def get_openapi(call: Call) -> OpenApi:
    """This document."""
    return _published()


def all_operations() -> list[Operation]:
    return [operation for feature in ALL_ROUTES for operation in feature.operations]


@cache
def _published() -> OpenApi:
    exact = describe(all_operations(), json.loads(EXAMPLES.read_bytes()))
    return OpenApi.model_validate(with_simple_schemas(exact))
