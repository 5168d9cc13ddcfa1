"""Wake-ups and mail that come late, while players can still reach us."""

from datetime import timedelta

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.tournament.outbox.mail import troubled
from tests.support import operator
from tests.support.roster_week import NEXT_SATURDAY, SEASON, SECOND, Week, at, invited, players, text_of

PAUSED = "SendingPausedException"


@pytest.fixture(params=["no wake-up", "no mail"])
def out_until(request, season):
    """Invitations first go out at the given moment: nothing ran before it, or SES refused them."""

    def end_outage(moment):
        if request.param == "no mail":
            season.ses_error = PAUSED
            season.wake(at("mon", 10)).wake(moment - SECOND)
            season.ses_error = None
        return season.wake(moment)

    return end_outage


def test_invitations_with_twelve_hours_left_keep_the_usual_deadline(out_until):
    week = out_until(at("wed", 10))
    assert week.seat("p01").deadline == at("wed", 22)
    assert week.wake(at("wed", 11)).mailed("reminder") == []


def test_later_invitations_get_twelve_hours_and_the_vote_closes_then(out_until):
    week = out_until(at("thu", 15))
    assert "Friday, 3 April, 03:00" in text_of(week.last_mail_to("p01"))
    week.wake(at("fri", 3) - SECOND).confirm("p01", hour=19)
    assert week.holding("offered") == []
    assert week.wake(at("fri", 3), mail=False).roster.hour == 19
    assert week.seat("p19").deadline == at("fri", 15)


def test_invitations_may_run_right_up_to_the_lock(out_until):
    week = out_until(at("sat", 0))
    week.wake(at("sat", 12) - SECOND).confirm("p01")
    assert week.wake(at("sat", 12)).roster.locked
    assert week.mailed("offer") == []


@pytest.mark.parametrize("moment", [at("sat", 0) + SECOND, at("sun", 9)])
def test_invitations_that_would_pass_the_lock_wait_for_an_operator(out_until, moment):
    week = out_until(moment).wake(at("mon", 9, weeks=1))
    assert (week.roster.waiting, week.roster.locked, week.sent) == (True, False, [])
    assert week.seat("p01").actions == ()
    with pytest.raises(NotNow, match="new date"):
        week.confirm("p01")
    [stuck] = [step for step in week.roster_steps if not step.done]
    assert (stuck.what[:18], stuck.due_at) == ("postpone or cancel", at("sat", 0))

    operator.postpone(week.system, SEASON, NEXT_SATURDAY)
    assert week.wake().mailed("invitation") == players(1, 18)
    assert "Saturday, 11 April, 17:00" in text_of(week.last_mail_to("p01"))
    assert week.seat("p01").deadline == at("wed", 22, weeks=1)


def test_a_weekend_that_waits_can_be_cancelled(out_until):
    week = out_until(at("sun", 9))
    operator.cancel(week.system, SEASON)
    assert week.wake().mailed("cancellation") == players(1, 18)
    assert len(week.sent) == 18
    assert all(step.done for step in week.roster_steps)


def test_an_answer_from_the_banner_takes_back_no_deadline_on_show(account):
    week = Week(account, 2)
    week.ses_error = PAUSED
    week.wake(at("mon", 10)).confirm("p01")
    shown = week.wake(at("thu", 9)).seat("p01").deadline
    assert week.confirm("p02").deadline == shown == at("thu", 21)


def test_a_bad_address_holds_up_nobody_and_the_invitation_stands(account):
    week = Week(account, 19, p01={"email": None}, p02={"email": "ștefan@example.com"}).wake(at("mon", 10))
    assert week.mailed("invitation") == players(3, 18)
    assert {m.player_id: m.problem for m in troubled(week.system)} == {
        "p01": "NoAddress",
        "p02": "NoAddress",  # Intake left it out.
    }
    assert week.confirm("p01").state == "confirmed"
    assert week.wake(at("wed", 22), mail=False).holding("offered") == ["p19"]


def test_an_outage_over_the_vote_s_close_delays_offers_without_shortening_them(week):
    week.confirm(*players(1, 17))
    week.wake(at("fri", 6))
    assert week.mailed("reminder") == []
    assert week.holding("offered") == ["p19"]
    assert week.seat("p19").deadline == at("fri", 18)


def test_an_outage_over_an_offer_s_end_uses_up_no_later_reserve_s_turn(offering):
    assert offering.wake(at("fri", 20)).holding("offered") == ["p21", "p22"]


def test_an_offer_s_twelve_hours_start_when_its_mail_goes(week):
    week.confirm(*players(1, 17))
    week.ses_error = PAUSED
    assert week.wake(at("wed", 22)).wake(at("fri", 8)).holding("offered") == ["p19"]
    week.ses_error = None
    assert week.wake(at("fri", 9)).seat("p19").deadline == at("fri", 21)
    assert "Friday, 3 April, 21:00" in text_of(week.last_mail_to("p19"))


def test_a_late_lock_is_the_lock_of_noon_and_offers_nothing_more(offering):
    offering.confirm("p19")
    roster = offering.wake(at("sat", 15)).roster
    assert roster.locked_at == at("sat", 12)
    assert offering.holding("confirmed") == [*players(1, 16), "p19"]
    assert offering.mailed("offer") == ["p19", "p20"]


def test_an_offer_whose_mail_never_went_is_open_until_the_lock_and_then_unsent(week):
    week.confirm(*players(1, 16))
    week.ses_error = PAUSED
    week.wake(at("wed", 22)).wake(at("sat", 12) - SECOND).confirm("p19")
    week.ses_error = None
    assert week.wake(at("sat", 13)).roster.locked
    assert week.mailed("offer") == []
    assert week.mailed("start") == [*players(1, 16), "p19"]


def test_the_schedules_alone_run_the_week_to_the_second(runtime):
    week = invited(runtime.account).wake()
    week.confirm(*players(1, 17))
    runtime.run_until(at("thu", 11, 30), sweep=False)
    assert (week.mailed("reminder"), week.mailed("offer")) == (["p18"], ["p19", "p20"])
    week.decline("p20")
    runtime.run_until(at("fri", 10), sweep=False)
    offers = {claim.player_id: claim.since for claim in week.roster.claims if not claim.invitee}
    first, second = at("wed", 22), at("thu", 11, 30)
    twelve = timedelta(hours=12)
    assert offers == {"p19": first, "p20": first + twelve, "p21": second, "p22": second + twelve}
