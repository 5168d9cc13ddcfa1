"""Stored tallies: one item for each player and season, and the writes that an event makes to it."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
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

# One partition takes only 1,000 write units a second. If this number changes, a running season's tallies
# can no longer be found.
SHARDS = 16
FIRST_TALLY = (0, "")
MAX_DAY_EVENTS = 200
WON = "won_"
EARLIER = "earlier"
"""The times of the prizes just before a week's last one, latest first. A void of the last one needs them."""
EARLIER_KEPT = 3
EARLIER_KEPT_AFTER_VOID = 50
NO_MORE = -1
"""This ends a list of times that has every prize of the week."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class StoredTally(NamedTuple):
    version: int
    watched: bool
    """It is in the index whatever its coins, because it has had a Challenge win or a void has lowered it."""
    tally: Tally
    changed: int = 0
    """The epoch second of its last change, if it is in the index."""

    def reaches(self, floors: Mapping[int, int]) -> bool:
        return any(won.coins >= floors[week] for week, won in self.tally.weeks.items())

    def is_indexed(self, floors: Mapping[int, int]) -> bool:
        return self.watched or self.reaches(floors)


class Day(Document):
    events: tuple[dict[str, Any], ...] = ()
    """They are kept as JSON, because parsing an event drops any field that this release does not know."""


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


def read_tallies(
    system: System,
    season: int,
    floors: Mapping[int, int],
    *,
    watched: bool = True,
    changed: tuple[int, int | None] | None = None,
) -> Iterator[tuple[str, StoredTally]]:
    """Yield the tallies that reach a week's floor, and the `watched` ones. DynamoDB filters out the rest.

    The read is consistent, unless `changed` gives a span of epoch seconds to read from the index.
    """
    reaching = " OR ".join(f"#coins{week} >= :floor{week}" for week in WEEKS)
    where = f"attribute_exists(#watched) OR {reaching}" if watched else reaching
    for shard in range(SHARDS):
        values = {f"floor{week}": floors[week] for week in WEEKS}  # The reader may have raised them.
        for item in system.store.query_filtered(_partition(season, shard), where, values, changed=changed):
            yield item["sk"], _stored(item)


def next_tallies(
    system: System, season: int, after: tuple[int, str], count: int
) -> tuple[list[tuple[str, StoredTally]], tuple[int, str] | None]:
    """Read the tallies after a shard and a player. Also return where to go on, or None at the end."""
    found: list[tuple[str, StoredTally]] = []
    first_shard, player_id = after
    for shard in range(first_shard, SHARDS):
        items = system.store.query(_partition(season, shard), after=player_id, limit=count - len(found))
        found += ((item["sk"], _stored(item)) for item in items)
        if len(found) == count:
            return found, (shard, found[-1][0])
        player_id = ""
    return found, None


def has_tallies(system: System, season: int) -> bool:
    return any(list(system.store.query(_partition(season, shard), limit=1)) for shard in range(SHARDS))


def stored_tallies(work: UnitOfWork, season: int, player_ids: Iterable[str]) -> dict[str, StoredTally]:
    """A player who has no tally gets an empty one."""
    keys = [tally_key(season, player_id) for player_id in player_ids]
    items = work.get_many(keys)
    return {key.sk: _stored(items.get(key, {})) for key in keys}


def tallies_changed_in(work: UnitOfWork, season: int) -> dict[str, StoredTally]:
    """Return the season's tallies that this unit of work would write."""
    puts = (write for write in work.writes.values() if isinstance(write, Put))
    return {put.key.sk: _stored(put.item) for put in puts if put.key == tally_key(season, put.key.sk)}


def prizes_of(system: System, season: int, player_id: str) -> Iterator[LeaguePrize]:
    """Yield the player's prizes that count in the season."""
    for item in system.store.query(f"PLAYER#{player_id}", f"PRIZE#{season}#"):
        event_id, at = item["sk"].split("#", 3)[3], datetime.fromisoformat(item["at"])
        yield LeaguePrize(id=event_id, at=at, player_id=player_id, coins=item["coins"])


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
    work: UnitOfWork, event: DayEvent, *, voiding: bool, arrived_at: datetime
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
    return writes + draw_writes(system, player_id, day, before, after, arrived_at)


def _tally_to_change(work: UnitOfWork, key: Key) -> Item:
    """A stored tally may say up to which version its earlier times were kept. Drop any that are outdated."""
    tally = dict(work.get(key) or {})
    if tally.pop("kept_up_to", tally.get("version")) == tally.get("version"):
        return tally
    return {name: value for name, value in tally.items() if not name.startswith(EARLIER)}


def _revision(
    system: System, key: Key, tally: Item, changes: Item, floors: Mapping[int, int] | None = None
) -> Put:
    """Write the next version of a tally. A change to None removes that attribute.

    Only a tally that can matter to the standings goes into the index, which doubles the cost of a write.
    """
    version, guard = tally.get("version", 0) + 1, unchanged(key, tally or None)
    changed = tally | changes | {"version": version, CHANGED: None}
    attributes = {name: value for name, value in changed.items() if value is not None}
    if floors is None or _stored(attributes).is_indexed(floors):
        attributes[CHANGED] = int(system.now().timestamp())
    return Put(key, attributes, condition=guard.condition, values=guard.values)


def _stored(item: Item) -> StoredTally:
    return StoredTally(item.get("version", 0), "watched" in item, tally_in(item), item.get(CHANGED) or 0)


def _latest(tally: Item, week: int) -> list[int]:
    """Return the times of the week's latest prizes, latest first, with none missing between them."""
    last = tally.get(f"last{week}")
    return [_microseconds(last), *tally.get(f"{EARLIER}{week}", ())] if last else [NO_MORE]


def _week(week: int, coins: int, latest: list[int]) -> Item:
    last, *earlier = latest
    attributes = {"coins": coins, "last": _text(EPOCH + last * timedelta.resolution), EARLIER: earlier}
    return {f"{name}{week}": value if coins else None for name, value in attributes.items()}


def _microseconds(instant: datetime | str) -> int:
    """Times are stored as numbers, which take a third of the space of text."""
    return (
        (datetime.fromisoformat(instant) if isinstance(instant, str) else instant) - EPOCH
    ) // timedelta.resolution


def _text(instant: datetime) -> str:
    return instant.isoformat(timespec="microseconds")


def _partition(season: int, shard: int) -> str:
    return f"TALLY#{season}#{shard}"


def _prize_key(season: int, week: int, player_id: str, event_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", f"PRIZE#{season}#{week}#{event_id}")
