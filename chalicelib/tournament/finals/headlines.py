"""A player's situation in a title and a few sentences, for the card, the banner and the mail alike."""

from collections.abc import Iterator
from typing import NamedTuple

from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL


class Headline(NamedTuple):
    title: str
    text: str


def headline(situation: Situation, words: Words) -> Headline:
    if format_of(situation.season) is REHEARSAL:
        return _of_a_rehearsal(situation, words)
    title, text = _standing(situation, words)
    return Headline(title, " ".join([*changes(situation, words), text]))


def changes(situation: Situation, words: Words) -> Iterator[str]:
    """What has moved from the timetable, and why."""
    _, roster, weekend, reason = words.gettext, situation.roster, situation.weekend, situation.reason
    if roster is None or situation.phase == "over" or situation.state in ("removed", "out"):
        return
    if reason == "outage":
        yield _("We are sorry: we had a fault on our side.")
    if situation.phase == "cancelled":
        nobody = reason == "nobody_confirmed"
        yield _("Nobody confirmed a seat.") if nobody else _("The organisers have called them off.")
    elif situation.held:
        if not situation.waits:
            yield _("This round plays on. The next is on hold, and we will tell you its time.")
    elif reason == "replay":
        yield _("The organisers are having the round played again, with new cards.")
    elif situation.retimed:
        yield _("The next round has a new time.")
    elif situation.postponed:
        yield _("The finals have been postponed to %(day)s.", day=words.day(roster.saturday))
    elif weekend and weekend.delay:
        yield _("The organisers have confirmed the next round's time and players.")
    if weekend and weekend.unfinished and not weekend.under_way:
        yield _("Each table goes on from the move where it stopped.")
    if roster.voting and roster.vote_extended_at:
        yield _("The vote closes later than first planned.")


def season_name(season: int, words: Words) -> str:
    _ = words.gettext
    return _("Rehearsal") if format_of(season) is REHEARSAL else _("Season %(season)s", season=season)


def round_name(number: int, words: Words) -> str:
    _ = words.gettext
    return _("Grand final") if number == GRAND_FINAL else _("Round %(number)s", number=number)


def next_finals_note(situation: Situation, words: Words) -> str | None:
    """What an operator has already decided about the finals that are now being qualified for."""
    _, plan, season = words.gettext, situation.plan, situation.season + (situation.roster is not None)
    if plan and plan.cancelled:
        return _("Season %(season)s will have no finals. Its standings are still kept.", season=season)
    if plan and plan.saturday:
        day = words.day(plan.saturday)
        return _("The finals of season %(season)s are postponed to %(day)s.", season=season, day=day)
    return None


def _standing(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    state, phase = situation.state, situation.phase
    if state == "removed":
        return _of_a_removal(situation, words)
    if situation.waits and state in ("invited", "confirmed", "playing"):
        safe = _("Your place is safe, and we will tell you the new time before play goes on.")
        return Headline(_("The finals are waiting for a new date"), safe)
    if situation.placing:
        return _of_a_finalist(situation, situation.placing.place, words)
    if state == "none" or phase in ("on_hold", "over", "cancelled"):
        return _of_the_finals(situation, words)
    if situation.flagged and phase in ("voting", "offers"):
        return Headline(
            _("Your account is under review"),
            _("While a fair-play flag stands, you cannot take a seat or vote."),
        )
    if state == "reserve":
        title = _("You are back in line") if situation.reason == "reinstated" else _("You are a reserve")
        return Headline(title, _place_in_line(situation.seat.reserves_ahead, words))
    if state == "invited" and phase != "voting":  # A late invitation outlasts the vote.
        state = "offered"
    undecided = "confirm" in situation.seat.actions or "vote" in situation.seat.actions
    return {
        "invited": Headline(
            _("You are invited to the Masters!"),
            _("The organisers have given you a seat. Confirm it by voting for Saturday's start.")
            if situation.claim and situation.claim.reinstated_as
            else _("You finished in the top 18. Confirm your seat by voting for Saturday's start."),
        ),
        "offered": Headline(
            _("A seat at the Masters is free for you!"),
            _("Take it before the offer ends, or it goes to the next reserve."),
        ),
        "confirmed": Headline(
            _("Your seat is confirmed"),
            _("You can change your vote until the vote closes.")
            if undecided
            else _("Be at your table on time. While you are away, the server plays for you."),
        ),
        "declined": Headline(
            _("You declined your seat"),
            _("You can still change your mind until the vote closes.") if undecided else _keep_playing(words),
        ),
        "expired": Headline(_("The time to answer has run out"), _keep_playing(words)),
    }[state]


def _of_a_rehearsal(situation: Situation, words: Words) -> Headline:
    _, seated = words.gettext, situation.state in ("confirmed", "playing")
    title = _("You have a seat in the rehearsal") if seated else _("Your part in the rehearsal is over")
    return Headline(title, _("This is a test with short games. It counts for nothing and has no prizes."))


def _of_a_removal(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    if situation.reason == "disqualified":
        return Headline(
            _("You are disqualified from the Masters finals"),
            _("After a fair-play review, you are out of these finals and keep no prize from them."),
        )
    why = {
        "flag": _("Your account had a fair-play flag between the vote's close and the roster's lock."),
        "operator": _("The organisers have taken you off the roster."),
    }
    text = " ".join(filter(None, (why.get(situation.reason or ""), _keep_playing(words))))
    return Headline(_("Your seat was withdrawn"), text)


def _of_a_finalist(situation: Situation, place: int, words: Words) -> Headline:
    _ = words.gettext
    if situation.state == "playing":
        return Headline(
            _("You are in the finals"), _("You can take your seat back at any moment of any round.")
        )
    title = _("You finished in place %(place)s", place=place)
    if situation.placing and situation.placing.out_after and situation.award is None:
        missed = _("You missed the cut after round %(number)s.", number=situation.placing.out_after)
        return Headline(title, " ".join([missed, _("Your prize comes when the finals are over.")]))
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
    if situation.phase == "qualifying" and situation.plan and situation.plan.cancelled:
        title = _("The finals of season %(season)s are cancelled", season=situation.season)
        return Headline(title, _("The organisers have called them off."))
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
