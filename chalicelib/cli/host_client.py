"""Calls a running system as the game's servers do."""

from typing import Literal, TypeVar

import urllib3
from pydantic import ValidationError
from urllib3.exceptions import HTTPError, LocationParseError, MaxRetryError

from chalicelib.core.errors import BadInput, NotNow, NoValidToken
from chalicelib.core.events import Event, as_json
from chalicelib.core.values import Value

# Every event counts once however often it is sent, so even a POST that timed out may be repeated.
RETRY = urllib3.Retry(
    total=8,
    connect=4,
    other=1,
    allowed_methods=None,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504),
    backoff_factor=0.25,
    backoff_max=15,
    raise_on_status=False,
)
TIMEOUT = urllib3.Timeout(connect=5, read=35)
THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")

Reply = TypeVar("Reply", bound=Value)


class Result(Value):
    status: Literal["accepted", "duplicate", "late", "rejected"]
    reason: str | None = None


class _Results(Value):
    results: list[Result]


class _Token(Value):
    token: str


class _Error(Value):
    message: str


class _ErrorReply(Value):
    error: _Error


class HostClient:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = url.rstrip("/")
        self._token = (token or "").strip().removeprefix("Bearer ")
        self._http = urllib3.PoolManager(retries=RETRY, timeout=TIMEOUT)
        try:
            parts = urllib3.util.parse_url(url)
        except LocationParseError:
            parts = urllib3.util.Url()
        if (
            parts.scheme not in ("http", "https")
            or not parts.host
            or parts.auth
            or parts.query
            or parts.fragment
        ):
            raise BadInput("bad_url", "--url should be the API's address, such as http://127.0.0.1:8000.")
        if parts.scheme == "http" and parts.host not in THIS_MACHINE:
            raise BadInput("bad_url", "Use https: plain http would show the token and players' addresses.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise BadInput("bad_token", "The token holds characters that no token has.")

    def send(self, events: list[Event]) -> list[Result]:
        body = {"events": [as_json(event) for event in events]}
        results = self.ask("POST", "/v1/events", _Results, body).results
        if len(results) != len(events):
            raise self._not_the_api()
        return results

    def ask(self, method: str, path: str, model: type[Reply], body: object = None) -> Reply:
        self._token = self._token or self._sandbox_token()
        reply = self._request(method, path, body)
        if reply.status != 200:
            hint = " It takes a valid host token." if reply.status in (401, 403) else ""
            raise NotNow("not_taken", f"{self.url}{path} answered {reply.status}: {_cause(reply)}.{hint}")
        try:
            return model.model_validate_json(reply.data)
        except ValidationError:
            raise self._not_the_api() from None

    def _not_the_api(self) -> NotNow:
        return NotNow("not_taken", f"{self.url} did not answer as the Masters API does. Check --url.")

    def _sandbox_token(self) -> str:
        try:
            return _Token.model_validate_json(self._request("POST", "/dev/token", {"host": True}).data).token
        except ValidationError:
            raise NoValidToken(
                "no_token",
                f"{self.url} is not `masters serve`, so give a host token in MASTERS_TOKEN or --token.",
            ) from None

    def _request(self, method: str, path: str, body: object) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            return self._http.request(method, self.url + path, json=body, headers=headers, redirect=False)
        except HTTPError as error:
            cause = error.reason if isinstance(error, MaxRetryError) and error.reason else error
            raise NotNow("unreachable", f"No answer from {self.url}: {cause.__cause__ or cause}.") from None


def _cause(reply: urllib3.BaseHTTPResponse) -> str:
    try:
        return _ErrorReply.model_validate_json(reply.data).error.message.rstrip(".")
    except ValidationError:
        return reply.reason or "no reason given"
