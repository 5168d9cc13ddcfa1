"""Fair-play flags. They belong to the player and not to a season, so one stands until it is lifted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.aws.store import CHANGED, Item, Key, Write, parse, save
from chalicelib.core.errors import BadInput
from chalicelib.core.events import Flagging
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document

MAX_CHANGES = 500
REGISTER = "FLAGS"
"""A partition with a copy of everyone's flags, so that a ranking need not ask player by player."""
SETTLED_AFTER = timedelta(hours=1)
"""By then the index no longer offers a copy from before the change."""


class FlagChange(NamedTuple):
    at: datetime
    event_id: str
    flagged: bool


class Flags(Document):
    changes: tuple[FlagChange, ...] = ()
    """In order."""

    def at(self, instant: datetime) -> bool:
        return next((change.flagged for change in reversed(self.changes) if change.at <= instant), False)

    def during(self, start: datetime, end: datetime) -> bool:
        """Flagged at any instant from `start` to `end`, both included."""
        instants = [start, *(change.at for change in self.changes if change.at > start)]
        return any(self.at(instant) for instant in instants if instant <= end)

    def including(self, event: Flagging) -> "Flags":
        change = FlagChange(event.at, event.id, event.type == "flag")
        return self.replace(changes=tuple(sorted((*self.changes, change))))

    def without(self, event_id: str) -> "Flags":
        return self.replace(changes=tuple(change for change in self.changes if change.event_id != event_id))


class Registered(NamedTuple):
    version: int
    flags: Flags


def flags_key(player_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", "FLAGS")


def flags_in(item: Item | None) -> Flags:
    return parse(Flags, item) if item else Flags()


def flags_of(system: System, ids: Iterable[str]) -> dict[str, Flags]:
    keys = {player_id: flags_key(player_id) for player_id in ids}
    items = system.store.get_many(keys.values())
    return {player_id: flags_in(items.get(key)) for player_id, key in keys.items()}


def registered_flags(
    system: System, changed_since: int | None, *, standing_since: datetime | None = None
) -> Iterator[tuple[str, Registered]]:
    """With `standing_since`, those cleared before then are left out, unless they have only just changed."""
    now = system.now()
    changed = (changed_since, None) if changed_since else None
    for item in system.store.query_filtered(REGISTER, "attribute_exists(#body)", {}, changed=changed):
        flags, settled = flags_in(item), item[CHANGED] < (now - SETTLED_AFTER).timestamp()
        if not (standing_since and settled) or flags.during(standing_since, now):
            yield item["sk"], Registered(item["version"], flags)


def flag_writes(work: UnitOfWork, event: Flagging, *, voiding: bool) -> list[Write]:
    key = flags_key(event.player_id)
    item = work.get(key)
    others = flags_in(item).without(event.id)
    flags = others if voiding else others.including(event)
    if len(flags.changes) > MAX_CHANGES:
        raise BadInput("too_many", f"a player may have up to {MAX_CHANGES} flags and unflags")
    own = save(key, flags, item)
    # A flag dated a little ahead is still news when its moment comes.
    changed = max([work.now, *(change.at for change in flags.changes)])
    copy = {**own.attributes, CHANGED: int(changed.timestamp())}
    return [own, replace(own, key=Key(REGISTER, event.player_id), attributes=copy)]
