"""The one way to change the finals, and the use cases that take it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.seasons import invitations_at, rules_of, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, transact
from chalicelib.core.values import Document
from chalicelib.tournament.finals.catch_up import Actor, Facts, catch_up, invite
from chalicelib.tournament.finals.model import Finals
from chalicelib.tournament.finals.news.owing import news_owed, request_for_answer
from chalicelib.tournament.finals.roster import amendments, answers, corrections, deadlines
from chalicelib.tournament.finals.roster.answers import NO_ROSTER, RosterStatus, seat_of
from chalicelib.tournament.finals.roster.model import SEATS, Roster
from chalicelib.tournament.finals.store import finals_in, finals_keys, load_finals, roster_key
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outages.store import note_effect, uptime_of
from chalicelib.tournament.outbox.mail import records_of
from chalicelib.tournament.players.accounts import accounts_of
from chalicelib.tournament.qualifying.published import head_of
from chalicelib.tournament.qualifying.service import final_count, final_order, final_place

Command = Callable[[Finals], Finals]


def change_finals(
    work: UnitOfWork, season: int, command: Command = lambda finals: finals, *, actor: Actor = "schedule"
) -> Finals:
    """Load the finals, bring them up to now, apply the command, and add the result and its news to `work`.

    Every player's answer, sweep, workflow step and operator's action comes through here.
    """
    keys = finals_keys(season)
    stored = finals_in(work.system, season, work.get_many(keys))
    current = _bring_up_to_now(work, stored, actor)
    changed = command(current)
    if changed != current:
        changed = _bring_up_to_now(work, changed, actor)  # For example, offer a seat that has come free.
        if actor == "operator" and current.weekend and changed.weekend:
            # The execution in Step Functions follows the old timetable, so a new one must replace it.
            changed = changed.with_weekend(changed.weekend.with_next_attempt(work.now))
    if changed != stored:
        parts = zip(keys, _parts(stored), _parts(changed), strict=True)
        for key, before, after in parts:
            if after and after != before:
                work.save(key, after)
            work.require_unchanged(key)
        work.add(*news_owed(stored, changed, work.now))
    return changed


def change_roster(
    work: UnitOfWork, season: int, command: Callable[[Roster], Roster], *, actor: Actor
) -> Roster:
    def on_roster(finals: Finals) -> Finals:
        if finals.roster is None:
            raise NO_ROSTER(f"Season {season}'s invitations have not gone out yet.")
        return finals.with_roster(command(finals.roster))

    roster = change_finals(work, season, on_roster, actor=actor).roster
    assert roster
    return roster


def change_weekend(
    work: UnitOfWork, season: int, command: Callable[[Weekend], Weekend], *, actor: Actor = "schedule"
) -> Weekend:
    def on_weekend(finals: Finals) -> Finals:
        if finals.weekend is None:
            raise NotNow("no_weekend", f"Season {season} has no weekend until its roster locks.")
        return finals.with_weekend(command(finals.weekend))

    weekend = change_finals(work, season, on_weekend, actor=actor).weekend
    assert weekend
    return weekend


def current_finals(system: System, season: int, actor: Actor = "operator") -> Finals:
    """Return the finals as a change by this actor would find them now. Nothing is stored."""
    return change_finals(UnitOfWork(system), season, actor=actor)


def advance(system: System, season: int) -> None:
    """Do what is due, and schedule another sweep at the roster's next deadline."""
    roster = transact(system, change_finals, season).roster
    if roster and (when := deadlines.next_wake_up(roster, system.now())):
        system.wake_at(when)


def confirm(work: UnitOfWork, season: int, player_id: str, hour: int | None) -> RosterStatus:
    return _answer(work, season, player_id, lambda roster: answers.confirm(roster, player_id, hour))


def decline(work: UnitOfWork, season: int, player_id: str, *, unless_final: bool) -> RosterStatus:
    return _answer(
        work, season, player_id, lambda roster: answers.decline(roster, player_id, unless_final=unless_final)
    )


def withdraw(work: UnitOfWork, season: int, player_id: str) -> None:
    place = final_place(work.system, season, player_id)
    change_roster(
        work, season, lambda r: amendments.withdraw(r, player_id, place, work.now), actor="operator"
    )


def reinstate(work: UnitOfWork, season: int, player_id: str) -> None:
    account, place = accounts_of(work, [player_id])[player_id], final_place(work.system, season, player_id)
    if not (place or account.known):
        raise NotFound("no_such_player", "The game has told us of no player with that id.")
    if account.erased_at:
        raise NotNow("erased", "That player stands erased.")
    if account.flags.at(work.now):
        raise NotNow("flagged", "That player is flagged. Void or lift the flag first.")
    place = place or max(final_count(work.system, season), SEATS) + 1
    change_roster(
        work, season, lambda r: amendments.reinstate(r, player_id, place, work.now), actor="operator"
    )


def can_be_corrected(system: System, season: int) -> bool:
    roster = load_finals(system, season, cached=True).roster
    is_over = roster and (roster.locked or not roster.voting)
    return head_of(system, season, cached=True).final and not is_over


def follow_correction(work: UnitOfWork, season: int, order: Sequence[str]) -> None:
    """Invite the top of the corrected standings, which the same unit of work stores."""
    change_roster(work, season, lambda r: corrections.correct(r, order, work.now), actor="operator")
    work.require_unchanged(roster_key(season))  # Even if nobody moves, the vote must still be open.


def _answer(
    work: UnitOfWork, season: int, player_id: str, answer: Callable[[Roster], Roster]
) -> RosterStatus:
    def command(before: Roster) -> Roster:
        after = answer(before)
        if after == before:
            return before
        claim = after.claim_of(player_id)
        if claim and before.postponed and before.claim_of(player_id) in before.untold:
            # The invitation with the new date will now be dropped, so another mail must give that date.
            after = after.with_claims(claim.replace(answered_before_move=True))
        # An unsent invitation keeps the vote open. An answer must not shorten the deadline that others saw.
        return after.replace(vote_closes_at=before.vote_deadline(work.now))

    return seat_of(change_roster(work, season, command, actor="player"), player_id, work.now)


def _parts(finals: Finals) -> tuple[Document | None, ...]:
    return finals.plan, finals.roster, finals.weekend


def _bring_up_to_now(work: UnitOfWork, finals: Finals, actor: Actor) -> Finals:
    """Read the facts that the rules need, and apply the rules."""
    system, season = work.system, finals.season
    if (
        finals.roster is None
        and season < running_season(system)
        and work.now >= invitations_at(system, season)
    ):
        top = final_order(system, season, 0, SEATS)
        if top is not None:
            finals = invite(finals, top, rules_of(system, season), work.now)
    if finals.roster is None or finals.weekend:
        return finals
    finals, effects = catch_up(finals, _read_facts(work, finals.roster), work.now, actor)
    work.add(*map(note_effect, effects))
    return finals


def _read_facts(work: UnitOfWork, roster: Roster) -> Facts:
    claims = roster.claims if roster.voting else roster.holders
    players = [each.player_id for each in claims] + [each.player_id for each in roster.first_reserves]
    return Facts(
        uptime=uptime_of(work.system),
        told_at=_read_told_at(work.system, roster),
        accounts=accounts_of(work, players),
        reserves=_read_reserves(work, roster),
    )


def _read_told_at(system: System, roster: Roster) -> dict[str, datetime]:
    """A mail that can never arrive counts as sent, so that one bad address holds up nobody else."""
    mails = records_of(system, (request_for_answer(roster, claim) for claim in roster.untold))
    return {mail.player_id: mail.done_at for mail in mails.values() if mail.done_at}


def _read_reserves(work: UnitOfWork, roster: Roster) -> Iterator[tuple[int, str]]:
    """This is a generator, so the standings are read only as far as there are free seats to fill."""
    passed = roster.reached
    while page := final_order(work.system, roster.season, passed, 2 * SEATS):
        accounts = accounts_of(work, page)
        for place, player_id in enumerate(page, start=passed + 1):
            if accounts[player_id].may_sit(work.now):
                yield place, player_id
        passed += len(page)
