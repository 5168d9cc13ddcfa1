"""Stored tallies: one item for each player and season, and the writes that an event makes to it."""

import zlib
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple, cast

from chalicelib.core.aws.store import (
    CHANGED,
    ConditionFailed,
    Delete,
    Item,
    Key,
    Put,
    Write,
    parse,
    parse_if_found,
    save,
    unchanged,
)
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import BadInput
from chalicelib.core.events import LeaguePrize, as_json, day_it_counts, parse_event
from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.challenge import DayEvent, score_day
from chalicelib.tournament.qualifying.draws import draw_writes
from chalicelib.tournament.qualifying.ranking import Tally, Winnings

# A partition takes 1,000 write units a second. Changing this number strands a running season's tallies.
SHARDS = 16
MAX_DAY_EVENTS = 200
WON = "won_"
EARLIER = "earlier"
"""The times of the prizes just before a week's last, latest first, for when the last is voided."""
EARLIER_KEPT = 3
EARLIER_KEPT_AFTER_VOID = 50
NO_MORE = -1
"""Ends a list of times that holds all the week's."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class StoredTally(NamedTuple):
    version: int
    watched: bool
    """It matters whatever its coins: it has had a Challenge win, or a void has lowered it."""
    tally: Tally

    def contends(self, floors: Mapping[int, int]) -> bool:
        return self.watched or any(won.coins >= floors[week] for week, won in self.tally.weeks.items())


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
    for item in system.store.query_filtered(
        _partition(season, shard), where, values, changed_since=changed_since
    ):
        yield item["sk"], _stored(item)


def prize_writes(work: UnitOfWork, prize: LeaguePrize, floors: Mapping[int, int]) -> list[Write]:
    system = work.system
    season, week = calendar_of(system).week_of(day_it_counts(prize))
    key = tally_key(season, prize.player_id)
    tally = _tally_to_change(work, key)
    latest, at = _latest(tally, week), _microseconds(prize.at)
    if at >= latest[-1]:
        latest = sorted([at, *latest], reverse=True)
    coins = tally.get(f"coins{week}", 0) + prize.coins
    own = _prize_key(season, week, prize.player_id, prize.id)
    return [
        Put(own, {"coins": prize.coins, "at": _text(prize.at)}),
        _revision(system, key, tally, _week(week, coins, latest[: 1 + EARLIER_KEPT]), floors),
    ]


def voided_prize_writes(work: UnitOfWork, prize: LeaguePrize) -> list[Write]:
    system = work.system
    season, week = calendar_of(system).week_of(day_it_counts(prize))
    key, own = tally_key(season, prize.player_id), _prize_key(season, week, prize.player_id, prize.id)
    tally = _tally_to_change(work, key)
    coins, latest = tally.get(f"coins{week}", 0) - prize.coins, _latest(tally, week)
    if (at := _microseconds(prize.at)) in latest:
        latest.remove(at)
    if not latest:  # Voids have used up the times that the tally kept.
        prizes = work.query(*_prize_key(season, week, prize.player_id, ""))
        others = [item for prize_key, item in prizes.items() if prize_key != own]
        latest = [*sorted((_microseconds(item["at"]) for item in others), reverse=True), NO_MORE]
        # A query can miss the half of a transaction that is still committing, or be newer than the tally.
        if sum(item["coins"] for item in others) != coins:
            raise ConditionFailed({})
    changes = _week(week, coins, latest[: 1 + EARLIER_KEPT_AFTER_VOID]) | {"watched": True}
    return [Delete(own), _revision(system, key, tally, changes)]


def challenge_writes(
    work: UnitOfWork, event: DayEvent, *, voiding: bool, queued_at: datetime | None
) -> list[Write]:
    system = work.system
    day, player_id = day_it_counts(event), event.player_id
    season, _ = calendar_of(system).week_of(day)
    item = work.get(day_key(player_id, day))
    played = day_in(item)
    events = [other for other in played if other.id != event.id] + ([] if voiding else [event])
    if len(events) > MAX_DAY_EVENTS:
        raise BadInput("too_many", f"a player's day holds up to {MAX_DAY_EVENTS} Challenge events")
    rules = rules_of(system, season)
    before, after = score_day(played, rules), score_day(events, rules)
    stored = parse_if_found(Day, item) or Day()
    kept = [raw for raw in stored.events if raw["id"] != event.id] + ([] if voiding else [as_json(event)])
    writes: list[Write] = [save(day_key(player_id, day), stored.replace(events=tuple(kept)), item)]
    if after.won_at != before.won_at:
        key = tally_key(season, player_id)
        won = {f"{WON}{day:%Y%m%d}": after.won_at and _text(after.won_at), "watched": True}
        writes.append(_revision(system, key, _tally_to_change(work, key), won))
    return writes + draw_writes(system, player_id, day, before, after, queued_at)


def _tally_to_change(work: UnitOfWork, key: Key) -> Item:
    """Some stored tallies name the last version whose earlier times were kept. If it is old, so are they."""
    tally = dict(work.get(key) or {})
    if tally.pop("kept_up_to", tally.get("version")) == tally.get("version"):
        return tally
    return {name: value for name, value in tally.items() if not name.startswith(EARLIER)}


def _revision(
    system: System, key: Key, tally: Item, changes: Item, floors: Mapping[int, int] | None = None
) -> Put:
    """A change to None removes. Only a contender's tally is in the index, which costs two units a write."""
    version, guard = tally.get("version", 0) + 1, unchanged(key, tally or None)
    changed = tally | changes | {"version": version, CHANGED: None}
    attributes = {name: value for name, value in changed.items() if value is not None}
    if floors is None or _stored(attributes).contends(floors):
        attributes[CHANGED] = int(system.now().timestamp())
    return Put(key, attributes, condition=guard.condition, values=guard.values)


def _stored(item: Item) -> StoredTally:
    return StoredTally(item["version"], "watched" in item, tally_in(item))


def _latest(tally: Item, week: int) -> list[int]:
    """The times of the week's latest prizes, with none missing between them."""
    last = tally.get(f"last{week}")
    return [_microseconds(last), *tally.get(f"{EARLIER}{week}", ())] if last else [NO_MORE]


def _week(week: int, coins: int, latest: list[int]) -> Item:
    last, *earlier = latest
    attributes = {"coins": coins, "last": _text(EPOCH + last * timedelta.resolution), EARLIER: earlier}
    return {f"{name}{week}": value if coins else None for name, value in attributes.items()}


def _microseconds(instant: datetime | str) -> int:
    """A number takes a third of the room of the text."""
    return (
        (datetime.fromisoformat(instant) if isinstance(instant, str) else instant) - EPOCH
    ) // timedelta.resolution


def _text(instant: datetime) -> str:
    return instant.isoformat(timespec="microseconds")


def _partition(season: int, shard: int) -> str:
    return f"TALLY#{season}#{shard}"


def _prize_key(season: int, week: int, player_id: str, event_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", f"PRIZE#{season}#{week}#{event_id}")
