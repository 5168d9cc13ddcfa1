"""A season's finals over HTTP: as they go, table by table, and whole."""

from chalicelib.api import Call, Routes
from chalicelib.errors import NotFound, NotNow
from chalicelib.record.progress import Finals, finals_of
from chalicelib.record.service import finished_table, record_of
from chalicelib.record.shape import Record, RecordedTable
from chalicelib.seasons import named_season

routes = Routes(__name__, tag="record")


@routes.add("GET /v1/seasons/{n}/finals", refusals=(NotFound,), max_age=3)
def finals(call: Call, n: str) -> Finals:
    """The weekend as it stands: rounds, tables, running points and the cut."""
    return finals_of(call.system, named_season(call.system, n, ended=True))


@routes.add("GET /v1/seasons/{n}/tables/{id}", refusals=(NotFound, NotNow), max_age=300)
def table(call: Call, n: str, id: str) -> RecordedTable:
    """A finished table, move by move, as the record has it."""
    return finished_table(call.system, named_season(call.system, n, ended=True), id)


@routes.add("GET /v1/seasons/{n}/record", refusals=(NotFound, NotNow), max_age=60)
def record(call: Call, n: str) -> Record:
    """The complete account of a weekend that is over, which `masters verify` checks."""
    return record_of(call.system, named_season(call.system, n, ended=True))
