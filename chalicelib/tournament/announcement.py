"""The operator's one announcement, which players see until it expires."""

from datetime import datetime

from chalicelib.core.aws.store import Key
from chalicelib.core.system import System
from chalicelib.core.values import Document

KEY = Key("SYSTEM", "ANNOUNCEMENT")


class Posted(Document):
    texts: dict[str, str]
    """By language. English is always there."""
    until: datetime


def announce(system: System, texts: dict[str, str], until: datetime) -> None:
    def decide(stored: Posted | None) -> tuple[Posted, tuple[()]]:
        return stored.replace(texts=texts, until=until) if stored else Posted(texts=texts, until=until), ()

    system.store.change(KEY, Posted, decide)


def showing(system: System) -> Posted | None:
    """It may be a few seconds old."""
    posted = system.shared_reads().load(KEY, Posted)
    return posted if posted and system.now() < posted.until else None
