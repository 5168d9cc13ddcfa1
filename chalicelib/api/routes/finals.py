"""A season's finals over HTTP: as they go, table by table, and whole."""

from chalicelib.api.routing import Call, Routes
from chalicelib.api.screens.finals import PublicFinals, finals_of
from chalicelib.core.seasons import SEASON_ERRORS
from chalicelib.tournament.finals.rehearsals import finals_named
from chalicelib.tournament.prizes.anchors import with_anchors
from chalicelib.tournament.record.models import Record, RecordedTable
from chalicelib.tournament.record.service import (
    NO_SUCH_TABLE,
    TABLE_NOT_OVER,
    WEEKEND_NOT_OVER,
    finished_table,
    record_of,
)

routes = Routes(__name__, tag="record")


@routes.add("GET /v1/seasons/{n}/finals", refusals=SEASON_ERRORS, max_age=3)
def finals(call: Call, n: str) -> PublicFinals:
    """The weekend as it stands: rounds, tables, running points and the cut."""
    return with_anchors(call.system, finals_of(call.system, finals_named(call.system, n)))


@routes.add(
    "GET /v1/seasons/{n}/tables/{id}", refusals=(*SEASON_ERRORS, NO_SUCH_TABLE, TABLE_NOT_OVER), max_age=300
)
def table(call: Call, n: str, id: str) -> RecordedTable:
    """A finished table, move by move, as the record has it."""
    return finished_table(call.system, finals_named(call.system, n), id)


@routes.add("GET /v1/seasons/{n}/record", refusals=(*SEASON_ERRORS, WEEKEND_NOT_OVER), max_age=60)
def record(call: Call, n: str) -> Record:
    """The complete account of a weekend that is over, which `masters verify` checks."""
    return record_of(call.system, finals_named(call.system, n))
