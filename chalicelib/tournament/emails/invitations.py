"""The letters of the roster week. The caller has checked that each is still called for."""

from dataclasses import replace
from datetime import datetime

from chalicelib.core.calendar import bucharest
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.layout import Fact, Letter
from chalicelib.tournament.finals.rounds import earliest_start
from chalicelib.tournament.roster.model import HOURS, Claim, Roster


def invitation(roster: Roster, claim: Claim, words: Words, now: datetime) -> Letter:
    news = words.gettext(
        "You finished the season in place %(place)s. One of the 18 seats in the Masters finals is yours,"
        " once you confirm it.",
        place=claim.place,
    )
    if claim.reinstated_as:
        news = words.gettext(
            "The organisers have given you a seat. Confirm it by voting for Saturday's start."
        )
    return Letter(
        subject=words.gettext("You are invited to the Masters finals"),
        heading=words.gettext("Invitation!"),
        opening=(news, *postponement_note(roster, words)),
        facts=(Fact(words.gettext("Confirm before"), (roster.vote_deadline(now),)), _ballot(roster, words)),
        button=words.gettext("Confirm and vote"),
        closing=(
            words.gettext("Confirming is also your vote for the start. Sunday starts at the same hour."),
            _everyone_wins(words),
        ),
    )


def reminder(roster: Roster, claim: Claim, words: Words, now: datetime) -> Letter:
    news = words.gettext(
        "You have not confirmed your seat in the Masters finals. Unless you do, you lose it."
    )
    return replace(
        invitation(roster, claim, words, now),
        subject=words.gettext("Reminder: confirm your seat in the Masters finals"),
        heading=words.gettext("Your seat is waiting"),
        opening=(news,),
    )


def offer(roster: Roster, claim: Claim, words: Words, now: datetime) -> Letter:
    assert roster.hour is not None, "offers follow the vote"
    news = words.gettext(
        "A seat in the Masters finals has come free. You finished the season in place %(place)s,"
        " and it is your turn to take it.",
        place=words.number(claim.place),
    )
    if claim.reinstated_as:
        news = words.gettext("The organisers have put you back in line, and a seat is free for you.")
    if claim.extended_to:
        news = " ".join([news, words.gettext("You have more time to answer than we first told you.")])
    days = (earliest_start(1, roster.saturday, roster.hour), earliest_start(3, roster.saturday, roster.hour))
    return Letter(
        subject=words.gettext("A seat in the Masters finals is free for you"),
        heading=words.gettext("Invitation!"),
        opening=(news, *postponement_note(roster, words)),
        facts=(
            Fact(words.gettext("Confirm before"), (roster.deadline_of(claim, now),)),
            Fact(words.gettext("Play starts"), days),
        ),
        button=words.gettext("Take the seat"),
        closing=(
            words.gettext("If you cannot play, decline, so that the seat is free at once."),
            _everyone_wins(words),
        ),
    )


def postponement(roster: Roster, claim: Claim, words: Words, now: datetime) -> Letter:
    """For those who answered before the move, while the vote is open. After it, `start` tells of a move."""
    answer = (
        words.gettext("Your seat and your vote stand. You can still change either.")
        if claim.holds_seat
        else words.gettext("You declined your seat. If the new dates suit you, you can still confirm it.")
    )
    return Letter(
        subject=words.gettext("The Masters finals are postponed"),
        heading=words.gettext("New dates"),
        opening=(*postponement_note(roster, words), answer),
        facts=(Fact(words.gettext("The vote closes"), (roster.vote_deadline(now),)), _ballot(roster, words)),
    )


def cancellation(roster: Roster, claim: Claim, words: Words, now: datetime) -> Letter:
    return Letter(
        subject=words.gettext("The Masters finals are cancelled"),
        heading=words.gettext("Finals cancelled"),
        opening=(
            words.gettext(
                "We are sorry: the finals of season %(season)s will not be played.", season=roster.season
            ),
            words.gettext("A new season is under way, and its top 18 will be invited to the next finals."),
        ),
    )


def postponement_note(roster: Roster, words: Words) -> tuple[str, ...]:
    return (words.gettext("The finals have been postponed. The new dates are below."),) * roster.postponed


def _ballot(roster: Roster, words: Words) -> Fact:
    return Fact(
        words.gettext("Vote for the start"), tuple(bucharest(roster.saturday, hour) for hour in HOURS)
    )


def _everyone_wins(words: Words) -> str:
    return words.gettext("Entry is free, and every finalist wins a prize.")
