"""Serves a season of made-up tallies as DynamoDB would, and a bucket. The emulators cannot hold a million."""

import json
import uuid
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from random import Random
from typing import Any, NamedTuple

from benchmarks.standings_file import START
from chalicelib.core.aws.store import CHANGED
from chalicelib.core.calendar import WEEKS
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply, HttpRequest
from chalicelib.tournament.qualifying.tallies import EARLIER, EARLIER_KEPT, WON, tally_key

PAGE_ITEMS = 1800
"""About this many tallies fill the megabyte at which DynamoDB ends a page."""
WINS_A_DAY = 0.1


class Stored(NamedTuple):
    text: str
    """The item as DynamoDB sends it."""
    coins: list[int]
    watched: bool
    changed: int


class Tallies:
    """Each player has won prizes in all four weeks. A ranked one has won the Challenge once or more."""

    def __init__(self, season: int, players: int, ranked: int) -> None:
        self._season, self._rng = season, Random(1)
        self.ids = [str(uuid.UUID(int=self._rng.getrandbits(128))) for _ in range(players)]
        self._stored: dict[str, Stored] = {}
        self._partitions: dict[str, list[str]] = {}
        self._changed: dict[str, set[str]] = {}
        self.served = 0
        for number, player_id in enumerate(self.ids):
            self._keep(player_id, self._made_up(player_id, is_ranked=number < ranked))
        for player_id in sorted(self.ids):
            self._partitions.setdefault(tally_key(season, player_id).pk, []).append(player_id)

    def award_prizes(self, count: int, since: datetime) -> None:
        """Give random players a prize each in week 4, at random times within a minute."""
        for player_id in self._rng.choices(self.ids, k=count):
            item, at = json.loads(self._stored[player_id].text), since + timedelta(minutes=self._rng.random())
            item["coins4"] = _number(int(item["coins4"]["N"]) + int(self._rng.paretovariate(2) * 1000))
            item["version"] = _number(int(item["version"]["N"]) + 1)
            self._keep(player_id, item | {"last4": _time(at), CHANGED: _number(int(at.timestamp()))})
            self._changed.setdefault(item["pk"]["S"], set()).add(player_id)

    def intercept(self, call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        request = call.json
        values = {
            name: next(iter(v.values())) for name, v in request.get("ExpressionAttributeValues", {}).items()
        }
        if call.operation != "Query" or not values[":pk"].startswith("TALLY#"):
            return perform()
        ids = self._from_index(values) if "IndexName" in request else self._partitions.get(values[":pk"], [])
        start = bisect_right(ids, request.get("ExclusiveStartKey", {}).get("sk", {}).get("S", ""))
        stop = start + min(PAGE_ITEMS, request.get("Limit", PAGE_ITEMS))
        items = [each.text for each in self._filtered(ids[start:stop], request, values)]
        self.served += len(items)
        more = {"LastEvaluatedKey": {"sk": {"S": ids[stop - 1]}}} if stop < len(ids) else {}
        rest = json.dumps({"Count": len(items), **more})
        return HttpReply(200, {}, f'{{"Items":[{",".join(items)}],{rest[1:]}'.encode())

    def _from_index(self, values: dict[str, str]) -> list[str]:
        span = range(int(values[":since"]), int(values.get(":until", 2**40)) + 1)
        return sorted(
            id_ for id_ in self._changed.get(values[":pk"], ()) if self._stored[id_].changed in span
        )

    def _filtered(self, ids: list[str], request: dict[str, Any], values: dict[str, str]) -> Iterable[Stored]:
        floors = [int(values.get(f":floor{week}", 0)) for week in WEEKS]
        wants_watched = "#watched" in request.get("FilterExpression", "")
        for each in map(self._stored.__getitem__, ids):
            if (each.watched and wants_watched) or any(map(int.__ge__, each.coins, floors)):
                yield each

    def _made_up(self, player_id: str, *, is_ranked: bool) -> dict[str, Any]:
        rng, key = self._rng, tally_key(self._season, player_id)
        item = {"pk": {"S": key.pk}, "sk": {"S": key.sk}, "version": _number(100), "format": _number(1)}
        for week in WEEKS:
            at = START + timedelta(weeks=week - 1, days=5 * rng.random())
            item[f"coins{week}"], item[f"last{week}"] = _number(int(rng.paretovariate(2) * 10_000)), _time(at)
            earlier: Any = [_number(int(at.timestamp() * 1e6))] * EARLIER_KEPT
            item[f"{EARLIER}{week}"] = {"L": earlier}
        if is_ranked:
            for day in [day for day in range(26) if rng.random() < WINS_A_DAY] or [rng.randrange(26)]:
                at = START + timedelta(days=day + rng.uniform(0.1, 0.9))
                item[f"{WON}{at:%Y%m%d}"] = _time(at)
            watched: Any = {"BOOL": True}
            item |= {"watched": watched, CHANGED: _number(int(START.timestamp()))}
        return item

    def _keep(self, player_id: str, item: dict[str, Any]) -> None:
        coins = [int(item[f"coins{week}"]["N"]) for week in WEEKS]
        changed = int(item.get(CHANGED, _number(0))["N"])
        self._stored[player_id] = Stored(
            json.dumps(item, separators=(",", ":")), coins, "watched" in item, changed
        )


class Objects:
    """The two requests that the standings make of S3."""

    def __init__(self) -> None:
        self._bodies: dict[str, bytes] = {}
        self.used: Counter[str] = Counter()

    def answer(self, request: HttpRequest) -> HttpReply:
        self.used[request.method] += 1
        if request.method == "PUT":
            self._bodies[request.target] = request.body
            self.used["bytes"] += len(request.body)
            self.used["files"] += "/live-rows/" in request.target
            return HttpReply(200, {}, b"")
        body = self._bodies[request.target]
        if span := request.headers.get("range"):
            first, last = map(int, span.removeprefix("bytes=").split("-"))
            body = body[first : last + 1]
        self.used["bytes"] += len(body)
        return HttpReply(200, {}, body)


def _number(value: int) -> dict[str, str]:
    return {"N": str(value)}


def _time(at: datetime) -> dict[str, str]:
    return {"S": at.isoformat(timespec="microseconds")}
