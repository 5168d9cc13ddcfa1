"""What `masters serve` answers beside the API: the /dev routes and the web client's files."""

import json
import mimetypes
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from email import message_from_string, policy
from typing import Any
from urllib.parse import urlsplit

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from chalicelib.api.routing import JSON
from chalicelib.core.branded_pages import WEB, brand_config, branded_files
from chalicelib.core.errors import BadInput, NotNow, NotYours, Refusal
from chalicelib.core.events import Id
from chalicelib.core.seasons import first_season, running_season
from chalicelib.core.stage import StageFile
from chalicelib.core.values import Value, explain
from chalicelib.local.console import Click, call_widget, console_page
from chalicelib.local.crowd import Crowd
from chalicelib.local.gateway import NO_SUCH_ROUTE
from chalicelib.local.loopback import LOOPBACK, HttpReply, HttpRequest, error_reply
from chalicelib.local.runtime import Runtime
from chalicelib.local.timetable import moments_ahead
from chalicelib.tournament.finals.store import load_weekend

LONGEST_JUMP = timedelta(days=3 * 366)
FINALISTS_LISTED_FOR = timedelta(days=7)
"""How long finalists stay in the list of players, so that a visitor can sign in as the champion."""
TYPES = mimetypes.MimeTypes()  # We use Python's own table. The machine's may call a script plain text.
OWN_HOSTS = ("127.0.0.1", "localhost")


class Jump(Value):
    to: AwareDatetime
    outage: bool = False
    quiet: bool = False
    """The game is silent on the way, and stays so until it sends something or the clock jumps again."""


class Who(Value):
    player_id: Id | None = None
    host: bool = False


class Sandbox:
    def __init__(self, runtime: Runtime, crowd: Crowd | None, stage: StageFile) -> None:
        self._runtime = runtime
        self._system = runtime.system
        self._crowd = crowd
        self._host = urlsplit(runtime.system.settings.web_url).hostname
        self._branded_files = branded_files(stage)
        config = brand_config(stage) | (stage.issuer.web_config() if stage.issuer else {})
        self._routes: dict[str, Callable[[bytes], Any]] = {
            "POST /dev/clock": self._move_clock,
            "POST /dev/token": self._token,
            "POST /dev/ops": self._ops,
            "GET /dev/console": self._console,
            "POST /dev/console": self._click,
            "GET /dev/inbox": self._inbox,
            "GET /dev/notices": lambda _: {"notices": list(runtime.account.notices)},
            "GET /dev/state": self._state,
            "GET /config.json": lambda _: {"api_url": "", "sandbox": True, "oidc": None, **config},
        }

    def answer(self, request: HttpRequest) -> HttpReply:
        path = request.target.partition("?")[0]
        if path.startswith("/v1/") or path == "/openapi.json":
            return self._runtime.gateway.answer(request)
        try:
            if not (route := self._routes.get(f"{request.method} {path}")):
                return self._file(path)
            self._refuse_other_sites(request)
            reply = route(request.body)
            if isinstance(reply, HttpReply):
                return reply
            return HttpReply(200, JSON, json.dumps(reply, default=datetime.isoformat).encode())
        except ValidationError as error:
            return error_reply(BadInput("bad_input", explain(error)))
        except Refusal as refusal:
            return error_reply(refusal)

    def _move_clock(self, body: bytes) -> Any:
        jump, clock = Jump.model_validate_json(body), self._runtime.clock
        to = jump.to
        # A running clock may pass the requested time while the request is on its way.
        tolerance = timedelta(minutes=1) if clock.running else timedelta()
        if to < clock.now() - tolerance:
            raise NotNow(
                "clock_backwards", f"The clock only moves forward, and it is {clock.now().isoformat()}."
            )
        if to > clock.now() + LONGEST_JUMP:
            raise BadInput("too_far", "The clock moves up to three years at a time.")
        if jump.quiet or to > clock.now():
            clock.set_quiet(jump.quiet)
        if jump.outage:
            self._runtime.be_down_until(to)
        else:
            self._runtime.run_until(to)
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
        if "key" in reply:  # An export. Nobody can download it from the emulated bucket, so we include it.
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
        running = running_season(self._system)
        seasons = range(max(running - 1, first_season(self._system)), running + 1)
        ahead = {season: moments_ahead(self._system, season) for season in seasons}
        listed = (self._ranked(season) for season in seasons if ahead[season] or self._just_decided(season))
        moments = next(filter(None, ahead.values()), {})
        return {
            "now": self._system.now(),
            "players": next(filter(None, listed), []),
            "milestones": [{"code": code, "at": at} for code, at in moments.items()],
        }

    def _just_decided(self, season: int) -> bool:
        weekend = load_weekend(self._system, season)
        return bool(
            weekend and weekend.ended_at and self._system.now() < weekend.ended_at + FINALISTS_LISTED_FOR
        )

    def _ranked(self, season: int) -> list[dict[str, Any]]:
        standings = self._runtime.request("GET", f"/v1/seasons/{season}/standings").json.get("standings", [])
        return [{key: row[key] for key in ("player_id", "name", "place")} for row in standings]

    def _file(self, path: str) -> HttpReply:
        name = path.lstrip("/") or "index.html"
        file = WEB / name
        if not (re.fullmatch(r"/|(/[\w-]{1,80}){1,5}\.\w{1,20}", path, re.ASCII) and file.is_file()):
            raise NO_SUCH_ROUTE()
        kind, body = TYPES.guess_type(file.name)[0] or "application/octet-stream", file.read_bytes()
        if name in self._branded_files:
            body = self._branded_files[name].encode()
        if kind == "text/html":
            # The page's Content Security Policy must allow our tables, and an issuer on this machine.
            allowed = f"ws://{self._host}:* http://localhost:*"
            body = body.replace(f"ws://{LOOPBACK}:*".encode(), allowed.encode())
        return HttpReply(200, {"Content-Type": kind, "Cache-Control": "no-cache"}, body)

    def _refuse_other_sites(self, request: HttpRequest) -> None:
        """These routes need no token, so a page from elsewhere must not reach them through the browser."""
        named = (request.headers.get("origin"), f"//{request.headers.get('host', 'localhost')}")
        if any(url and urlsplit(url).hostname not in (*OWN_HOSTS, self._host) for url in named):
            raise NotYours(
                "not_local",
                f"The sandbox answers only its own pages, and programs that call it {self._host}. "
                "For another address, see `masters serve --host`.",
            )


def opened(mail: Any) -> dict[str, Any]:
    """Parses an email from `Account.sent_mail()` into the parts that its reader sees."""
    message = message_from_string(mail.raw_data, policy=policy.default)
    parts = {kind: message.get_body((kind,)) for kind in ("plain", "html")}
    text, html = (part.get_content() if part else "" for part in parts.values())
    attachments = [
        {"name": part.get_filename(), "text": part.get_content()} for part in message.iter_attachments()
    ]
    to, subject = str(message["To"]), str(message["Subject"])
    return {"to": to, "subject": subject, "text": text, "html": html, "attachments": attachments}
