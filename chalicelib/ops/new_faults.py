"""An alarm that is already raised cannot ring again. So a further fault rings the alarm `NewFaults`."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from chalicelib.core.aws.store import Key
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document

NEW_FAULTS = "NewFaults"
KNOWN = Key("SYSTEM", "FAULTS")
RESET_TIME = timedelta(minutes=5)
"""The alarm needs this long to return to OK, so that it can ring again."""


class Known(Document):
    faults: dict[str, set[int]] = {}  # noqa: RUF012
    """For each metric, the checksums of the faults that have been reported."""
    rang_at: datetime | None = None


@contextmanager
def new_faults(system: System, found: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """A fault is stored as known only after the `with` block has reported it."""
    known, now = Known(), system.now()
    with suppress(Exception):
        known = system.store.load(KNOWN, Known) or known
    sums = {metric: {zlib.crc32(fault.encode()): fault for fault in found[metric]} for metric in found}
    raised = [metric for metric in sums if known.faults.get(metric)]
    new = [
        fault for metric in raised for crc, fault in sums[metric].items() if crc not in known.faults[metric]
    ]
    if new and known.rang_at and now < known.rang_at + RESET_TIME:
        yield []
        return
    yield new
    after = known.replace(
        faults={m: set(sums[m]) for m in sums if sums[m]}, rang_at=now if new else known.rang_at
    )
    if after != known:
        with suppress(Exception):
            update_document(system, KNOWN, Known, lambda _: after)
