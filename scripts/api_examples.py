"""Write the OpenAPI document's examples from a season really played: `python -m scripts.api_examples`."""

import json
from collections import defaultdict
from contextlib import closing
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from chalicelib.api.openapi.document import Json
from chalicelib.api.routes.index import EXAMPLES
from chalicelib.core.calendar import bucharest
from chalicelib.core.events import as_json
from chalicelib.core.log import log
from chalicelib.core.seasons import calendar_of
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.game_servers import GameServers, made_up_season
from chalicelib.local.runtime import Runtime

SEASON = 3
SUNDAY_NIGHT = bucharest(date(2026, 3, 29), 22)
ITEMS_SHOWN = 3
LONG_LISTS = ("rounds", "tables", "deals")


def tour(runtime: Runtime) -> Json:
    """Visits every route, and returns the bodies and replies by route. Start it on `SUNDAY_NIGHT`."""
    examples: Json = defaultdict(lambda: {"replies": {}, "bodies": {}})

    def show(
        route: str, name: str, body: Any = None, *, who: str | None = None, query: str = "", **path: str
    ) -> Any:
        method, template = route.split()
        target = template.format(n=SEASON, **{key: quote(text, safe="") for key, text in path.items()})
        reply = runtime.request(
            method, target + query, body, player=None if who == "host" else who, host=who == "host"
        )
        if reply.status != 200:
            raise RuntimeError(f"{method} {target} gave {reply.json}")
        examples[route]["replies"][name] = reply.json
        if body is not None:
            examples[route]["bodies"][name] = body
        return reply.json

    calendar = calendar_of(runtime.system)
    events = made_up_season(calendar, SEASON, seed=0, players=24)
    batch = [as_json(event) for event in {event.type: event for event in events}.values()]
    show("POST /v1/events", "batch", {"events": batch[:ITEMS_SHOWN]}, who="host")
    GameServers(runtime, events)()
    ranking = [{"player_id": "p007", "coins": 940_000}, {"player_id": "p012", "coins": 615_000}]
    week_1 = {"as_of": calendar.week_end(SEASON, 1).isoformat(), "final": True, "ranking": ranking}
    monday = str(calendar.monday(SEASON))
    show("PUT /v1/weeks/{monday}", "final", week_1, who="host", monday=monday)
    show("GET /v1/seasons/{n}/basis", "running", who="host")
    show("DELETE /v1/weeks/{monday}", "deleted", who="host", monday=monday)
    checksums = {"players": [{"player_id": "p007", "checksum": ""}]}
    show("POST /v1/seasons/{n}/comparison", "different", checksums, who="host")
    runtime.run_until(calendar.invitations_at(SEASON, 10))
    order = [row["player_id"] for row in show("GET /v1/seasons/{n}/standings", "final")["standings"]]
    show("GET /v1/seasons/{n}/weeks/{week}", "closed", week="4")
    show("GET /v1/home", "invited", who=order[0])
    show("GET /v1/me", "invited", who=order[0])
    invitation = show("GET /v1/notices", "invitations", who="host")["notices"][0]
    show("POST /v1/notices/{id}/ack", "pushed", who="host", id=invitation["id"])
    for player in order[:18]:
        show("PUT /v1/seasons/{n}/seat", "invitee", {"hour": 18}, who=player)
    show("DELETE /v1/seasons/{n}/seat", "declined", who=order[17])
    show("GET /v1/seasons/{n}/roster", "voting")
    show("POST /v1/practice", "new", who=order[0])
    show("GET /v1/calendar.ics", "voting")

    runtime.run_until(calendar.vote_closes_at(SEASON))
    show("GET /v1/me", "offered", who=order[18])
    show("PUT /v1/seasons/{n}/seat", "reserve", {}, who=order[18])

    runtime.run_until(bucharest(calendar.saturday(SEASON), 18) + timedelta(minutes=5))
    table = show("GET /v1/home", "live", who=order[0])["your_table"]
    show("GET /v1/seasons/{n}/finals", "running")

    runtime.run_until(calendar.week_end(SEASON + 1, 1))
    winner = show("GET /v1/seasons/{n}/record", "completed")["results"][0]["player_id"]
    show("GET /v1/seasons/{n}/tables/{id}", "finished", id=table["id"])
    show("GET /v1/seasons", "after the finals")
    show("GET /v1/me", "finished", who=winner)
    show("GET /v1/players/{id}", "winner", id=winner)
    show("GET /v1/me/card", "winner", who=winner)
    show("GET /v1/players", "lobby", query=f"?ids={quote(winner)},{quote(order[-1])}")
    reward = show("GET /v1/rewards", "unpaid", who="host")["rewards"][0]
    show("POST /v1/rewards/{id}/ack", "paid", who="host", id=reward["id"])
    show("GET /v1/players/{id}/export", "winner", who="host", id=winner)
    notice = {"text": "The game is down for repairs until 03:00.", "until": "2026-04-06T03:00"}
    runtime.invoke("ops", {"action": "announce", "reason": "Repairs", "confirm": True, **notice})
    for page in ("announcement", "winners", "prizes", "rules", "health"):
        show(f"GET /v1/{page}", "english")
    examples["GET /openapi.json"]["replies"]["outline"] = {"openapi": "3.1.0", "paths": {}}
    return dict(examples)


def _shortened(value: Any, name: str = "") -> Any:
    """Keeps only the first few items of each list of objects, so that the document stays small."""
    if isinstance(value, dict):
        return {key: _shortened(part, key) for key, part in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_shortened(item) for item in value[: 1 if name in LONG_LISTS else ITEMS_SHOWN]]
    return value


def main() -> None:
    log.setLevel("ERROR")
    with closing(Account(Clock(SUNDAY_NIGHT))) as account, closing(Runtime(account)) as runtime:
        examples = tour(runtime)
    for shown in examples.values():
        shown["replies"] = {name: _shortened(reply) for name, reply in shown["replies"].items()}
    lines = (
        f"{json.dumps(route)}: {json.dumps(shown, ensure_ascii=False)}" for route, shown in examples.items()
    )
    EXAMPLES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{EXAMPLES.name} shows {len(examples)} routes.")


if __name__ == "__main__":
    main()
