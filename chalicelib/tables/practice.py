"""Practice tables. They have a list of their own, so nothing that looks at the open tables sees them."""

from chalicelib.core.aws.store import Key, Put, document, parse
from chalicelib.core.events import BOT_PREFIX
from chalicelib.core.formats import PRACTICE
from chalicelib.core.seasons import rules_of
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, delete_in_order
from chalicelib.core.values import Document
from chalicelib.tables import secrets, store
from chalicelib.tables.entries import Opened, Seat
from chalicelib.tables.service import table_keys

PRACTICE_TABLES = "PRACTICE"
PACE = 1.0
BOTS = tuple(Seat(f"{BOT_PREFIX}{number}", bot=True) for number in range(1, 6))


class PracticeTable(Document):
    id: str
    player_id: str


def open_practice_table(work: UnitOfWork, table_id: str, season: int, player_id: str) -> None:
    """The player has seat 0. So they bid first in deal 1, and last in deal 2, where a bid may be barred."""
    assert PRACTICE.deals
    opening = Opened(
        at=work.now,
        id=table_id,
        season=season,
        round=0,
        seats=(Seat(player_id), *BOTS),
        rules=rules_of(work.system, season).replace(**PRACTICE.clocks),
        pace=PACE,
        commitment=secrets.commit_unsealed(work, table_id),
        sizes=PRACTICE.deals,
    )
    listed = PracticeTable(id=table_id, player_id=player_id)
    work.add(store.append(table_id, 0, [opening]), Put(listing_key(table_id), document(listed)))


def practice_tables(system: System) -> list[PracticeTable]:
    """A table is listed from its opening until it is deleted. The list may be a few seconds old."""
    return [parse(PracticeTable, item) for item in system.store.partition(PRACTICE_TABLES, cached=True)]


def delete_practice_table(system: System, table_id: str) -> None:
    delete_in_order(system, [*table_keys(system, table_id), listing_key(table_id)])


def listing_key(table_id: str) -> Key:
    return Key(PRACTICE_TABLES, table_id)
