"""The stored roster. Every change first catches up with the clock, and carries what it owes."""

from collections.abc import Callable, Iterator
from datetime import datetime

from chalicelib.core.aws.store import Key, Write
from chalicelib.core.system import System
from chalicelib.tournament.outbox.mail import mail_id, owe_mail, records_of
from chalicelib.tournament.outbox.notices import Invited, Offered, owe_notice
from chalicelib.tournament.players.flags import flags_of
from chalicelib.tournament.qualifying.service import final_order
from chalicelib.tournament.roster import deadlines
from chalicelib.tournament.roster.answers import NO_ROSTER
from chalicelib.tournament.roster.mail_due import call_to_answer, news_of
from chalicelib.tournament.roster.model import SEATS, Roster

Act = Callable[[Roster, datetime], Roster]


def roster_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "ROSTER")


def load_roster(system: System, season: int) -> Roster | None:
    return system.store.load(roster_key(season), Roster)


def change_roster(
    system: System, season: int, act: Act = lambda roster, now: roster, *, first: Roster | None = None
) -> Roster:
    """Enforce what is due, apply `act`, and offer the seats that are then free: all in one write."""

    def decide(stored: Roster | None) -> tuple[Roster, list[Write]]:
        now = system.now()
        roster = stored or first
        if roster is None:
            raise NO_ROSTER(f"Season {season}'s invitations have not gone out yet.")
        before = _caught_up(system, roster, now)
        roster = act(before, now)
        if roster != before:  # Or the last untold invitee's answer would take back a deadline on show.
            roster = roster.but(vote_closes_at=max(roster.vote_closes_at, before.vote_deadline(now)))
        roster = deadlines.offer_free_seats(roster, _reserves(system, roster, now), now)
        roster = deadlines.remind(roster, now)
        return roster, owed_by(stored, roster, now)

    return system.store.change(roster_key(season), Roster, decide)


def owed_by(before: Roster | None, after: Roster, now: datetime) -> list[Write]:
    """At most 18 mails to seat holders, 18 offers and 18 notices: well inside one transaction."""
    fresh = news_of(after) - news_of(before)
    writes = [owe_mail(kind, after.season, player, now, occasion) for kind, player, occasion in sorted(fresh)]
    for claim in after.claims:
        if call_to_answer(after, claim) in fresh:
            deadline = after.deadline_of(claim, now)
            notice = Invited if claim.invitee else Offered
            writes.append(
                owe_notice(
                    notice(player_id=claim.player_id, season=after.season, deadline=deadline), deadline
                )
            )
    return writes


def _caught_up(system: System, roster: Roster, now: datetime) -> Roster:
    if roster.locked or roster.waiting:
        return roster
    roster = deadlines.start_clocks(roster, _told(system, roster))
    watched = roster.claims if roster.voting else roster.holders
    roster = deadlines.apply_flags(roster, flags_of(system, [claim.player_id for claim in watched]), now)
    return deadlines.as_of(roster, now)


def _told(system: System, roster: Roster) -> dict[str, datetime]:
    """A mail that can never arrive counts too: a bad address holds nobody up, and the banner shows."""
    calls = (call_to_answer(roster, claim) for claim in roster.untold)
    mails = records_of(system, (mail_id(kind, roster.season, who, occasion) for kind, who, occasion in calls))
    return {m.player_id: m.tried_at for m in mails.values() if m.state != "owed" and m.tried_at}


def _reserves(system: System, roster: Roster, now: datetime) -> Iterator[tuple[int, str]]:
    passed = roster.reached
    while page := final_order(system, roster.season, passed, 2 * SEATS):
        flags = flags_of(system, page)
        for place, player_id in enumerate(page, start=passed + 1):
            if not flags[player_id].at(now):
                yield place, player_id
        passed += len(page)
