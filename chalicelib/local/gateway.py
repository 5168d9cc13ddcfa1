"""API Gateway and Lambda: app.py's handlers, called as AWS would call them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from chalice.config import Config
from chalice.local import ForbiddenError, LambdaContext, LocalChalice, LocalGateway

import app
from chalicelib.core.errors import Error, NotFound, Refusal
from chalicelib.local.emulators import acting_as
from chalicelib.local.issuer import Issuer
from chalicelib.local.loopback import HttpReply, HttpRequest, error_reply

NO_SUCH_ROUTE = Error(NotFound, "no_such_route", "There is no such route.")


class WrongMethod(Refusal):
    status = 405


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    json: Any
    """The parsed body, or its text if it is not JSON."""


@contextmanager
def role(name: str) -> Iterator[None]:
    before = acting_as.set(name)
    try:
        yield
    finally:
        acting_as.reset(before)


def invoke(handler: str, event: Any) -> Any:
    """Events and results pass through JSON, as they do on Lambda."""
    with role(handler):
        result = getattr(app, handler)(json.loads(json.dumps(event)), LambdaContext(handler, 1024))
    return json.loads(json.dumps(result))


class Gateway:
    def __init__(self, issuer: Issuer) -> None:
        self._issuer = issuer
        # Lambda gives each request a process of its own; here they share one, on threads.
        app.app.__class__ = LocalChalice
        self._chalice = LocalGateway(app.app, Config())

    def answer(self, request: HttpRequest) -> HttpReply:
        try:
            with role("app"):
                reply = self._chalice.handle_request(
                    request.method, request.target, dict(request.headers), request.body or None
                )
        except (ForbiddenError, UnicodeEncodeError):  # Chalice's two ways to say that no route matched.
            return error_reply(NO_SUCH_ROUTE())
        if reply["statusCode"] == 405:
            allowed = reply["headers"]["Allow"]
            return error_reply(WrongMethod("wrong_method", f"This route takes {allowed}."), Allow=allowed)
        return HttpReply(reply["statusCode"], reply["headers"], (reply["body"] or "").encode())

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        player: str | None = None,
        host: bool = False,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        sent = {"content-type": "application/json"}
        if host or player:
            token = self._issuer.player_token(player) if player else self._issuer.host_token()
            sent["authorization"] = f"Bearer {token}"
        sent |= {name.lower(): value for name, value in (headers or {}).items()}
        reply = self.answer(
            HttpRequest(method, path, sent, b"" if body is None else json.dumps(body).encode())
        )
        is_text = reply.headers.get("Content-Type", "").startswith("text/")
        content = reply.body.decode() if is_text else json.loads(reply.body or "null")
        return Reply(reply.status, dict(reply.headers), content)
