"""Postponing and cancelling, which an operator may do at any stage of the finals.

Nothing here mentions mail, because `change_finals` works out whom any change must tell.
"""

from datetime import date, datetime

from chalicelib.core.calendar import LOCK_HOUR, bucharest
from chalicelib.core.errors import BadInput, NotNow
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.roster.amendments import ask_again_for
from chalicelib.tournament.finals.roster.answers import CANCELLED
from chalicelib.tournament.finals.weekend.amendments import end, next_round_of
from chalicelib.tournament.finals.weekend.rounds import earliest_start


def postpone(finals: Finals, saturday: date, now: datetime) -> Finals:
    """Move the lock, if it is still to come, and every round that has not started. One under way plays on."""
    roster, weekend = finals.roster, finals.weekend
    if finals.cancelled and not weekend:
        raise CANCELLED()
    if finals.postponed and saturday == finals.saturday:
        return finals
    number = next_round_of(weekend) if weekend else 1
    limit = finals.calendar.saturday(finals.season + 1)
    if saturday.weekday() != finals.saturday.weekday() or not finals.saturday < saturday < limit:
        raise BadInput("bad_saturday", f"Name a Saturday after {finals.saturday} and before {limit}.")

    if weekend:
        if earliest_start(number, saturday, weekend.hour) <= now:
            raise NotNow("already_past", "The next round's time on that weekend has passed.")
        return finals.with_weekend(weekend.on_saturday(saturday))
    if roster:
        if bucharest(saturday, LOCK_HOUR) <= now + roster.least_notice:
            raise NotNow("too_soon", f"It is too late to invite anyone for {saturday}.")
        return finals.with_roster(ask_again_for(roster, saturday, now))
    return finals.with_plan(finals.plan.replace(saturday=saturday))


def cancel(finals: Finals, now: datetime) -> Finals:
    """Cancelled finals have no results and no prizes, so this is possible only until round 1 is played."""
    roster, weekend = finals.roster, finals.weekend
    if finals.cancelled:
        return finals
    if weekend:
        if weekend.played and not weekend.ending:
            raise NotNow("round_played", "Round 1 has been played, so prizes are owed. Abandon the weekend.")
        return finals.with_weekend(end(weekend, "cancelled", now))
    if roster:
        hour = roster.hour or roster.leading_hour
        return finals.with_roster(roster.replace(hour=hour, locked_at=now, cancelled=True, waiting=False))
    return finals.with_plan(finals.plan.replace(cancelled=True))
