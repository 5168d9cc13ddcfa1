"""Events for tests, and the sample season."""

import csv
import json
from datetime import date, timedelta
from itertools import count
from pathlib import Path

from chalicelib.core.calendar import Calendar, bucharest
from chalicelib.core.events import parse_event
from chalicelib.core.settings import Rules
from chalicelib.tournament.qualifying.offline import standings_of

SAMPLES = Path(__file__).parents[1] / "samples"
CALENDAR = Calendar(date(2026, 1, 5))
MONDAY = CALENDAR.monday(3)
INVITATIONS = CALENDAR.invitations_at(3, 10)
_ids = count()


def day(number, hour=12, minute=0):
    """A Bucharest time on a day of season 3, counted from 0."""
    return bucharest(MONDAY + timedelta(days=number), hour) + timedelta(minutes=minute)


def event(kind, player, at, **fields):
    return {"id": f"e{next(_ids):07}", "type": kind, "at": at.isoformat(), "player_id": player} | fields


def prize(player, coins, at, **fields):
    return event("league_prize", player, at, coins=coins, **fields)


def win(player, at, **fields):
    return event("challenge_win", player, at, **fields)


def void(target, at=None):
    raw = event("void", target["player_id"], at or day(0), target_id=target["id"])
    return raw if at else raw | {"at": target["at"]}


def challenge(player, at, places, **fields):
    games = [
        event("challenge_game", player, at + timedelta(minutes=10 * number), place=place, **fields)
        for number, place in enumerate(places, 1)
    ]
    return [event("challenge_entry", player, at, bars=5, **fields), *games]


def offline(raws):
    return standings_of(map(parse_event, raws), CALENDAR, Rules())


def sample_events():
    with (SAMPLES / "season-3.csv").open(encoding="utf-8", newline="") as file:
        rows = [{name: cell for name, cell in row.items() if cell} for row in csv.DictReader(file)]
    return [
        row | {"vip_weekdays": row["vip_weekdays"].split()} if "vip_weekdays" in row else row for row in rows
    ]


def assert_is_sample_table(rows):
    expected = json.loads((SAMPLES / "season-3.standings.json").read_text())
    assert [{field: getattr(row, field) for field in expected[0]} for row in rows] == expected
