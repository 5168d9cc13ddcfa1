"""The table of everything that a player can be told: when it applies, its letter and its notice.

To add a kind of mail, add a row. Any change that makes a row apply to a player then owes them its mail and
its notice, and a mail whose row no longer applies is dropped unsent.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.news import notices, play_letters, roster_letters
from chalicelib.tournament.finals.news.letter import Letter, card_letter
from chalicelib.tournament.finals.news.result_letter import result
from chalicelib.tournament.finals.roster.model import PROMPT_MAIL, Claim, ClaimState, Roster
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.rounds import STAGES

Status = Literal[
    "removed",
    "awarded",
    "cancelled",
    "reinstated",
    "uninvited",
    "expired",
    "out",
    "on hold",
    "answering",
    "seated",
]
Occasions = Callable[[Situation], Iterable[object]]


@dataclass(frozen=True)
class MailKind:
    name: str
    """It is stored, and it is part of each mail's id."""
    status: Status
    """The player must have this status."""
    occasions: Occasions
    """Yields one value for each mail of this kind that the player should have received by now.

    The value's text is part of the mail's id. Never change it, or a mail that has been sent is sent again.
    """
    letter: Callable[[Situation, Words], Letter | None] | None = card_letter
    """None means that there is only a notice."""
    notice: notices.NoticeFor | None = notices.seat_changed
    calendar: Literal["add", "withdraw"] | None = None
    """What the mail's attachment does to the days of play in the player's calendar."""


def status_of(situation: Situation) -> Status | None:
    """Say which rows of the table can apply. The first match wins, so a player gets no mixed messages."""
    roster, claim, state = situation.roster, situation.claim, situation.state
    if situation.disqualified:
        return "removed"
    if situation.award:
        return "awarded"
    if roster is None or situation.reason == "erased":
        return None
    if state == "cancelled":
        return "cancelled"
    if roster.first_reserve(situation.player_id):
        return _status_of_reinstated_reserve(situation)
    if claim is None:
        return "uninvited" if situation.uninvited else None
    if state == "removed" or claim.lost_to:
        return "removed"
    if state == "expired" or state == "out":
        return state
    if not roster.may_answer(claim) or state == "finished" or situation.will_be_cut:
        return None
    if situation.phase == "on_hold":
        return "on hold"
    return "answering" if roster.voting or claim.unanswered else "seated"


def _status_of_reinstated_reserve(situation: Situation) -> Status:
    if situation.phase == "cancelled":
        return "cancelled"
    if situation.roster and situation.roster.locked:
        return "expired"
    return "on hold" if situation.phase == "on_hold" else "reinstated"


def answer_occasion(roster: Roster, claim: Claim) -> str:
    """After a postponement or a late invitation, a player is asked again and told their start time again."""
    if claim.reinstated_as or claim.invited_late:
        return f"{roster.saturday} {claim.since.isoformat()}"
    return str(roster.saturday)


def _once(situation: Situation) -> Iterator[object]:
    yield ""


def _request_for_answer(state: ClaimState) -> Occasions:
    def occasions(situation: Situation) -> Iterator[object]:
        roster, claim = situation.on_roster
        if claim.state == state:
            yield answer_occasion(roster, claim)
            if claim.extended_to:
                yield claim.extended_to.isoformat()

    return occasions


def _reminder(situation: Situation) -> Iterator[object]:
    roster, claim = situation.on_roster
    if claim.unanswered and claim.reminded_of == roster.vote_closes_at and not claim.flagged:
        yield roster.vote_closes_at.isoformat()


def _postponement(situation: Situation) -> Iterator[object]:
    """This mail tells of a postponement only those who have answered, while the vote is open.

    A player who has not answered gets a new invitation or offer, and a seated player gets a new start time.
    """
    roster, claim = situation.on_roster
    if claim.answered_before_move and not claim.unanswered:
        yield roster.saturday


def _extension(situation: Situation) -> Iterator[object]:
    """Only a player who knew of an earlier close needs to hear of the later one."""
    roster, claim = situation.on_roster
    if not (roster.voting and roster.vote_extended_at):
        return
    if claim.told_at is None:
        knew_earlier_close = not claim.unanswered
    else:
        was_told_this_close = claim.told_at + roster.least_notice + PROMPT_MAIL >= roster.vote_closes_at
        knew_earlier_close = claim.told_at <= roster.vote_extended_at and not was_told_this_close
    if knew_earlier_close:
        yield roster.vote_extended_at.isoformat()


def _reinstatement(situation: Situation) -> Iterator[object]:
    """A reinstated reserve is told their place in line again when the finals are postponed."""
    roster = situation.roster
    if roster and (first := roster.first_reserve(situation.player_id)):
        yield first.since.isoformat()
        if roster.postponed:
            yield f"{first.since.isoformat()} {roster.saturday}"


def _correction(situation: Situation) -> Iterator[object]:
    assert situation.uninvited
    yield situation.uninvited.since.isoformat()


def _expiry(situation: Situation) -> Iterator[object]:
    claim = situation.claim
    if claim is None:
        yield "no seat came free"  # Only a reinstated reserve has this status without a claim.
    elif claim.told_at:
        yield claim.since.isoformat()


def _removal(situation: Situation) -> Iterator[object]:
    yield "disqualified" if situation.disqualified else situation.on_roster[1].since.isoformat()


def _hold(situation: Situation) -> Iterator[object]:
    claim = situation.claim
    if claim is None or claim.told_at or not claim.unanswered:
        yield situation.finals.saturday


def _start(situation: Situation) -> Iterator[object]:
    """The first mail gives the timetable. Another follows when the next round's time is not implied by it."""
    yield answer_occasion(*situation.on_roster)
    weekend = situation.weekend
    if weekend and (number := weekend.next_number) and number in situation.play:
        seated = weekend.round(number)
        replays = seated.replays if seated else 0
        if STAGES[number].slot or replays or weekend.delay:
            yield f"{weekend.starts_at(number).isoformat()} {number} {replays}"


def _today(situation: Situation) -> Iterator[object]:
    if weekend := situation.weekend:
        yield from _if_next_start(weekend, weekend.reminded_of)


def _soon(situation: Situation) -> Iterator[object]:
    if weekend := situation.weekend:
        yield from _if_next_start(weekend, weekend.called_for)


def _if_next_start(weekend: Weekend, at: datetime | None) -> Iterator[object]:
    """A reminder stops applying when its round starts or moves."""
    if at and weekend.next_number and at == weekend.starts_at(weekend.next_number):
        yield at.isoformat()


def _result(situation: Situation) -> Iterator[object]:
    assert situation.award
    if situation.award.state == "voided":
        yield "voided"
    else:
        yield "released" if situation.award.released_on else ""


INVITATION = MailKind(
    "invitation", "answering", _request_for_answer("invited"), roster_letters.invitation, notices.invited
)
OFFER = MailKind("offer", "answering", _request_for_answer("offered"), roster_letters.offer, notices.offered)
REMINDER = MailKind("reminder", "answering", _reminder, roster_letters.reminder, notices.reminder)
START = MailKind("start", "seated", _start, play_letters.timetable, calendar="add")
KINDS = {
    kind.name: kind
    for kind in (
        INVITATION,
        OFFER,
        REMINDER,
        MailKind("postponement", "answering", _postponement, roster_letters.postponement),
        MailKind("extension", "answering", _extension, roster_letters.extension),
        MailKind("reinstatement", "reinstated", _reinstatement),
        MailKind("correction", "uninvited", _correction, roster_letters.correction),
        MailKind("expiry", "expired", _expiry),
        MailKind("removal", "removed", _removal, calendar="withdraw"),
        MailKind("cancellation", "cancelled", _once, roster_letters.cancellation, calendar="withdraw"),
        MailKind("hold", "on hold", _hold, calendar="withdraw"),
        START,
        MailKind("today", "seated", _today, play_letters.today, notice=None),
        MailKind("soon", "seated", _soon, letter=None, notice=notices.round_soon),
        MailKind("elimination", "out", _once, calendar="withdraw"),
        MailKind("result", "awarded", _result, result, notices.prize_not_paid, calendar="withdraw"),
    )
}
