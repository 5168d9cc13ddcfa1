"""The letters that tell a finalist when to play."""

from dataclasses import replace

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.headlines import be_on_time, round_name
from chalicelib.tournament.finals.news.letter import Fact, Letter, card_letter, caveats
from chalicelib.tournament.finals.situation import Situation


def timetable(situation: Situation, words: Words) -> Letter | None:
    """Return None if the player has no day of play left."""
    _ = words.gettext
    if not situation.play:
        return None
    subject, heading = _("Your Masters start time"), _("Your seat is confirmed")
    has_new_time = situation.reason == "replay" or situation.retimed
    if has_new_time:
        subject, heading = _("A new time for your Masters round"), _("New time")
    elif situation.postponed:
        subject, heading = _("Your Masters start time, on the new dates"), _("New dates")
    order = _("All 18 play two rounds on Saturday. The best 10 go on to Sunday.")
    if situation.placing or has_new_time:
        order = _("Each later round starts at its own time, or as soon as the one before it has ended.")
    return Letter(
        subject=subject,
        heading=heading,
        opening=(*caveats(situation, words), be_on_time(words)),
        facts=_starts(situation, words),
        closing=(order, _("Open the attachment to add the finals to your calendar.")),
    )


def today(situation: Situation, words: Words) -> Letter | None:
    if not situation.play:
        return None
    return Letter(
        subject=words.gettext("You play in the Masters finals today"),
        heading=words.gettext("Today is the day"),
        opening=(be_on_time(words),),
        facts=_starts(situation, words)[:1],
    )


def rehearsal(situation: Situation, words: Words) -> Letter:
    """This one letter is used for all of a rehearsal's news. It puts nothing in a calendar."""
    letter = card_letter(situation, words)
    if not situation.play:
        return letter
    return replace(letter, opening=(*letter.opening, be_on_time(words)), facts=_starts(situation, words))


def _starts(situation: Situation, words: Words) -> tuple[Fact, ...]:
    return tuple(Fact(round_name(number, words), (at,)) for number, at in situation.play.items())
