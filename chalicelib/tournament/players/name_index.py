"""An index of players by name, so that an operator can find a player from the nickname in a ticket.

Each named player has one item, whose key is the name in its search form and then the player's id. The item is
written and deleted in the same transaction as the profile, so an erasure removes the name here too.
"""

import unicodedata
from collections.abc import Iterator

from chalicelib.core.aws.store import Delete, Key, Put, Write
from chalicelib.core.system import System

INDEXED_LENGTH = 60
"""Only this many characters of a name are in the key."""
STROKED_LETTERS = str.maketrans("đłøı", "dloi")
"""Unicode does not split these into a letter and an accent."""


def search_form(name: str) -> str:
    """Return the name in lower case, without accents, invisible characters or repeated spaces."""
    spaced = " ".join(unicodedata.normalize("NFKD", name).casefold().split())
    letters = (char for char in spaced if char.isprintable() and not unicodedata.combining(char))
    return "".join(letters).translate(STROKED_LETTERS).strip()


def name_key(player_id: str, name: str | None) -> Key | None:
    """The first letter chooses the partition, which spreads the writes of a large import."""
    form = search_form(name or "")[:INDEXED_LENGTH]
    return Key(f"NAMES#{form[0]}", f"{form} #{player_id}") if form else None


def name_writes(player_id: str, old_name: str | None, new_name: str | None) -> list[Write]:
    old, new = name_key(player_id, old_name), name_key(player_id, new_name)
    writes: list[Write] = []
    if old and old != new:
        writes.append(Delete(old))
    if new and old != new:
        writes.append(Put(new, {"player_id": player_id}))
    return writes


def indexed_under(system: System, start: str, *, after: str, limit: int) -> Iterator[tuple[str, str]]:
    """Yield the sort key and the player's id of the names that begin with `start`, given in search form."""
    for item in system.store.query(f"NAMES#{start[0]}", start[:INDEXED_LENGTH], after=after, limit=limit):
        yield item["sk"], item["player_id"]
