"""Stored tallies: one item for each player and season, and the writes that an event makes to it."""

import zlib
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple, cast

from chalicelib.core.aws.store import (
    CHANGED,
    Delete,
    Item,
    Key,
    Put,
    Update,
    Write,
    parse,
    parse_if_found,
    save,
)
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import BadInput
from chalicelib.core.events import LeaguePrize, as_json, day_it_counts, parse_event
from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.challenge import DayEvent, score_day
from chalicelib.tournament.qualifying.draws import draw_writes
from chalicelib.tournament.qualifying.ranking import Tally, Winnings

# A partition takes 1,000 write units a second. Changing this number strands a running season's tallies.
SHARDS = 16
MAX_DAY_EVENTS = 200
WON = "won_"


class StoredTally(NamedTuple):
    version: int
    watched: bool
    """It matters whatever its coins: it has had a Challenge win, or a void has lowered it."""
    tally: Tally


class Day(Document):
    events: tuple[dict[str, Any], ...] = ()
    """As JSON, because a parsed event would drop the fields that it does not know."""


def shard_of(player_id: str) -> int:
    return zlib.crc32(player_id.encode()) % SHARDS


def tally_key(season: int, player_id: str) -> Key:
    return Key(_partition(season, shard_of(player_id)), player_id)


def day_key(player_id: str, day: date) -> Key:
    return Key(f"PLAYER#{player_id}", f"DAY#{day}")


def tally_in(item: Item) -> Tally:
    weeks = {
        week: Winnings(item[f"coins{week}"], datetime.fromisoformat(item[f"last{week}"]))
        for week in WEEKS
        if f"coins{week}" in item
    }
    wins = {
        date.fromisoformat(name.removeprefix(WON)): datetime.fromisoformat(at)
        for name, at in item.items()
        if name.startswith(WON)
    }
    return Tally(weeks, wins)


def day_in(item: Item | None) -> list[DayEvent]:
    return [cast(DayEvent, parse_event(raw)) for raw in parse(Day, item).events] if item else []


def read_shard(
    system: System, season: int, shard: int, floors: Mapping[int, int], changed_since: int | None
) -> Iterator[tuple[str, StoredTally]]:
    """The tallies that are watched, or reach a week's floor of coins. DynamoDB drops the rest for us."""
    where = " OR ".join(["attribute_exists(#watched)", *(f"#coins{week} >= :floor{week}" for week in WEEKS)])
    values = {f"floor{week}": floors[week] for week in WEEKS}
    for item in system.store.sift(_partition(season, shard), where, values, changed_since=changed_since):
        yield item["sk"], StoredTally(item["version"], "watched" in item, tally_in(item))


def prize_writes(system: System, prize: LeaguePrize, seen: Mapping[Key, Item | None]) -> list[Write]:
    """Needs no read: it assumes this is the week's latest prize, unless a failed try has `seen` otherwise."""
    season, week = calendar_of(system).week_of(day_it_counts(prize))
    key, at = tally_key(season, prize.player_id), _text(prize.at)
    if (seen.get(key) or {}).get(f"last{week}", "") > at:
        set_last, condition = "", f"#last{week} > :at"
    else:
        set_last, condition = (
            f", #last{week} = :at",
            f"attribute_not_exists(#last{week}) OR #last{week} <= :at",
        )
    return [
        Put(_prize_key(season, week, prize.player_id, prize.id), {"coins": prize.coins, "at": at}),
        Update(
            key,
            f"SET #{CHANGED} = :now{set_last} ADD #version :one, #coins{week} :coins",
            condition=condition,
            values=_stamp(system) | {"coins": prize.coins, "at": at},
        ),
    ]


def voided_prize_writes(system: System, prize: LeaguePrize) -> list[Write]:
    season, week = calendar_of(system).week_of(day_it_counts(prize))
    key, own = tally_key(season, prize.player_id), _prize_key(season, week, prize.player_id, prize.id)
    version = (system.store.get(key) or {}).get("version", 0)
    prizes = system.store.query(*_prize_key(season, week, prize.player_id, ""))
    others = [item for item in prizes if item["sk"] != own.sk]
    coins = sum(item["coins"] for item in others)
    last = max((item["at"] for item in others), default=None)
    revision = _revision(system, key, {f"coins{week}": coins or None, f"last{week}": last})
    return [
        Delete(own),
        Update(
            key,
            revision.expression,
            # The sum too, because a query can miss the half of a transaction that is still committing.
            condition=f"#version = :version AND #coins{week} = :before",
            values={**revision.values, "version": version, "before": coins + prize.coins},
        ),
    ]


def challenge_writes(
    system: System, event: DayEvent, *, voiding: bool, queued_at: datetime | None = None
) -> list[Write]:
    day, player_id = day_it_counts(event), event.player_id
    season, _ = calendar_of(system).week_of(day)
    item = system.store.get(day_key(player_id, day))
    played = day_in(item)
    events = [other for other in played if other.id != event.id] + ([] if voiding else [event])
    if len(events) > MAX_DAY_EVENTS:
        raise BadInput("too_many", f"a player's day holds up to {MAX_DAY_EVENTS} Challenge events")
    rules = rules_of(system, season)
    before, after = score_day(played, rules), score_day(events, rules)
    stored = parse_if_found(Day, item) or Day()
    kept = [raw for raw in stored.events if raw["id"] != event.id] + ([] if voiding else [as_json(event)])
    writes: list[Write] = [save(day_key(player_id, day), stored.but(events=tuple(kept)), item)]
    if after.won_at != before.won_at:
        won = {f"{WON}{day:%Y%m%d}": after.won_at and _text(after.won_at)}
        writes.append(_revision(system, tally_key(season, player_id), won))
    return writes + draw_writes(system, player_id, day, before, after, queued_at)


def _revision(system: System, key: Key, attributes: Mapping[str, object]) -> Update:
    """Set these attributes, remove those that are None, and have the tally watched from now on."""
    kept = {name: value for name, value in attributes.items() if value is not None} | {"watched": True}
    expression = (
        f"SET #{CHANGED} = :now, {', '.join(f'#{name} = :{name}' for name in kept)} ADD #version :one"
    )
    if removed := [f"#{name}" for name in attributes if name not in kept]:
        expression += f" REMOVE {', '.join(removed)}"
    return Update(key, expression, values={**_stamp(system), **kept})


def _stamp(system: System) -> dict[str, object]:
    return {"now": int(system.now().timestamp()), "one": 1}


def _text(instant: datetime) -> str:
    """Always as long, so that DynamoDB can compare two of them."""
    return instant.isoformat(timespec="microseconds")


def _partition(season: int, shard: int) -> str:
    return f"TALLY#{season}#{shard}"


def _prize_key(season: int, week: int, player_id: str, event_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", f"PRIZE#{season}#{week}#{event_id}")
