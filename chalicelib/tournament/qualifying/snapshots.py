"""Snapshots of the standings in the bucket, without names, and the item that points at the newest.

An object is named for its content, so two runs cannot overwrite each other's. Those under `live/`
expire after two days. The newest has a second copy outside it, in case nothing replaces it in time.
"""

import hashlib
import zlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from chalicelib.core.aws.store import Key
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import Error, NotNow
from chalicelib.core.seasons import calendar_of
from chalicelib.core.system import System, remembered
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.contenders import NO_FLOORS, Contenders
from chalicelib.tournament.qualifying.ranking import Ranking, Row, WeekRow

HEAD = "STANDINGS"
BINARY = "application/octet-stream"
CURSOR_EXPIRED = Error(NotNow, "cursor_expired", "That listing is too old: start from its first page.")

T = TypeVar("T")


class Head(Document):
    as_of: datetime
    final: bool = False
    snapshot: str | None = None
    contenders: str | None = None
    floors: dict[int, int] = NO_FLOORS
    read_again_at: datetime | None = None
    """After a floor is lowered: until intake learns of it, it leaves new contenders out of the index."""


class Snapshot(Sequence[Row]):
    """The weeks on one line of JSON, then a line a row. Only the rows asked for are parsed."""

    cache_weight = 220
    """A snapshot is large, so the cache holds at most four."""

    def __init__(self, packed: bytes) -> None:
        self.id = _name(packed)
        self._text = zlib.decompress(packed)
        weeks, *self._lines = self._text.split(b"\n")
        self.weeks = _codec(dict[int, list[WeekRow]]).validate_json(weeks)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [_codec(Row).validate_json(line) for line in self._lines[index]]
        return _codec(Row).validate_json(self._lines[index])

    def index_of(self, player_id: str) -> int | None:
        start = self._text.find(b"\n[" + to_json(player_id) + b",")
        return None if start < 0 else self._text.count(b"\n", 0, start)


def head_key(season: int) -> Key:
    return Key(f"SEASON#{season}", HEAD)


def first_head(system: System, season: int) -> Head:
    return Head(as_of=calendar_of(system).season_start(season))


def head_of(system: System, season: int, *, cached: bool = False) -> Head:
    head: Head | None = system.cache.lasting.get(("final standings", season))
    if head is None:
        head = system.store.load(head_key(season), Head, cached=cached) or first_head(system, season)
        if head.final:
            system.cache.lasting.put(("final standings", season), head)
    return head


def newest(system: System, season: int, head: Head) -> Snapshot:
    if head.snapshot is None:
        return Snapshot(_pack(Ranking({week: [] for week in WEEKS}, [])))
    try:
        return _opened(system, _path(season, head.snapshot, final=head.final))
    except NotNow:
        return _open(system, _spare_path(season))


def earlier(system: System, season: int, snapshot_id: str) -> Snapshot:
    return _opened(system, _path(season, snapshot_id))


def publish(
    system: System, season: int, head: Head, ranking: Ranking, contenders: Contenders, *, afresh: bool
) -> Head:
    """Store what `head` is to point at: if it has changed, or `afresh`, which restarts its two days."""
    packed = _pack(ranking)
    snapshot_id = _name(packed)
    if afresh or snapshot_id != head.snapshot:
        system.bucket.put(_path(season, snapshot_id, final=head.final), packed, BINARY)
        if not head.final:
            system.bucket.put(_spare_path(season), packed, BINARY)
    if head.final:
        return head.replace(snapshot=snapshot_id, contenders=None)
    packed = zlib.compress(_codec(Contenders).dump_json(contenders), 1)
    if afresh or _name(packed) != head.contenders:
        system.bucket.put(_path(season, _name(packed)), packed, BINARY)
    return head.replace(snapshot=snapshot_id, contenders=_name(packed), floors=contenders.floors)


def stored_contenders(system: System, season: int, head: Head) -> Contenders | None:
    packed = head.contenders and system.bucket.get(_path(season, head.contenders))
    return _codec(Contenders).validate_json(zlib.decompress(packed)) if packed else None


def _pack(ranking: Ranking) -> bytes:
    return zlib.compress(b"\n".join([to_json(ranking.weeks), *map(to_json, ranking.rows)]), 1)


def _open(system: System, path: str) -> Snapshot:
    packed = system.bucket.get(path)
    if packed is None:
        raise CURSOR_EXPIRED()
    return Snapshot(packed)


_opened = remembered(_open)


def _path(season: int, name: str, *, final: bool = False) -> str:
    return f"{'standings' if final else 'live'}/{season}/{name}"


def _spare_path(season: int) -> str:
    return f"standings/{season}/newest"


def _name(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:24]


@cache
def _codec(kind: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(kind)
