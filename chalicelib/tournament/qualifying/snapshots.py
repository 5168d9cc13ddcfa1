"""Snapshots of the standings in the bucket, without names, and the item that points at the newest.

An object is named after its content, so two runs cannot overwrite each other's work. Objects under `live/`
expire after two days. The newest live snapshot has a spare copy elsewhere, in case it is not replaced.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from chalicelib.core.aws.store import Key
from chalicelib.core.calendar import WEEKS
from chalicelib.core.errors import Error, NotNow
from chalicelib.core.seasons import calendar_of, invitations_at
from chalicelib.core.system import System, remembered
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.contenders import NO_FLOORS, Contenders
from chalicelib.tournament.qualifying.ranking import Ranking, Row, Source, WeekRow

HEAD = "STANDINGS"
BINARY = "application/octet-stream"
CURSOR_EXPIRED = Error(NotNow, "cursor_expired", "That listing is too old: start from its first page.")

T = TypeVar("T")


class SnapshotMissing(Exception):
    """Final standings are not in the bucket. Using another snapshot could invite the wrong 18."""


class Head(Document):
    """The state of a season's standings."""

    as_of: datetime
    operator: Literal["held", "released"] | None = None
    sealed: bool = False
    """Results are late from now on, and the next ranking is the final one."""
    final: bool = False
    snapshot: str | None = None
    contenders: str | None = None
    game_weeks: dict[int, str] = {}  # noqa: RUF012
    """By week, the checksum of the game's own ranking that the snapshot was made from."""
    counted_late: str | None = None
    """Names the list of late events that a correction has counted, until the tallies have them too."""
    floors: dict[int, int] = NO_FLOORS
    read_again_at: datetime | None = None
    """Set when a floor is lowered. Until intake learns of that, it leaves new contenders out of the index."""

    @property
    def is_sealed(self) -> bool:
        return self.sealed or self.final

    def source_of(self, week: int) -> Source:
        return "game" if week in self.game_weeks else "prizes"


class Snapshot(Sequence[Row]):
    """One line of JSON holds the weeks, and each later line holds a row. A row is parsed when it is read."""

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
    """Even a final head is read again, because an operator can correct the standings."""
    return system.store.load(head_key(season), Head, cached=cached) or first_head(system, season)


def is_being_checked(system: System, season: int, head: Head) -> bool:
    return not head.final and system.now() >= invitations_at(system, season)


def newest(system: System, season: int, head: Head) -> Snapshot:
    if head.snapshot is None:
        return Snapshot(_pack(Ranking({week: [] for week in WEEKS}, [], {})))
    try:
        return _opened(system, _path(season, head.snapshot, final=head.final))
    except NotNow:
        if head.final:
            raise SnapshotMissing(_path(season, head.snapshot, final=True)) from None
        return _open(system, _spare_path(season))


def earlier(system: System, season: int, snapshot_id: str) -> Snapshot:
    return _opened(system, _path(season, snapshot_id))


def publish(
    system: System,
    season: int,
    head: Head,
    ranking: Ranking,
    contenders: Contenders,
    game_weeks: dict[int, str],
    *,
    afresh: bool,
) -> Head:
    """Store the objects that have changed, and return a head that points at them.

    With `afresh`, unchanged objects are stored again too, which restarts their two days.
    """
    packed = _pack(ranking)
    snapshot_id = _name(packed)
    if afresh or snapshot_id != head.snapshot:
        system.bucket.put(_path(season, snapshot_id, final=head.final), packed, BINARY)
        if not head.final:
            system.bucket.put(_spare_path(season), packed, BINARY)
    packed = zlib.compress(_codec(Contenders).dump_json(contenders), 1)
    if afresh or _name(packed) != head.contenders:
        system.bucket.put(_path(season, _name(packed), final=head.final), packed, BINARY)
    return head.replace(
        snapshot=snapshot_id, contenders=_name(packed), floors=contenders.floors, game_weeks=game_weeks
    )


def stored_contenders(system: System, season: int, head: Head) -> Contenders | None:
    packed = head.contenders and system.bucket.get(_path(season, head.contenders, final=head.final))
    return _codec(Contenders).validate_json(zlib.decompress(packed)) if packed else None


def store_event_ids(system: System, season: int, event_ids: list[str]) -> str:
    """Store a list that may be too long for the table, and return its name."""
    packed = to_json(event_ids)
    system.bucket.put(_path(season, _name(packed), final=True), packed)
    return _name(packed)


def stored_event_ids(system: System, season: int, name: str) -> list[str]:
    packed = system.bucket.get(_path(season, name, final=True))
    if packed is None:
        raise SnapshotMissing(_path(season, name, final=True))
    return list(json.loads(packed))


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
