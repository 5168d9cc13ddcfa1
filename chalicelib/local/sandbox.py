"""What `masters serve` answers beside the API: the /dev routes and the web client's files."""

import json
import mimetypes
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from email import message_from_string, policy
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from chalicelib.api.routing import error_response
from chalicelib.core.errors import BadInput, NotFound, NotNow, NotYours, Refusal
from chalicelib.core.events import Id
from chalicelib.core.seasons import calendar_of, first_season, invitations_at, running_season
from chalicelib.core.values import Value, explain
from chalicelib.local.console import Click, call_widget, console_page
from chalicelib.local.crowd import Crowd
from chalicelib.local.loopback import HttpReply, HttpRequest
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals.rounds import GRAND_FINAL, STAGES, earliest_start
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.roster.model import USUAL_HOUR
from chalicelib.tournament.roster.store import load_roster

WEB = Path(__file__).parent.parent / "web"
LONGEST_JUMP = timedelta(days=3 * 366)
LONG_ENOUGH_FOR_A_FINAL = timedelta(hours=3)
TYPES = mimetypes.MimeTypes()  # Python's own table: the machine's may call a script plain text.
OWN_HOSTS = ("127.0.0.1", "localhost")


class Jump(Value):
    to: AwareDatetime
    outage: bool = False


class Who(Value):
    player_id: Id | None = None
    host: bool = False


class Sandbox:
    def __init__(self, runtime: Runtime, crowd: Crowd | None = None) -> None:
        self._runtime = runtime
        self._system = runtime.system
        self._crowd = crowd
        self._routes: dict[str, Callable[[bytes], Any]] = {
            "POST /dev/clock": self._move_clock,
            "POST /dev/token": self._token,
            "POST /dev/ops": self._ops,
            "GET /dev/console": self._console,
            "POST /dev/console": self._click,
            "GET /dev/inbox": self._inbox,
            "GET /dev/notices": lambda _: {"notices": list(runtime.account.notices)},
            "GET /dev/state": self._state,
            "GET /config.json": lambda _: {"api_url": "", "sandbox": True, "oidc": None},
        }

    def answer(self, request: HttpRequest) -> HttpReply:
        path = request.target.partition("?")[0]
        if path.startswith("/v1/") or path == "/openapi.json":
            return self._runtime.gateway.answer(request)
        try:
            if not (route := self._routes.get(f"{request.method} {path}")):
                return _file(path)
            _refuse_other_sites(request)
            reply = route(request.body)
            if isinstance(reply, HttpReply):
                return reply
            return _json(200, json.dumps(reply, default=datetime.isoformat))
        except ValidationError as error:
            return _error(BadInput("bad_input", explain(error)))
        except Refusal as refusal:
            return _error(refusal)

    def _move_clock(self, body: bytes) -> Any:
        jump, clock = Jump.model_validate_json(body), self._runtime.clock
        to = jump.to
        # A running clock passes a moment while the request for it is on its way.
        if to < clock.now() - timedelta(minutes=clock.running):
            raise NotNow(
                "clock_backwards", f"The clock only moves forward, and it is {clock.now().isoformat()}."
            )
        if to > clock.now() + LONGEST_JUMP:
            raise BadInput("too_far", "The clock moves up to three years at a time.")
        (self._runtime.be_down_until if jump.outage else self._runtime.run_until)(to)
        return {"now": clock.now()}

    def _token(self, body: bytes) -> Any:
        who, issuer = Who.model_validate_json(body), self._runtime.account.issuer
        if who.host == (who.player_id is not None):
            raise BadInput("bad_input", 'Send {"player_id": ID} or {"host": true}.')
        if who.player_id and self._crowd:
            self._crowd.hand_over(who.player_id)
        return {"token": issuer.player_token(who.player_id) if who.player_id else issuer.host_token()}

    def _ops(self, body: bytes) -> Any:
        reply = self._runtime.invoke("ops", TypeAdapter(Any).validate_json(body))
        if isinstance(reply, str):  # A widget's HTML.
            return reply
        if "key" in reply:  # An export: this bucket has no console to fetch it from.
            reply["csv"] = (self._system.bucket.get(reply["key"]) or b"").decode()
        elif reply.get("outcome") == "done":
            self._runtime.run_until(self._system.now())
        return reply

    def _console(self, _: bytes) -> HttpReply:
        headers = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store"}
        return HttpReply(200, headers | {"X-Frame-Options": "DENY"}, console_page(self._runtime).encode())

    def _click(self, body: bytes) -> Any:
        click = Click.model_validate_json(body)
        html = call_widget(self._runtime, click)
        if click.function == "ops":
            self._runtime.run_until(self._system.now())
        return html

    def _inbox(self, _: bytes) -> Any:
        return {"messages": [opened(mail) for mail in self._runtime.account.sent_mail()]}

    def _state(self, _: bytes) -> Any:
        now, running = self._system.now(), running_season(self._system)
        seasons = range(max(running - 1, first_season(self._system)), running + 1)
        ahead = {n: [(code, at) for code, at in self._milestones(n) if at > now] for n in seasons}
        season = next((n for n in seasons if ahead[n]), running)
        standings = self._runtime.request("GET", f"/v1/seasons/{season}/standings").json.get("standings", [])
        return {
            "now": now,
            "players": [{key: row[key] for key in ("player_id", "name", "place")} for row in standings],
            "milestones": [{"code": code, "at": at} for code, at in ahead.get(season, ())],
        }

    def _milestones(self, season: int) -> Iterator[tuple[str, datetime]]:
        system, calendar = self._system, calendar_of(self._system)
        roster, weekend = load_roster(system, season), load_weekend(system, season)
        if (roster and roster.cancelled) or (weekend and weekend.ending):
            return
        yield "invitations", invitations_at(system, season)
        yield "vote_closes", roster.vote_closes_at if roster else calendar.vote_closes_at(season)
        yield "lock", roster.locks_at if roster else calendar.lock_at(season)
        saturday = roster.saturday if roster else calendar.saturday(season)
        hour = (roster.hour or roster.leading_hour) if roster else USUAL_HOUR
        starts = [weekend.starts_at(n) if weekend else earliest_start(n, saturday, hour) for n in STAGES]
        yield from ((f"round_{number}", at) for number, at in enumerate(starts, 1))
        yield "results", max(starts[GRAND_FINAL - 1], system.now()) + LONG_ENOUGH_FOR_A_FINAL


def opened(mail: Any) -> dict[str, Any]:
    """One of `Account.sent_mail()`, as its reader sees it."""
    message = message_from_string(mail.raw_data, policy=policy.default)
    parts = {kind: message.get_body((kind,)) for kind in ("plain", "html")}
    text, html = (part.get_content() if part else "" for part in parts.values())
    attachments = [
        {"name": part.get_filename(), "text": part.get_content()} for part in message.iter_attachments()
    ]
    to, subject = str(message["To"]), str(message["Subject"])
    return {"to": to, "subject": subject, "text": text, "html": html, "attachments": attachments}


def _refuse_other_sites(request: HttpRequest) -> None:
    """These routes need no token, so a page from elsewhere must not reach them through the browser."""
    named = (request.headers.get("origin"), f"//{request.headers.get('host', 'localhost')}")
    if any(url and urlsplit(url).hostname not in OWN_HOSTS for url in named):
        raise NotYours("not_local", "The sandbox answers only pages and programs on this machine.")


def _file(path: str) -> HttpReply:
    file = WEB / (path.lstrip("/") or "index.html")
    if not (re.fullmatch(r"/|(/[\w-]{1,80}){1,5}\.\w{1,20}", path, re.ASCII) and file.is_file()):
        raise NotFound("no_such_route", "There is no such route.")
    kind = TYPES.guess_type(file.name)[0] or "application/octet-stream"
    return HttpReply(200, {"Content-Type": kind, "Cache-Control": "no-cache"}, file.read_bytes())


def _json(status: int, body: str) -> HttpReply:
    return HttpReply(status, {"Content-Type": "application/json", "Cache-Control": "no-store"}, body.encode())


def _error(refusal: Refusal) -> HttpReply:
    return _json(refusal.status, error_response(refusal.status, refusal.code, refusal.message).body)
