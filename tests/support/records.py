"""One real record, played once for all the tests that change it."""

import json
from functools import cache

from chalicelib.core.errors import BadInput
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from tests.support.weekends import deployment, short_games

SIZES = (2, 8)
"""One deal with a trump and one without keep each of some thousand verifications quick."""


@cache
def _played(sizes):
    with short_games(sizes), deployment() as masters:
        masters.lock(12).run_to(2)
        return json.dumps(masters.get("record").json)


def real_record(sizes):
    """A fresh copy. Twelve humans and six bots played games whose deals had these sizes."""
    return json.loads(_played(sizes))


def fault_in(record):
    """What `masters verify` would say, or None. Any other exception fails the test."""
    try:
        verify(parse_record(json.dumps(record).encode()))
    except BadInput as fault:
        return fault.message
    return None
