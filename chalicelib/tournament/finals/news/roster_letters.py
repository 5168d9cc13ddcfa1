"""The letters from the invitations to the lock. The caller has checked that each one still applies."""

from dataclasses import replace

from chalicelib.core.calendar import bucharest
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.news.letter import Fact, Letter, card_letter, caveats, deadline_facts
from chalicelib.tournament.finals.roster.model import HOURS, Roster
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.rounds import earliest_start


def invitation(situation: Situation, words: Words) -> Letter:
    roster, claim = situation.on_roster
    if not roster.voting:  # A late invitation outlasts the vote, and is then answered like an offer.
        return offer(situation, words)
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
        opening=(*caveats(situation, words), news),
        facts=(*deadline_facts(situation, words), _ballot(roster, words)),
        button=words.gettext("Confirm and vote"),
        closing=(
            words.gettext("Confirming is also your vote for the start. Sunday starts at the same hour."),
            _everyone_wins(words),
        ),
    )


def correction(situation: Situation, words: Words) -> Letter:
    return replace(
        card_letter(situation, words),
        subject=words.gettext("The Masters standings have been corrected"),
        heading=words.gettext("Your invitation is withdrawn"),
    )


def reminder(situation: Situation, words: Words) -> Letter:
    news = words.gettext(
        "You have not confirmed your seat in the Masters finals. Unless you do, you lose it."
    )
    return replace(
        invitation(situation, words),
        subject=words.gettext("Reminder: confirm your seat in the Masters finals"),
        heading=words.gettext("Your seat is waiting"),
        opening=(news,),
    )


def offer(situation: Situation, words: Words) -> Letter:
    roster, claim = situation.on_roster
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
        opening=(*caveats(situation, words), news),
        facts=(*deadline_facts(situation, words), Fact(words.gettext("Play starts"), days)),
        button=words.gettext("Take the seat"),
        closing=(
            words.gettext("If you cannot play, decline, so that the seat is free at once."),
            _everyone_wins(words),
        ),
    )


def postponement(situation: Situation, words: Words) -> Letter:
    roster, claim = situation.on_roster
    answer = words.gettext("You declined your seat. If the new dates suit you, you can still confirm it.")
    if claim.holds_seat:
        answer = words.gettext("Your seat and your vote stand. You can still change either.")
    return Letter(
        subject=words.gettext("The Masters finals are postponed"),
        heading=words.gettext("New dates"),
        opening=(*caveats(situation, words), *([] if situation.under_review else [answer])),
        facts=(*deadline_facts(situation, words), _ballot(roster, words)),
    )


def extension(situation: Situation, words: Words) -> Letter:
    subject = words.gettext("More time to confirm and vote for the Masters finals")
    return replace(card_letter(situation, words), subject=subject)


def cancellation(situation: Situation, words: Words) -> Letter:
    return Letter(
        subject=words.gettext("The Masters finals are cancelled"),
        heading=words.gettext("Finals cancelled"),
        opening=(
            words.gettext(
                "We are sorry: the finals of season %(season)s will not be played.", season=situation.season
            ),
            *caveats(situation, words),
            words.gettext("A new season is under way."),
        ),
    )


def _ballot(roster: Roster, words: Words) -> Fact:
    return Fact(
        words.gettext("Vote for the start"), tuple(bucharest(roster.saturday, hour) for hour in HOURS)
    )


def _everyone_wins(words: Words) -> str:
    return words.gettext("Entry is free, and every finalist wins a prize.")
