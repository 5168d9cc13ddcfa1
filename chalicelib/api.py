"""Typed routes on Chalice: one declaration gives the token check, parsing, errors, caching and OpenAPI."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_type_hints
from urllib.parse import unquote

from chalice.app import Blueprint, CORSConfig, Request, Response
from pydantic import Field, ValidationError

from chalicelib.errors import BadInput, NotYours, NoValidToken, Refusal, TooLarge
from chalicelib.system import System, current, log
from chalicelib.values import Value, explain

MAX_BODY_BYTES = 1_000_000
# Tokens travel in a header, never a cookie, so any origin may call.
CORS = CORSConfig(allow_headers=["Accept-Language", "If-None-Match"], expose_headers=["ETag"], max_age=86400)

Who = Literal["anyone", "optional", "player", "host"]
View = TypeVar("View", bound=Callable[..., Value])


class Paging(Value):
    limit: int = Field(100, ge=1, le=100)
    cursor: str | None = Field(None, max_length=1000)
    """The `next` of the page before."""


@dataclass(frozen=True)
class Call:
    system: System
    player_id: str | None
    accept_language: str

    @property
    def player(self) -> str:
        """The caller of a route that needs a player's token."""
        assert self.player_id is not None
        return self.player_id


@dataclass(frozen=True)
class Operation:
    """A view takes a `Call`, its path parameters as text, and `query` and `body` as typed models."""

    method: str
    path: str
    who: Who
    view: Callable[..., Value]
    refusals: tuple[type[Refusal], ...]
    max_age: int

    def answer(self, request: Request) -> Response:
        log.set_correlation_id(request.context.get("requestId"))
        try:
            body = self._run(request).model_dump_json(by_alias=True)
        except Refusal as refusal:
            return error_response(refusal.status, refusal.code, refusal.message)
        except Exception:
            log.exception("A route failed", route=f"{self.method} {self.path}")
            return error_response(503, "unavailable", "We could not finish that. Trying again is safe.")
        headers = {"Content-Type": "application/json", "Cache-Control": "no-store"}
        if self.method == "GET":
            shared = self.who == "anyone" or "authorization" not in request.headers
            headers["Cache-Control"] = f"public, max-age={self.max_age}" if shared else "private, no-cache"
            headers["Vary"] = "Authorization, Accept-Language"
            headers["ETag"] = f'"{hashlib.sha256(body.encode()).hexdigest()[:32]}"'
            if headers["ETag"] in request.headers.get("if-none-match", ""):
                return Response("", dict(headers), 304)
        return Response(body, dict(headers))

    def _run(self, request: Request) -> Value:
        system = current()
        call = Call(system, self._player(system, request), request.headers.get("accept-language", ""))
        arguments: dict[str, Any] = {name: unquote(text) for name, text in (request.uri_params or {}).items()}
        models = get_type_hints(self.view)
        if len(request.raw_body) > MAX_BODY_BYTES:
            raise TooLarge("too_large", f"A request's body may hold up to {MAX_BODY_BYTES:,} bytes.")
        try:
            if "query" in models:
                arguments["query"] = models["query"].model_validate(dict(request.query_params or {}))
            if "body" in models:
                arguments["body"] = models["body"].model_validate_json(request.raw_body or b"{}")
        except ValidationError as error:
            raise BadInput("bad_input", explain(error)) from None
        return self.view(call, **arguments)

    def _player(self, system: System, request: Request) -> str | None:
        header = request.headers.get("authorization")
        if self.who == "anyone" or (self.who == "optional" and not header):
            return None
        scheme, _, token = (header or "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise NoValidToken("token_missing", "Send a token as `Authorization: Bearer JWT`.")
        identity = system.tokens.verify(token.strip())
        if self.who != "optional" and identity.host != (self.who == "host"):
            raise NotYours("wrong_token", f"This route needs a {self.who}'s token.")
        return identity.player_id


class Routes(Blueprint):
    """A feature's routes. `operations` is what the OpenAPI document is made from."""

    def __init__(self, import_name: str) -> None:
        super().__init__(import_name)
        self.operations: list[Operation] = []

    def add(
        self, route: str, *, who: Who = "anyone", refusals: tuple[type[Refusal], ...] = (), max_age: int = 0
    ) -> Callable[[View], View]:
        """Declare `"GET /path"`. `refusals` are the view's own, beyond those of tokens and parsing."""
        method, path = route.split()

        def register(view: View) -> View:
            operation = Operation(method, path, who, view, refusals, max_age)
            self.operations.append(operation)
            self.route(path, methods=[method], cors=CORS, name=view.__name__)(
                lambda **_: operation.answer(self.current_request)
            )
            return view

        return register


def error_response(status: int, code: str, message: str) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(body, {"Content-Type": "application/json", "Cache-Control": "no-store"}, status)
