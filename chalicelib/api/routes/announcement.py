"""The operator's announcement, for a screen that does not load Home."""

from chalicelib.api.routing import Call, Routes
from chalicelib.api.screens.announcement import Announcement, announcement
from chalicelib.api.screens.reader import Reading, words_for
from chalicelib.core.values import Value

routes = Routes(__name__, tag="screens")


class Announced(Value):
    announcement: Announcement | None


@routes.add("GET /v1/announcement", max_age=10)
def get_announcement(call: Call, query: Reading) -> Announced:
    """The operator's announcement, as on Home. A table's screen asks once or twice a minute."""
    return Announced(announcement=announcement(call.system, words_for(call, query).language))
