"""The Masters screen, and a player's place in the season explained in words."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from chalicelib.api.screens.reader import Milestone, Screen
from chalicelib.api.screens.rulebook import tie_breaks
from chalicelib.api.screens.seat import SeatPanel
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.qualifying.own_standing import Standing

NoteCode = Literal[
    "flagged",
    "unranked",
    "in_top_18",
    "short_of_18th",
    "level_with_18th",
    "tie_above",
    "tie_below",
    "short_of_20th",
]


class Note(Value):
    code: NoteCode
    text: str


class MastersScreen(Screen):
    server_time: datetime
    """Count down from this, not from the device's clock."""
    time_zone: str
    """Of every `local` time in the reply."""
    player_id: str
    name: str | None
    standing: Standing
    standing_notes: list[Note]
    """Your place and why, the most important first."""
    week_ends: Milestone
    seat: SeatPanel


def standing_notes(standing: Standing, words: Words) -> list[Note]:
    return [Note(code=code, text=text) for code, text in _notes(standing, words)]


def _notes(standing: Standing, words: Words) -> Iterator[tuple[NoteCode, str]]:
    _, ngettext, reasons = words.gettext, words.ngettext, tie_breaks(words)
    if standing.flagged and standing.place is None:
        yield "flagged", _("While a fair-play flag stands, you are left out of the standings.")
        return
    if standing.place is None:
        yield "unranked", _("You have no points. A week's top 20 and each Challenge day won earn them.")
    if standing.in_top_18:
        yield "in_top_18", _("You are in the top 18, who are invited to the Masters.")
    elif points := standing.points_short_of_18th:
        yield (
            "short_of_18th",
            ngettext("You are %(num)s point short of 18th.", "You are %(num)s points short of 18th.", points),
        )
    elif tie := standing.tie_with_18th:
        yield "level_with_18th", _("You are level on points with 18th. Tie-break: %(why)s.", why=reasons[tie])
    if tie := standing.tie_above:
        yield "tie_above", _("You are level with the player above. Tie-break: %(why)s.", why=reasons[tie])
    if tie := standing.tie_below:
        yield "tie_below", _("You are level with the player below. Tie-break: %(why)s.", why=reasons[tie])
    if coins := standing.coins_short_of_20th:
        yield (
            "short_of_20th",
            ngettext(
                "You are %(num)s coin short of this week's 20th.",
                "You are %(num)s coins short of this week's 20th.",
                coins,
            ),
        )
