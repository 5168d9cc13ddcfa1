"""What an email says, before it is laid out as text and HTML."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.headlines import headline
from chalicelib.tournament.finals.situation import Situation


class Fact(NamedTuple):
    label: str
    lines: tuple[str | datetime, ...]
    """A moment is shown in Bucharest's time and in the reader's."""


@dataclass(frozen=True)
class Letter:
    subject: str
    heading: str
    opening: tuple[str, ...]
    facts: tuple[Fact, ...] = ()
    closing: tuple[str, ...] = ()
    button: str | None = None


def card_letter(situation: Situation, words: Words) -> Letter:
    """Say what the player's card on the Masters screen says, with its deadline if it has one."""
    title, text = headline(situation, words)
    deadline = situation.seat.deadline
    return Letter(
        subject=words.gettext("Masters: %(news)s", news=title),
        heading=title,
        opening=(text,),
        facts=(Fact(words.gettext("The vote closes"), (deadline,)),) if deadline else (),
    )
