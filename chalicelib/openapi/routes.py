"""The one list of routes: app.py serves it, and `/openapi.json` describes it."""

import json
from functools import cache
from pathlib import Path

from pydantic import ConfigDict

from chalicelib import intake
from chalicelib.api import Call, Operation, Routes
from chalicelib.openapi.document import describe
from chalicelib.outbox import routes as outbox
from chalicelib.qualifying import routes as qualifying
from chalicelib.record import routes as record
from chalicelib.roster import routes as roster
from chalicelib.screens import routes as screens
from chalicelib.values import Value

routes = Routes(__name__, tag="openapi")
ALL_ROUTES = [*(each.routes for each in (screens, qualifying, roster, record, intake, outbox)), routes]

EXAMPLES = Path(__file__).with_name("examples.json")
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
    return OpenApi.model_validate(describe(all_operations(), json.loads(EXAMPLES.read_bytes())))
