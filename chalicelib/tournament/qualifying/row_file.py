"""A large, unchanging file of sorted rows in the bucket, of which a reader fetches only the parts it needs.

The file starts with the rows, in compressed blocks of equal length. It ends with an index from each player
to their position. The index is grouped by a hash of the player's id, so a look-up reads only one group.
"""

import hashlib
import zlib
from collections.abc import Iterable
from itertools import accumulate, islice
from typing import NamedTuple

from chalicelib.core.aws.bucket import PutObject
from chalicelib.core.system import System, remembered
from chalicelib.tournament.qualifying.row_lines import player_in

BLOCK_ROWS = 1000
PAGE_BYTES = 2**20
"""The bucket is read in pages of this size, and a process caches the pages that it has used last."""
HASH_BYTES = 10
POSITION_BYTES = 4


class RowFile(NamedTuple):
    """Says where a file is and how it is laid out."""

    path: str
    rows: int
    first_lines: list[str]
    """The first line of each block."""
    block_offsets: list[int]
    """Where each block starts, and where the last one ends."""
    group_offsets: list[int]
    """The same for the groups of the index."""

    def block(self, system: System, number: int) -> list[str]:
        if not self.rows:
            return []
        packed = _read(system, self.path, *self.block_offsets[number : number + 2])
        return zlib.decompress(packed).decode().split("\n")

    def position_of(self, system: System, player_id: str) -> int | None:
        if not self.rows:
            return None
        hashed, group = _hash(player_id, len(self.group_offsets) - 1)
        entries = _read(system, self.path, *self.group_offsets[group : group + 2])
        position = entries.partition(hashed)[2][:POSITION_BYTES]
        return int.from_bytes(position) if position else None


NO_FILE = RowFile("", 0, [], [], [])


def write_file(put: PutObject, folder: str, lines: Iterable[str], about_rows: int) -> RowFile:
    """Store sorted lines under a name made from their content. Only one block is uncompressed at a time."""
    body, unread = bytearray(), iter(lines)
    first_lines, block_offsets, rows = [], [0], 0
    groups = [bytearray() for _ in range(about_rows // BLOCK_ROWS + 1)]
    while block := list(islice(unread, BLOCK_ROWS)):
        first_lines.append(block[0])
        body += zlib.compress("\n".join(block).encode(), 1)
        block_offsets.append(len(body))
        for position, line in enumerate(block, rows):
            hashed, group = _hash(player_in(line), len(groups))
            groups[group] += hashed + position.to_bytes(POSITION_BYTES)
        rows += len(block)
    group_offsets = list(accumulate(map(len, groups), initial=len(body)))
    for entries in groups:
        body += entries
    path = f"{folder}/{hashlib.sha256(body).hexdigest()[:24]}"
    put(path, body, "application/octet-stream")
    return RowFile(path, rows, first_lines, block_offsets, group_offsets)


def _hash(player_id: str, groups: int) -> tuple[bytes, int]:
    hashed = hashlib.blake2s(player_id.encode(), digest_size=HASH_BYTES).digest()
    return hashed, int.from_bytes(hashed) % groups


def _read(system: System, path: str, start: int, stop: int) -> bytes:
    pages = range(start - start % PAGE_BYTES, stop, PAGE_BYTES)
    return b"".join(_page(system, path, at)[max(0, start - at) : stop - at] for at in pages)


@remembered
def _page(system: System, path: str, start: int) -> bytes:
    return system.bucket.get_range(path, start, PAGE_BYTES)
