"""A player's situation in a title and a sentence or two."""

from typing import NamedTuple

from chalicelib.api.screens.situation import Situation
from chalicelib.core.i18n.wording import Words


class Headline(NamedTuple):
    title: str
    text: str


def headline(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    state, phase = situation.state, situation.phase
    if situation.placing and not (phase == "on_hold" and state == "playing"):
        return _of_a_finalist(situation, situation.placing.place, words)
    if state == "none" or phase in ("on_hold", "over", "cancelled"):
        return _of_the_finals(situation, words)
    if situation.flagged and phase in ("voting", "offers"):
        return Headline(
            _("Your account is under review"),
            _("While a fair-play flag stands, you cannot take a seat or vote."),
        )
    if state == "reserve":
        return Headline(_("You are a reserve"), _place_in_line(situation.seat.reserves_ahead, words))
    voting = phase == "voting"
    return {
        "invited": Headline(
            _("You are invited to the Masters!"),
            _("You finished in the top 18. Confirm your seat by voting for Saturday's start."),
        ),
        "offered": Headline(
            _("A seat at the Masters is free for you!"),
            _("Take it before the offer ends, or it goes to the next reserve."),
        ),
        "confirmed": Headline(
            _("Your seat is confirmed"),
            _("You can change your vote until the vote closes.")
            if voting
            else _("Be at your table on time. While you are away, the server plays for you."),
        ),
        "declined": Headline(
            _("You declined your seat"),
            _("You can still change your mind until the vote closes.") if voting else _keep_playing(words),
        ),
        "expired": Headline(_("The time to answer has run out"), _keep_playing(words)),
        "removed": Headline(_("Your seat was withdrawn"), _keep_playing(words)),
    }[state]


def _of_a_finalist(situation: Situation, place: int, words: Words) -> Headline:
    _ = words.gettext
    if situation.state == "playing":
        return Headline(
            _("You are in the finals"), _("You can take your seat back at any moment of any round.")
        )
    title = _("You finished in place %(place)s", place=place)
    if situation.award is None:
        return Headline(title, _("Your prize comes when the finals are over."))
    if situation.award.state == "held":
        return Headline(title, _("Your prize is held for a fair-play review."))
    if situation.award.state == "voided":
        return Headline(title, _("Your prize was withdrawn after a fair-play review."))
    return Headline(
        _("You won the Masters!") if place == 1 else title, _("Congratulations! Here is your prize.")
    )


def _of_the_finals(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    if situation.phase == "on_hold":
        return Headline(
            _("The finals are waiting for a new date"), _("Everyone invited will be told by email.")
        )
    if situation.phase == "qualifying":
        title = _("The top 18 of season %(season)s will be invited", season=situation.season)
        return Headline(title, _("Everyone after them in the standings is a reserve."))
    if situation.phase == "cancelled":
        title = _("The finals of season %(season)s are cancelled", season=situation.season)
    elif situation.phase == "over":
        title = _("The finals of season %(season)s are over", season=situation.season)
    else:
        title = _("The finals of season %(season)s", season=situation.season)
        return Headline(title, _("You have no seat this time, but anyone may watch the tables."))
    return Headline(title, _keep_playing(words))


def _place_in_line(ahead: int | None, words: Words) -> str:
    if not ahead:
        return words.gettext(
            "You are first in line. If a seat comes free, you will have up to 12 hours to take it."
        )
    return words.ngettext(
        "%(num)s reserve is ahead of you. If a seat reaches you, you will have up to 12 hours to take it.",
        "%(num)s reserves are ahead of you. If a seat reaches you, you will have up to 12 hours to take it.",
        ahead,
    )


def _keep_playing(words: Words) -> str:
    return words.gettext("A new season is under way: its top 18 play the next Masters.")
