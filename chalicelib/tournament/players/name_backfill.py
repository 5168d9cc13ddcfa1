"""Adds the profiles that were stored without an entry in the name index. It reads the whole table, once."""

from collections.abc import Sequence

from chalicelib.core.aws.store import Key, Write, unchanged
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact_each, update_document
from chalicelib.core.values import Document
from chalicelib.tournament.players.name_index import name_key, name_writes
from chalicelib.tournament.players.profiles import profile_in

BACKFILL = Key("SYSTEM", "NAME_BACKFILL")
ITEMS_A_PAGE = 1000
PAGES_A_RUN = 10


class Backfill(Document):
    read_up_to: Key | None = None
    done: bool = False


def all_names_are_indexed(system: System) -> bool:
    if system.cache.lasting.get(BACKFILL):
        return True
    done = (system.store.load(BACKFILL, Backfill) or Backfill()).done
    system.cache.lasting.put(BACKFILL, done)
    return done


def backfill_names(system: System) -> None:
    """Do the next few pages. Each sweep calls this, and it is safe to repeat a page."""
    if all_names_are_indexed(system):
        return
    position = (system.store.load(BACKFILL, Backfill) or Backfill()).read_up_to
    for _ in range(PAGES_A_RUN):
        profiles, position = system.store.scan_keys("PROFILE", after=position, limit=ITEMS_A_PAGE)
        transact_each(system, profiles, _read_ahead, _index_profile)
        if position is None:
            break

    def moved_on(stored: Backfill | None) -> Backfill:
        stored = stored or Backfill()
        return stored if stored.done else stored.replace(read_up_to=position, done=position is None)

    update_document(system, BACKFILL, Backfill, moved_on)


def _read_ahead(work: UnitOfWork, keys: Sequence[Key]) -> None:
    profiles = work.get_many(keys)
    entries = (name_key(_player_id(key), profile_in(item).name) for key, item in profiles.items())
    work.get_many(filter(None, entries))


def _index_profile(work: UnitOfWork, key: Key) -> tuple[None, list[Write]]:
    item = work.get(key)
    player_id, name = _player_id(key), profile_in(item).name
    entry = name_key(player_id, name)
    if entry is None or work.get(entry):
        return None, []
    # The check keeps a name out of the index if the player is erased meanwhile.
    return None, [unchanged(key, item), *name_writes(player_id, None, name)]


def _player_id(key: Key) -> str:
    return key.pk.removeprefix("PLAYER#")
