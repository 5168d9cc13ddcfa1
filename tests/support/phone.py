"""Season 3's finals week, reached through the API: p01 to p22 finish in that order."""

from datetime import date, timedelta

from chalicelib.core.calendar import bucharest

PLAYERS = [f"p{place:02}" for place in range(1, 23)]
PROFILES = {
    "p01": {"locale": "ru", "time_zone": "America/New_York", "vip_weekdays": ["mon", "tue"]},
    "p02": {"locale": "bn_BD", "time_zone": "Asia/Dhaka"},
    "p03": {"locale": "de"},
}
SUNDAY_NIGHT = bucharest(date(2026, 3, 29), 22)
INVITATIONS = bucharest(date(2026, 3, 30), 10)
VOTE_CLOSES = bucharest(date(2026, 4, 1), 22)
LOCK = bucharest(date(2026, 4, 4), 12)
ROUND_1 = bucharest(date(2026, 4, 4), 18)
SUNDAY_NOON = bucharest(date(2026, 4, 5), 12)
AFTERWARDS = bucharest(date(2026, 4, 6), 1)


def _keys_read(request):
    """A query gives its partition alone."""
    keys = [key for table in request.get("RequestItems", {}).values() for key in table["Keys"]]
    if partition := request.get("ExpressionAttributeValues", {}).get(":pk"):
        return [(partition["S"], "")]
    return [(key["pk"]["S"], key["sk"]["S"]) for key in (*keys, *filter(None, [request.get("Key")]))]


class Phone:
    """What a client does, and what it costs."""

    def __init__(self, runtime):
        self.runtime, self._asked_at = runtime, None
        self.calls, self.keys = [], []
        runtime.account.emulators.interceptors.append(self._count)

    def _count(self, call, perform):
        keys = _keys_read(call.json) if call.service == "dynamodb" else []
        anchors = keys and all(pk.startswith("AWARDS#") or sk == "PODIUMS" for pk, sk in keys)
        self.calls.append("anchors" if anchors else call.service)
        self.keys += keys
        return perform()

    def get(self, path, player=None, **options):
        """While the clock stands still, each screen starts with an empty cache, which is its worst case."""
        if self._asked_at in (None, self.runtime.clock.now()):
            self.runtime.system.cache.recent.clear()
        self.calls, self.keys, self._asked_at = [], [], self.runtime.clock.now()
        reply = self.runtime.request("GET", path, player=player, **options)
        assert reply.status == 200, reply.json
        return reply.json

    @property
    def requests(self):
        """To DynamoDB, for the last screen, besides those for anchors, which all readers share."""
        return self.calls.count("dynamodb")

    def me(self, player):
        screen = self.get("/v1/me", player)
        assert 1 <= self.requests <= 4
        return screen

    def seat(self, player):
        return self.me(player)["seat"]

    def press(self, player, action, hour=None):
        choices = self.seat(player)["choices"]
        [choice] = [c for c in choices if (c["action"], (c["body"] or {}).get("hour")) == (action, hour)]
        reply = self.runtime.request(choice["method"], choice["path"], choice["body"], player=player)
        assert reply.status == 200, reply.json

    def tell(self, *events):
        now = self.runtime.clock.now()
        events = [
            {"id": f"{now:%j%H%M}-{number}-{kind}-{player}", "type": kind, "player_id": player}
            | {"at": now.isoformat(), **fields}
            for number, (kind, player, fields) in enumerate(events)
        ]
        reply = self.runtime.request("POST", "/v1/events", {"events": events}, host=True)
        assert {result["status"] for result in reply.json["results"]} == {"accepted"}

    def qualify(self):
        """Everyone wins a Challenge day, and the first 20 a weekly place: p21 and p22 end level."""
        self.runtime.clock.move_to(SUNDAY_NIGHT)
        self.tell(*(("player", p, {"name": f"Name {p}", **PROFILES.get(p, {})}) for p in PLAYERS))
        self.tell(*(("league_prize", p, {"coins": 100 - n}) for n, p in enumerate(PLAYERS)))
        self.tell(*(("challenge_win", p, {}) for p in PLAYERS))
        self.runtime.run_until(SUNDAY_NIGHT + timedelta(minutes=2))
