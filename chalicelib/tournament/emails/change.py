"""The letter for any other change: what the player's card says, with its deadline if there is one."""

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.layout import Fact, Letter
from chalicelib.tournament.situation.headlines import headline
from chalicelib.tournament.situation.model import Situation


def change(kind: str, situation: Situation, words: Words) -> Letter:
    title, text = headline(situation, words)
    deadline = situation.seat.deadline
    subjects = {"extension": words.gettext("More time to confirm and vote for the Masters finals")}
    return Letter(
        subject=subjects.get(kind) or words.gettext("Masters: %(news)s", news=title),
        heading=title,
        opening=(text,),
        facts=(Fact(words.gettext("The vote closes"), (deadline,)),) if deadline else (),
    )
