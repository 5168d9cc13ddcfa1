"""The published standings: the item that points at the newest snapshot, and the objects in the bucket.

An object is named after its content, so two sweeps cannot overwrite each other's work. Objects under `live/`
expire after two days. The newest live snapshot has a spare copy elsewhere, in case it is not replaced.
"""

import hashlib
import json
import zlib
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import to_json

from chalicelib.core.aws.bucket import PutObject
from chalicelib.core.aws.store import Key
from chalicelib.core.errors import Error, NotNow
from chalicelib.core.seasons import calendar_of, invitations_at
from chalicelib.core.system import System, remembered
from chalicelib.core.values import STORED, Document
from chalicelib.tournament.qualifying.contenders import NO_FLOORS, Contenders
from chalicelib.tournament.qualifying.ranking import Source, WeekRow
from chalicelib.tournament.qualifying.snapshot import Header, Snapshot

HEAD = "STANDINGS"
BINARY = "application/octet-stream"
CURSOR_EXPIRED = Error(NotNow, "cursor_expired", "That listing is too old: start from its first page.")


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
    checked_up_to: tuple[int, str] | None = None
    """While the daily check of all tallies goes on, the shard and the player that it has reached."""
    busy: bool = False

    @property
    def is_sealed(self) -> bool:
        return self.sealed or self.final

    def source_of(self, week: int) -> Source:
        return "game" if week in self.game_weeks else "prizes"


class Ranked(NamedTuple):
    """A snapshot that is not published yet, and what it was made from."""

    snapshot: Snapshot
    contenders: Contenders
    game_weeks: dict[int, str]
    weeks_by_prizes: dict[int, list[WeekRow]]
    lowered_a_floor: bool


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
        return Snapshot(system, Header(), [])
    try:
        return _opened(system, _path(season, head.snapshot, final=head.final))
    except NotNow:
        if head.final:
            raise SnapshotMissing(_path(season, head.snapshot, final=True)) from None
        return _open(system, _spare_path(season))


def published_place(system: System, season: int, player_id: str) -> int | None:
    """Return the player's place in the newest standings, which may be a few seconds old."""
    index = newest(system, season, head_of(system, season, cached=True)).index_of(player_id)
    return None if index is None else index + 1


def earlier(system: System, season: int, snapshot_id: str) -> Snapshot:
    """Return a snapshot that has been replaced: a live one, or a final one from before a correction."""
    try:
        return _opened(system, _path(season, snapshot_id))
    except NotNow:
        return _opened(system, _path(season, snapshot_id, final=True))


def publish(put: PutObject, season: int, head: Head, ranked: Ranked, *, afresh: bool) -> Head:
    """Store the objects that have changed, and return a head that points at them.

    With `afresh`, unchanged objects are stored again too, which restarts the time until they expire.
    """
    snapshot, contenders = ranked.snapshot, ranked.contenders
    if snapshot.needs_new_file(renewing=afresh):
        folder = f"{'standings' if head.final else 'live-rows'}/{season}"
        snapshot = snapshot.with_new_file(put, folder, staying_recent=contenders.tallies)
    if afresh or snapshot.id != head.snapshot:
        put(_path(season, snapshot.id, final=head.final), snapshot.packed, BINARY)
        if not head.final:
            put(_spare_path(season), snapshot.packed, BINARY)
    packed = zlib.compress(_contenders_codec().dump_json(contenders), 1)
    if afresh or _name(packed) != head.contenders:
        put(_path(season, _name(packed), final=head.final), packed, BINARY)
    return head.replace(
        snapshot=snapshot.id, contenders=_name(packed), floors=contenders.floors, game_weeks=ranked.game_weeks
    )


def stored_ranking(system: System, season: int, head: Head) -> tuple[Snapshot, Contenders] | None:
    """Return what the next ranking can start from, unless some of it has expired."""
    snapshot, contenders = (
        name and system.bucket.get(_path(season, name, final=head.final))
        for name in (head.snapshot, head.contenders)
    )
    if not (snapshot and contenders):
        return None
    parsed = _contenders_codec().validate_json(zlib.decompress(contenders), context=STORED)
    return Snapshot.unpack(system, snapshot), parsed


def store_event_ids(put: PutObject, season: int, event_ids: list[str]) -> str:
    """Store a list that may be too long for the table, and return its name."""
    packed = to_json(event_ids)
    put(_path(season, _name(packed), final=True), packed, "application/json")
    return _name(packed)


def stored_event_ids(system: System, season: int, name: str) -> list[str]:
    packed = system.bucket.get(_path(season, name, final=True))
    if packed is None:
        raise SnapshotMissing(_path(season, name, final=True))
    return list(json.loads(packed))


def _open(system: System, path: str) -> Snapshot:
    packed = system.bucket.get(path)
    if packed is None:
        raise CURSOR_EXPIRED()
    return Snapshot.unpack(system, packed)


_opened = remembered(_open)


def _path(season: int, name: str, *, final: bool = False) -> str:
    return f"{'standings' if final else 'live'}/{season}/{name}"


def _spare_path(season: int) -> str:
    return f"standings/{season}/newest"


def _name(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:24]


@cache
def _contenders_codec() -> TypeAdapter[Contenders]:
    return TypeAdapter(Contenders)
