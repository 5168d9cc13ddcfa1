from datetime import date

import pytest

from chalicelib.core.errors import BadInput, NotFound, NotNow
from chalicelib.tournament.finals.store import roster_key
from tests.support import operator
from tests.support.roster_week import NEXT_SATURDAY, SATURDAY, SEASON, at, played, players, text_of


def twice(week, action, *arguments):
    action(week.system, SEASON, *arguments)
    once = week.system.store.get(roster_key(SEASON))
    action(week.system, SEASON, *arguments)
    assert week.system.store.get(roster_key(SEASON)) == once
    return week.wake()


def test_an_extended_vote_stays_open_and_everyone_is_told_at_once(week):
    week.confirm(*players(1, 17))
    twice(week.wake(at("wed", 21)), operator.extend_deadline, at("thu", 6))
    assert (week.mailed("reminder"), week.mailed("extension")) == (["p18"], players(1, 18))
    assert "Thursday, 2 April, 06:00" in text_of(week.last_mail_to("p18"))
    assert week.wake(at("thu", 5)).confirm("p18").state == "confirmed"


def test_an_extended_offer_is_told_again(offering):
    twice(offering, operator.extend_deadline, at("fri", 10), "p19")
    assert "Friday, 3 April, 10:00" in text_of(offering.last_mail_to("p19"))
    assert offering.wake(at("fri", 9)).holding("offered") == ["p19", "p21"]


def test_no_extension_shortens_revives_or_passes_the_lock(offering):
    offering.decline("p20")
    for to, player, refusal, why in [
        (at("thu", 9), "p19", BadInput, "only move later"),
        (at("sat", 13), "p19", BadInput, "pass the lock"),
        (at("fri", 9), "p20", NotNow, "no longer open"),
        (at("fri", 9), "p01", NotFound, "no offer"),
        (at("fri", 9), None, NotNow, "vote has closed"),
    ]:
        with pytest.raises(refusal, match=why):
            operator.extend_deadline(offering.system, SEASON, to, player)


def test_a_withdrawn_invitee_has_no_vote_and_cannot_come_back(week):
    week.confirm("p01", hour=17)
    assert twice(week, operator.withdraw, "p01").roster.votes[17] == 0
    with pytest.raises(NotNow, match="withdrawn"):
        week.confirm("p01")


def test_a_withdrawn_reserve_is_passed_over(offering):
    assert twice(offering, operator.withdraw, "p21").seat("p23").reserves_ahead == 1
    assert twice(offering, operator.withdraw, "p01").holding("offered") == ["p19", "p20", "p22"]
    with pytest.raises(NotFound):
        operator.withdraw(offering.system, SEASON, "stranger")


def test_a_postponement_during_the_vote_is_told_to_everyone_once(week):
    week.confirm("p01")
    week.decline("p02")
    twice(week, operator.postpone, NEXT_SATURDAY).confirm("p03")
    assert week.wake().mailed("postponement") == ["p01", "p02"]
    assert week.mailed("invitation") == sorted(players(1, 18) + players(3, 18))
    assert week.wake(at("sat", 12)).roster.voting


def test_a_postponement_after_the_vote_keeps_the_hour_and_restarts_open_offers(offering):
    twice(offering.wake(at("thu", 9)), operator.postpone, NEXT_SATURDAY)
    assert offering.mailed("start") == sorted(players(1, 16) * 2)
    assert "Saturday, 11 April, 18:00" in text_of(offering.last_mail_to("p01"))
    assert offering.seat("p19").deadline == at("thu", 21)
    assert not offering.wake(at("sat", 12)).roster.locked
    assert offering.wake(at("sat", 12, weeks=1)).roster.locked


@pytest.mark.parametrize("day", [SATURDAY, date(2026, 4, 12), date(2026, 3, 28), date(2026, 5, 2)])
def test_a_postponement_is_by_whole_weeks_to_before_the_next_finals(week, day):
    with pytest.raises(BadInput, match="Name a Saturday"):
        operator.postpone(week.system, SEASON, day)


def test_a_cancellation_is_told_to_all_with_a_seat_or_an_offer(offering):
    assert twice(offering, operator.cancel).mailed("cancellation") == [*players(1, 16), "p19", "p20"]
    assert offering.seat("p19").state == "cancelled"
    for player in ("p01", "p19"):
        with pytest.raises(NotNow, match="cancelled"):
            offering.confirm(player)


def test_the_lock_ends_an_operator_s_changes_to_the_roster_by_the_clock(offering):
    offering.clock.move_to(at("sat", 12))
    for action, *arguments in [(operator.withdraw, "p01"), (operator.extend_deadline, at("sat", 13))]:
        with pytest.raises(NotNow, match="locked"):
            action(offering.system, SEASON, *arguments)


def test_a_player_invited_late_has_12_hours_of_their_own_and_nobody_elses_deadline_moves(week):
    week.confirm(*players(1, 16), hour=17)
    operator.withdraw(week.wake(at("wed", 21)).system, SEASON, "p18")
    operator.reinstate(week.system, SEASON, "p23")
    assert (week.seat("p17").deadline, week.seat("p23").deadline) == (at("wed", 22), at("thu", 9))
    assert "Thursday, 2 April, 09:00" in text_of(week.wake().last_mail_to("p23"))

    week.wake(at("wed", 22))
    assert (week.roster.hour, week.holding("offered"), week.mailed("extension")) == (17, ["p19"], [])
    assert week.seat("p23").actions == ("confirm", "decline")
    assert week.wake(at("thu", 8, 59)).confirm("p23", hour=19).vote is None


def test_a_late_invitation_that_runs_out_goes_to_the_next_reserve(week):
    week.confirm(*players(1, 17))
    operator.withdraw(week.wake(at("wed", 21)).system, SEASON, "p18")
    operator.reinstate(week.system, SEASON, "p23")
    week.wake().wake(at("thu", 9))
    assert (week.holding("expired"), week.holding("offered")) == (["p23"], ["p19"])


def test_a_seat_that_comes_free_goes_to_whoever_was_reinstated_first(week):
    operator.reinstate(week.system, SEASON, "p24")
    assert week.seat("p24").reserves_ahead == 0
    operator.withdraw(week.system, SEASON, "p18")
    operator.reinstate(week.system, SEASON, "p23")
    assert (week.seat("p24").state, week.seat("p23").state) == ("invited", "reserve")


def test_an_invitee_who_answers_before_the_new_invitation_leaves_still_hears_of_the_postponement(week):
    operator.postpone(week.system, SEASON, NEXT_SATURDAY)
    week.confirm("p01")
    assert week.wake().mailed("postponement") == ["p01"]
    assert "11 April" in text_of(week.last_mail_to("p01"))


def test_the_minute_that_a_late_postponements_mail_takes_is_not_announced_as_more_time(account):
    week = played(account)
    week.wake(at("thu", 9, weeks=1), mail=False)
    operator.postpone(week.system, SEASON, NEXT_SATURDAY)
    week.wake(at("thu", 9, 1, weeks=1))
    assert (week.roster.vote_closes_at, week.roster.vote_extended_at) == (at("thu", 21, 1, weeks=1), None)
