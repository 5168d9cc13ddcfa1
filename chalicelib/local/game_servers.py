"""The game's own servers, simulated: a made-up ledger, sent to the API as its time comes."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count, groupby
from random import Random
from typing import Any, get_args

from chalicelib.core.calendar import SEASON_DAYS, Calendar, bucharest
from chalicelib.core.events import Event, Weekday, as_json, order, parse_event
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.intake import MAX_BATCH
from chalicelib.tournament.outbox.rewards import unpaid_for

COLLECT_EVERY = timedelta(hours=6)
LEFT_ON_SHOW = timedelta(hours=16)
"""A reward stays listed this long, so that a visitor can see it. It is still collected before its alarm."""
LOCALES = (
    ("ro", "Europe/Bucharest", ("AsDeCupă", "Atuul", "DamaDePică", "Valetul", "Levata", "PasCuPas")),
    ("en", "America/New_York", ("NoTrump", "LastTrick", "Finesse", "ZeroBid", "Ruffian", "HighCard")),
    ("ru", "Europe/Chisinau", ("Козырь", "ТузПик", "Взятка", "Валет", "Мизер", "Масть")),
    ("bn", "Asia/Dhaka", ("টেক্কা", "তুরুপ", "রুইতন", "হরতন", "ইস্কাপন", "চিড়িতন")),
)


def made_up_season(calendar: Calendar, season: int, seed: int, players: int = 48) -> list[Event]:
    """League and Challenge events for the same players every season. Some play more often than others."""
    random = Random(f"{seed}/ledger/{season}")
    ids = (f"s{season}-e{n}" for n in count(1))
    events: list[Event] = []

    def add(kind: str, at: datetime, **fields: Any) -> None:
        events.append(parse_event({"id": next(ids), "type": kind, "at": at, "player_id": player, **fields}))

    for number in range(1, players + 1):
        player, activity = f"p{number:03}", random.uniform(0.1, 0.6)
        locale, zone, names = LOCALES[number % len(LOCALES)]
        profile = {"name": f"{names[number // 4 % 6]}{number}", "email": f"{player}@example.com"}
        vip = Random(player).sample(get_args(Weekday), 2)
        add(
            "player",
            calendar.season_start(season),
            **profile,
            locale=locale,
            time_zone=zone,
            vip_weekdays=vip,
        )
        for day in (calendar.monday(season) + timedelta(days=days) for days in range(SEASON_DAYS)):
            evening = bucharest(day, 17) + timedelta(seconds=random.randrange(3 * 3600))
            if random.random() < activity:
                add("league_prize", evening, coins=random.randint(1, 25) * 10_000)
            if random.random() < activity / 7:
                add("challenge_entry", evening, bars=5)
                for game in (1, 2, 3):
                    add(
                        "challenge_game",
                        evening + timedelta(minutes=15 * game),
                        place=random.choice((1, 1, 2, 3)),
                    )
    return sorted(events, key=order)


class GameServers:
    """An actor that sends each hour's events together. Deadlines fall on the hour, so none arrives late."""

    def __init__(self, runtime: Runtime, events_in_order: Iterable[Event]) -> None:
        self.sent = 0
        self.rejected: list[tuple[str, str]] = []
        """The id of each rejected event, and the reason."""
        self._runtime = runtime
        self._hours: Iterator[list[Event]] = (
            list(hour) for _, hour in groupby(events_in_order, lambda event: event.at.timestamp() // 3600)
        )
        self._waiting = next(self._hours, [])

    def __call__(self) -> datetime | None:
        now, due = self._runtime.clock.now(), []
        while self._waiting and self._waiting[-1].at <= now:
            due += self._waiting
            self._waiting = next(self._hours, [])
        for start in range(0, len(due), MAX_BATCH):
            self._send(due[start : start + MAX_BATCH])
        return self._waiting[-1].at if self._waiting else None

    def _send(self, events: list[Event]) -> None:
        reply = self._runtime.request("POST", "/v1/events", {"events": list(map(as_json, events))}, host=True)
        if reply.status != 200:
            raise RuntimeError(f"The API did not take a batch of events: {reply.json}")
        self.sent += len(events)
        results = reply.json["results"]
        self.rejected += [(each["id"], each["reason"]) for each in results if each["status"] == "rejected"]


class RewardCollector:
    """An actor that acknowledges the prizes and draws that the sample's game is owed."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._next_at = runtime.clock.now() + COLLECT_EVERY

    def __call__(self) -> datetime:
        now = self._runtime.clock.now()
        if now >= self._next_at:
            self._next_at = now + COLLECT_EVERY
            for reward in list(unpaid_for(self._runtime.system, LEFT_ON_SHOW)):
                self._runtime.request("POST", f"/v1/rewards/{reward.id}/ack", host=True)
        return self._next_at
