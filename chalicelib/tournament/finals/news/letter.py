"""What an email says, before it is laid out as text and HTML."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.headlines import changes, flag_note, headline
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
    return Letter(
        subject=words.gettext("Masters: %(news)s", news=title),
        heading=title,
        opening=(text,),
        facts=deadline_facts(situation, words),
    )


def caveats(situation: Situation, words: Words) -> list[str]:
    """A letter with words of its own must still say what has moved, and that a flag bars an answer."""
    paragraphs = (" ".join(changes(situation, words)), flag_note(words) if situation.under_review else "")
    return list(filter(None, paragraphs))


def deadline_facts(situation: Situation, words: Words) -> tuple[Fact, ...]:
    _, claim, deadline = words.gettext, situation.claim, situation.seat.deadline
    if not (claim and deadline):
        return ()
    return (Fact(_("Confirm before") if claim.unanswered else _("The vote closes"), (deadline,)),)
