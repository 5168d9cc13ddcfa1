"""Decides which notice goes with each change in the finals. Their words are in notice_texts.py."""

from collections.abc import Callable
from datetime import datetime, timedelta

from chalicelib.core.aws.store import Write
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outbox.notices import (
    Invited,
    Offered,
    Reminder,
    RoundSoon,
    SeatChanged,
    TableOpens,
    owe_notice,
)

NoticeFor = Callable[[Situation, str], Write | None]
"""Such a function takes the player's new situation and the name of the kind of mail."""
CALL_LASTS = timedelta(minutes=15)


def seat_changed(situation: Situation, change: str) -> Write:
    notice = SeatChanged(
        player_id=situation.player_id,
        season=situation.season,
        change=change,
        reason=situation.reason,
        deadline=situation.seat.deadline,
        starts_at=min(situation.play.values(), default=None),
        changed_at=situation.now,
    )
    return owe_notice(notice)


def _with_deadline(model: type[Invited | Offered | Reminder]) -> NoticeFor:
    def notice_for(situation: Situation, change: str) -> Write:
        deadline = situation.seat.deadline
        if deadline is None:
            return seat_changed(situation, change)
        notice = model(player_id=situation.player_id, season=situation.season, deadline=deadline)
        return owe_notice(notice, until=deadline)

    return notice_for


invited, offered, reminder = _with_deadline(Invited), _with_deadline(Offered), _with_deadline(Reminder)


def round_soon(situation: Situation, change: str) -> Write:
    number = situation.next_round or 1
    at = situation.round_start(number)
    if at is None:
        return seat_changed(situation, change)
    notice = RoundSoon(player_id=situation.player_id, season=situation.season, round=number, starts_at=at)
    return owe_notice(notice, until=at)


def prize_not_paid(situation: Situation, change: str) -> Write | None:
    """A prize that goes to the game has a notice of its own, `reward_ready`."""
    return None if situation.award and situation.award.state == "awarded" else seat_changed(situation, change)


def calls_to_tables(before: Weekend | None, after: Weekend | None, now: datetime) -> list[Write]:
    """Return a notice for each human at a table that this change puts into play."""
    if after is None or after.under_way is None:
        return []
    current = after.under_way
    already_called = [table.id for table in before.under_way.tables] if before and before.under_way else []
    calls = (
        TableOpens(
            player_id=player, season=after.season, round=current.number, table_id=table.id, opened_at=now
        )
        for table in current.tables
        if table.id not in already_called and not table.outcome
        for player in table.seats
        if player in after.humans and player not in after.disqualified
    )
    return [owe_notice(call, until=now + CALL_LASTS) for call in calls]
