"""The operator's announcement, in the reader's language if the operator wrote it in that."""

from datetime import datetime

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.languages import Language
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.announcement import showing


class Announcement(Value):
    text: str
    """Plain text."""
    language: Language
    """Of `text`: English, unless the operator wrote it in the reader's."""
    until: datetime


def announcement(system: System, language: Language) -> Announcement | None:
    posted = showing(system)
    if posted is None:
        return None
    language = language if language in posted.texts else "en"
    return Announcement(
        text=posted.texts[language], language=language, until=posted.until.astimezone(BUCHAREST)
    )
