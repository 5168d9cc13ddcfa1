"""The letters that tell a finalist when to play."""

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.headlines import changes, headline, round_name
from chalicelib.tournament.finals.news.letter import Fact, Letter
from chalicelib.tournament.finals.situation import Situation


def timetable(situation: Situation, words: Words) -> Letter | None:
    """Return None if the player has no day of play left."""
    _ = words.gettext
    if not situation.play:
        return None
    subject, heading = _("Your Masters start time"), _("Your seat is confirmed")
    if situation.reason == "replay" or situation.retimed:
        subject, heading = _("A new time for your Masters round"), _("New time")
    elif situation.postponed:
        subject, heading = _("Your Masters start time, on the new dates"), _("New dates")
    order = _("All 18 play two rounds on Saturday. The best 10 go on to Sunday.")
    if situation.placing or situation.retimed:
        order = _("Each later round starts at its own time, or as soon as the one before it has ended.")
    return Letter(
        subject=subject,
        heading=heading,
        opening=(*filter(None, [" ".join(changes(situation, words))]), _be_on_time(words)),
        facts=tuple(Fact(round_name(number, words), (at,)) for number, at in situation.play.items()),
        closing=(order, _("Open the attachment to add the finals to your calendar.")),
    )


def today(situation: Situation, words: Words) -> Letter | None:
    if not situation.play:
        return None
    number, at = min(situation.play.items())
    return Letter(
        subject=words.gettext("You play in the Masters finals today"),
        heading=words.gettext("Today is the day"),
        opening=(_be_on_time(words),),
        facts=(Fact(round_name(number, words), (at,)),),
    )


def rehearsal(situation: Situation, words: Words) -> Letter:
    """This one letter is used for all of a rehearsal's news. It puts nothing in a calendar."""
    title, text = headline(situation, words)
    return Letter(
        subject=words.gettext("Masters: %(news)s", news=title),
        heading=title,
        opening=(text, _be_on_time(words)) if situation.play else (text,),
        facts=tuple(Fact(round_name(number, words), (at,)) for number, at in situation.play.items()),
    )


def _be_on_time(words: Words) -> str:
    return words.gettext("Be in the game when play starts. If you are away, the server plays your seat.")
