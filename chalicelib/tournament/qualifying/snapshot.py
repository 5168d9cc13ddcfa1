"""The standings at one moment, without names. Every place is exact, and a change costs the same at any size.

A snapshot has two layers. Most rows of a large game are in a file that many snapshots share. The rows that
have changed since that file was written are in the snapshot itself, with the positions in the file that they
make outdated. Reading merges the two, one block of the file at a time. A small game never needs a file.
"""

import hashlib
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

from cachetools import LRUCache
from pydantic import TypeAdapter

from chalicelib.core.aws.bucket import PutObject
from chalicelib.core.cache import Cache
from chalicelib.core.calendar import WEEKS
from chalicelib.core.system import System
from chalicelib.core.values import STORED, Document
from chalicelib.tournament.qualifying import row_file
from chalicelib.tournament.qualifying.ranking import Row, WeekRow
from chalicelib.tournament.qualifying.row_file import NO_FILE, RowFile, write_file
from chalicelib.tournament.qualifying.row_lines import line_of, player_in, row_in

MOST_RECENT_ROWS = 30_000
"""A snapshot with more changes than this is merged into a new file."""


class Header(Document):
    """The first line of a stored snapshot. Each later line is a recent row."""

    weeks: dict[int, list[WeekRow]] = {week: [] for week in WEEKS}  # noqa: RUF012
    file: RowFile = NO_FILE
    outdated: list[int] = []  # noqa: RUF012
    """Positions in the file, in order."""


class Snapshot(Sequence[Row]):
    def __init__(self, system: System, header: Header, recent: list[str]) -> None:
        self.weeks = header.weeks
        self._system, self._header, self._file, self._recent = system, header, header.file, recent
        self._blocks = Cache(LRUCache(4))
        # A recent row belongs to the last block that starts before it, or else to the first block.
        inner = [bisect_left(recent, line) for line in self._file.first_lines[1:]]
        self._recent_in = [slice(*ends) for ends in pairwise([0, *inner, len(recent)])]
        self._starts = list(accumulate(map(self._length_of, range(len(self._recent_in))), initial=0))

    @classmethod
    def unpack(cls, system: System, packed: bytes) -> "Snapshot":
        first, *lines = zlib.decompress(packed).decode().split("\n")
        if first.startswith('{"1":'):  # Stored standings may also hold only the weeks, and rows as JSON.
            first, rows = f'{{"weeks":{first}}}', map(TypeAdapter(Row).validate_json, lines)
            lines = [line_of(row) for row in rows]
        snapshot = cls(system, Header.model_validate_json(first, context=STORED), lines)
        snapshot.packed = packed
        return snapshot

    @cached_property
    def packed(self) -> bytes:
        return zlib.compress("\n".join([self._header.model_dump_json(), *self._recent]).encode(), 1)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()[:24]

    @property
    def cached_bytes(self) -> int:
        return 1_000_000 + 300 * len(self._recent)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        return row_in(self._block(number)[index - self._starts[number]])

    def index_of(self, player_id: str) -> int | None:
        between_tabs = f"\t{player_id}\t"
        if own := next((line for line in self._recent if between_tabs in line), None):
            number = max(0, bisect_right(self._file.first_lines, own) - 1)
        elif (position := self._file.position_of(self._system, player_id)) is not None:
            number = position // row_file.BLOCK_ROWS
        else:
            return None
        lines = enumerate(self._block(number), self._starts[number])
        return next((index for index, line in lines if between_tabs in line), None)

    def updated(self, weeks: dict[int, list[WeekRow]], lines: Mapping[str, str | None]) -> "Snapshot":
        """Give these players these lines. A player with None has no row any more."""
        kept = (line for line in self._recent if player_in(line) not in lines)
        positions = (self._file.position_of(self._system, player_id) for player_id in lines)
        outdated = sorted({*self._header.outdated, *(each for each in positions if each is not None)})
        header = self._header.replace(weeks=weeks, outdated=outdated)
        return Snapshot(self._system, header, sorted(chain(kept, filter(None, lines.values()))))

    def needs_new_file(self, *, renewing: bool) -> bool:
        """`renewing` replaces any file, so that the one in use never expires."""
        changes = max(len(self._recent), len(self._header.outdated))
        return changes > MOST_RECENT_ROWS or (renewing and self._file.rows > 0)

    def with_new_file(self, put: PutObject, folder: str, staying_recent: Collection[str]) -> "Snapshot":
        """Write the rows to a new file, except those of the players who are ranked again every time."""
        recent = [line for line in self._recent if player_in(line) in staying_recent]
        staying = set(recent)
        lines = (line for line in self._lines() if line not in staying)
        file = write_file(put, folder, lines, len(self))
        return Snapshot(self._system, Header(weeks=self.weeks, file=file), recent)

    def _lines(self) -> Iterator[str]:
        return chain.from_iterable(map(self._block, range(len(self._recent_in))))

    def _block(self, number: int) -> list[str]:
        """Return a block of the file without its outdated rows, and with the recent rows that fall in it."""
        lines: list[str] | None = self._blocks.get(number)
        if lines is None:
            lines = self._file.block(self._system, number)
            for position in reversed(self._outdated_in(number)):
                del lines[position % row_file.BLOCK_ROWS]
            lines = sorted(lines + self._recent[self._recent_in[number]])
            self._blocks.put(number, lines)
        return lines

    def _length_of(self, number: int) -> int:
        in_file = min(row_file.BLOCK_ROWS, self._file.rows - number * row_file.BLOCK_ROWS)
        recent = self._recent_in[number]
        return int(in_file - len(self._outdated_in(number)) + recent.stop - recent.start)

    def _outdated_in(self, number: int) -> list[int]:
        outdated = self._header.outdated
        start, stop = (bisect_left(outdated, each * row_file.BLOCK_ROWS) for each in (number, number + 1))
        return outdated[start:stop]
