"""The operator's one announcement, which players see until it expires."""

from datetime import datetime

from chalicelib.core.aws.store import Key
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document

KEY = Key("SYSTEM", "ANNOUNCEMENT")


class Posted(Document):
    texts: dict[str, str]
    """By language. English is always there."""
    until: datetime


def announce(work: UnitOfWork, texts: dict[str, str], until: datetime) -> None:
    work.save(KEY, Posted(texts=texts, until=until))


def showing(system: System) -> Posted | None:
    """It may be a few seconds old."""
    posted = system.store.load(KEY, Posted, cached=True)
    return posted if posted and system.now() < posted.until else None
