"""Typed routes on Chalice: one declaration gives the token check, parsing, errors, caching and OpenAPI."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, cast, get_type_hints
from urllib.parse import unquote

from chalice.app import Blueprint, Chalice, CORSConfig, Request, Response
from pydantic import Field, ValidationError

from chalicelib.core.errors import (
    TOKEN_EXPIRED,
    TOKEN_INVALID,
    BadInput,
    Error,
    NotYours,
    NoValidToken,
    Refusal,
    TooLarge,
)
from chalicelib.core.log import log
from chalicelib.core.sent_json import read_json
from chalicelib.core.system import System, current
from chalicelib.core.values import Value, explain

MAX_BODY_BYTES = 1_000_000
MAX_PATH_PARAMETER = 200  # This many characters fit in a DynamoDB key, even at four bytes each.
# Tokens travel in a header, never a cookie, so any origin may call.
CORS = CORSConfig(
    allow_headers=["Accept-Language", "If-None-Match"], expose_headers=["ETag", "Retry-After"], max_age=86400
)
JSON = {"Content-Type": "application/json", "Cache-Control": "no-store"}
CALENDAR = {"Content-Type": "text/calendar; charset=utf-8"}
ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Unavailable(Refusal):
    status = 503


BAD_INPUT = Error(BadInput, "bad_input", "A parameter or the body is wrong; the message names the field.")
TOKEN_MISSING = Error(NoValidToken, "token_missing", "Send a token as `Authorization: Bearer JWT`.")
WRONG_TOKEN = Error(NotYours, "wrong_token", "A player's token on a host's route, or the reverse.")
TOO_LARGE = Error(TooLarge, "too_large", f"A request's body may hold up to {MAX_BODY_BYTES:,} bytes.")
UNAVAILABLE = Error(Unavailable, "unavailable", "We could not finish that. Trying again is safe.")

Who = Literal["anyone", "optional", "player", "host"]
View = TypeVar("View", bound=Callable[..., Value])


class Paging(Value):
    limit: int = Field(100, ge=1, le=100)
    """The most rows to give."""
    cursor: str | None = Field(None, max_length=1000)
    """The `next` of the page before."""


class CalendarText(Value):
    """A view returns this to answer with an iCalendar file in place of JSON."""

    text: str


class Fault(Value):
    code: str
    """Stable: act on this. New codes may be added, so fall back on the status."""
    message: str
    """In English, for developers and logs."""


class ErrorReply(Value):
    error: Fault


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
    refusals: tuple[Error, ...]
    max_age: int
    tag: str = "default"

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def models(self) -> dict[str, type[Value]]:
        """The view's `query`, `body` and `return` models, as far as it has them."""
        hints = get_type_hints(self.view)
        return {name: hints[name] for name in ("query", "body", "return") if name in hints}

    @property
    def gives_calendar(self) -> bool:
        return self.models["return"] is CalendarText

    def attach(self, app: Chalice) -> None:
        # Every body is read as JSON, whatever its label: Chalice's own 415 is not in our errors' shape.
        route = app.route(
            self.path, methods=[self.method], name=self.view.__name__, cors=CORS, content_types=[]
        )
        route(lambda **_: self.answer(cast(Request, app.current_request)))

    def answer(self, request: Request) -> Response:
        log.set_correlation_id(request.context.get("requestId"))
        try:
            reply = self._run(request)
            body = reply.text if isinstance(reply, CalendarText) else reply.model_dump_json(by_alias=True)
        except Refusal as refusal:
            return error_response(refusal.status, refusal.code, refusal.message)
        except Exception:
            log.exception("A route failed", route=self.route)
            return error_response(UNAVAILABLE.status, UNAVAILABLE.code, UNAVAILABLE.meaning)
        if self.method != "GET":
            return Response(body, {**JSON})
        return self._cacheable(request, body, self._max_age_of(reply))

    def _max_age_of(self, reply: Value) -> int:
        """A reply that knows when it will be replaced has a `cache_until`, and is kept at least that long."""
        until = getattr(reply, "cache_until", None)
        return max(self.max_age, int((until - current().now()).total_seconds()) if until else 0)

    def _cacheable(self, request: Request, body: str, max_age: int) -> Response:
        personal = self.who != "anyone" and "authorization" in request.headers
        tag = f'"{hashlib.sha256(body.encode()).hexdigest()[:32]}"'
        headers = {
            "Cache-Control": "private, no-cache" if personal else f"public, max-age={max_age}",
            "Vary": "Accept-Language" if self.who == "anyone" else "Accept-Language, Authorization",
            "ETag": tag,
        }
        if self.who == "anyone" and not self.max_age:
            # With max-age=0, a cache may still serve its old copy while we are failing.
            headers["Cache-Control"] = "no-store"
        if tag in request.headers.get("if-none-match", ""):
            return Response("", {**headers}, 304)
        return Response(body, {**(CALENDAR if self.gives_calendar else JSON), **headers})

    def _run(self, request: Request) -> Value:
        system = current()
        call = Call(system, self._player(system, request), request.headers.get("accept-language", ""))
        return self.view(call, **self._arguments(request))

    def _arguments(self, request: Request) -> dict[str, Any]:
        arguments: dict[str, Any] = {name: unquote(text) for name, text in (request.uri_params or {}).items()}
        for name, text in arguments.items():
            if len(text) > MAX_PATH_PARAMETER:
                raise BAD_INPUT(f"{name}: may hold up to {MAX_PATH_PARAMETER} characters")
        try:
            if query := self.models.get("query"):
                arguments["query"] = query.model_validate(dict(request.query_params or {}))
            if body := self.models.get("body"):
                if len(request.raw_body) > MAX_BODY_BYTES:
                    raise TOO_LARGE()
                arguments["body"] = _parsed(body, request.raw_body or b"{}")
        except ValidationError as error:
            raise BAD_INPUT(explain(error)) from None
        return arguments

    def _player(self, system: System, request: Request) -> str | None:
        header = request.headers.get("authorization")
        if self.who == "anyone" or (self.who == "optional" and not header):
            return None
        scheme, _, token = (header or "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise TOKEN_MISSING()
        identity = system.tokens.verify(token.strip())
        if self.who != "optional" and identity.host != (self.who == "host"):
            raise WRONG_TOKEN(f"This route needs a {self.who}'s token.")
        return identity.player_id


class Routes(Blueprint):
    """A feature's routes. `operations` is what the OpenAPI document is made from."""

    def __init__(self, import_name: str, tag: str = "default") -> None:
        """Generated clients name their classes after `tag`, so a released one never changes."""
        super().__init__(import_name)
        self.tag = tag
        self.operations: list[Operation] = []

    def add(
        self, route: str, *, who: Who = "anyone", refusals: tuple[Error, ...] = (), max_age: int = 0
    ) -> Callable[[View], View]:
        """Declare `"GET /path"`. `refusals` are the view's own: `errors_of` adds the routing's."""
        method, path = route.split()

        def declare(view: View) -> View:
            self.operations.append(Operation(method, path, who, view, refusals, max_age, self.tag))
            return view

        return declare

    def register(self, app: Chalice, options: dict[str, Any]) -> None:
        """Chalice's own `register` consumes each route's options, so a second app would get no methods."""
        for operation in self.operations:
            operation.attach(app)


def _parsed(model: type[Value], body: str | bytes) -> Value:
    """Pydantic's own JSON parser is not used, because it refuses a whole body for half an emoji."""
    try:
        return model.model_validate(read_json(body))
    except ValidationError as error:
        # Word the error in JSON's terms: an array and an object, not a list and a dictionary.
        raise ValidationError.from_exception_data(error.title, cast(Any, error.errors()), "json") from None
    except ValueError as error:
        raise BAD_INPUT(f"Invalid JSON: {error}") from None


def errors_of(operation: Operation) -> dict[int, list[Error]]:
    """Return every error that a route can give, by status."""
    body = "body" in operation.models
    errors = [BAD_INPUT] if body or "query" in operation.models or "{" in operation.path else []
    errors += [TOO_LARGE] if body else []
    errors += [TOKEN_MISSING, TOKEN_EXPIRED, TOKEN_INVALID] if operation.who != "anyone" else []
    errors += [WRONG_TOKEN] if operation.who in ("player", "host") else []
    errors += [*operation.refusals, UNAVAILABLE]
    statuses = sorted({error.status for error in errors})
    return {status: [error for error in errors if error.status == status] for status in statuses}


def error_response(status: int, code: str, message: str) -> Response:
    body = ErrorReply(error=Fault(code=code, message=message)).model_dump_json()
    return Response(body, {**JSON, **ERROR_HEADERS.get(status, {})}, status)
