"""The last 12 hours of any time to answer run only while we are up."""

from datetime import datetime

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.tournament.advance import advance
from chalicelib.tournament.outbox.mail import troubled
from chalicelib.tournament.probe import probe
from tests.support import operator, roster_week
from tests.support.faults import MINUTE, failing, mail_to, unreachable
from tests.support.roster_week import HOUR, SEASON, SECOND, at, players, text_of


def sweep(week, when=None, *, outage=False):
    week.clock.move_to(when or week.clock.now(), outage=outage)
    advance(week.system)
    return week


def down(week, start, end):
    return sweep(sweep(week, start), end, outage=True)


@pytest.fixture
def week(account):
    return sweep(roster_week.invited(account))


@pytest.mark.parametrize(
    ("start", "end", "closes"),
    [
        (at("mon", 10, 5), at("wed", 22, 5), at("thu", 10, 5)),
        (at("wed", 21), at("wed", 21, 30), at("wed", 22, 30)),
        (at("wed", 9), at("wed", 11), at("wed", 23)),
        (at("wed", 21, 58), at("wed", 22, 3), at("wed", 22, 5)),
        (at("mon", 11), at("wed", 10), at("wed", 22)),
        (at("wed", 21), at("wed", 21, 5) - SECOND, at("wed", 22)),
    ],
)
def test_the_vote_gets_back_what_an_outage_took(week, start, end, closes):
    week.confirm("p01")
    week.decline("p02")
    down(week, start, end)
    assert week.mailed("extension") == (players(1, 18) if closes != at("wed", 22) else [])
    assert sweep(week, closes - SECOND).confirm("p03").deadline == closes
    assert sweep(week, closes).holding("confirmed") == ["p01", "p03"]
    assert week.holding("invited") == []


def test_two_outages_add_up_and_status_says_what_each_moved(week, runtime):
    down(week, at("wed", 12), at("wed", 13))
    down(week, at("wed", 22, 30), at("thu", 1))
    assert "Thursday, 2 April, 01:30" in text_of(week.last_mail_to("p01"))
    assert runtime.invoke("ops", {"action": "status"})["outages"] == [
        "Wed 2026-04-01 12:00 to Wed 2026-04-01 13:00. Season 3's vote closes on Wed 2026-04-01 23:00.",
        "Wed 2026-04-01 22:30 to Thu 2026-04-02 01:00. Season 3's vote closes on Thu 2026-04-02 01:30.",
    ]


def test_a_player_or_an_operator_who_comes_before_the_first_sweep_finds_the_vote_open(week, api):
    sweep(week, at("mon", 10, 5)).clock.move_to(at("wed", 22, 5), outage=True)
    seat = api("GET", "/v1/me", player="p01").json["seat"]
    assert (seat["state"], datetime.fromisoformat(seat["deadline"])) == ("invited", at("thu", 10, 5))
    assert api("GET", "/v1/seasons/3/roster").json["hour"] is None
    assert week.confirm("p01").deadline == at("thu", 10, 5)
    operator.extend_deadline(week.system, SEASON, at("thu", 20))
    assert sweep(week).seat("p02").deadline == at("thu", 20)
    assert week.mailed("extension") == players(1, 18)


def test_an_offer_gets_its_time_back_and_the_lock_waits_for_it(account, runtime):
    week = sweep(roster_week.two_on_offer(account))
    down(week, at("thu", 8), at("thu", 20))
    assert (week.holding("offered"), week.seat("p19").deadline) == (["p19", "p20"], at("thu", 22))
    assert "Thursday, 2 April, 22:00" in text_of(week.last_mail_to("p19"))
    down(week, at("thu", 21), at("sat", 11, 30))
    assert week.seat("p19").deadline == week.roster.locks_at == at("sat", 12, 30)
    assert not sweep(week, at("sat", 12)).roster.locked
    assert sweep(week, at("sat", 12, 30)).roster.locked_at == at("sat", 12, 30)
    assert week.holding("expired") == players(17, 20)


def test_a_reserve_whose_offer_an_outage_covered_until_after_noon_still_gets_the_seat(account, runtime):
    week = sweep(roster_week.two_on_offer(account))
    week.confirm("p19", "p20")
    sweep(week, at("fri", 23)).decline("p01")
    down(sweep(week), at("fri", 23, 5), at("sat", 12, 10))
    assert week.seat("p21").deadline == at("sat", 16), "two hours before round 1"
    assert "Saturday, 4 April, 16:00" in text_of(week.last_mail_to("p21"))

    week.decline("p02")
    assert (week.holding("offered"), week.seat("p22").state) == (["p21"], "none"), "no offer after noon"
    with pytest.raises(NotNow, match="after noon"):
        operator.reinstate(week.system, SEASON, "p17")
    sweep(week, at("sat", 13)).confirm("p21")
    assert (week.roster.locked_at, week.seat("p21").state) == (at("sat", 13), "confirmed")
    assert "p21" not in week.mailed("expiry")


def test_the_lock_waits_out_an_outage_only_until_two_hours_before_play(account, runtime):
    week = sweep(roster_week.two_on_offer(account))
    with unreachable(week.system, week.system.settings.web_url):
        assert not sweep(sweep(week, at("wed", 23)), at("sat", 16) - SECOND).roster.locked
        roster = sweep(week, at("sat", 16)).roster
    assert (roster.claim_of("p19").state, roster.locked_at) == ("expired", at("sat", 16))


def test_a_cached_answer_to_the_probe_is_no_proof_that_we_are_up(week, runtime):
    sweep(week, at("wed", 21))
    reach, url = week.system.reach, f"{week.system.settings.web_url}/v1/health"
    cached = reach(url)
    week.system.reach = lambda url: cached
    assert sweep(sweep(week, at("wed", 21, 1)), at("wed", 22)).roster.voting
    week.system.reach = reach
    assert sweep(week, at("wed", 22, 1)).seat("p01").deadline == at("wed", 23)


def test_a_vote_that_would_pass_the_lock_holds_the_weekend(week):
    down(week, at("wed", 9), at("sat", 1))
    assert (week.roster.waiting, week.holding("invited")) == (True, players(1, 18))
    assert not sweep(week, at("sun", 12)).roster.locked


def test_a_broken_front_door_is_an_outage_although_the_sweep_runs(week):
    sweep(week, at("wed", 21, 57))
    with unreachable(week.system, week.system.settings.web_url):
        for minute in (0, 1, 2, 30):
            assert sweep(week, at("wed", 22, minute) - 2 * MINUTE).roster.voting
    assert sweep(week, at("wed", 22, 58)).seat("p01").deadline == at("wed", 23)


def test_s3_being_down_is_an_outage_since_no_invitation_can_be_shown(week, runtime):
    with failing(runtime.account, lambda call: call.service == "s3"):
        week.clock.move_to(at("wed", 21))
        probe(week.system)
    assert sweep(week, at("wed", 21, 30)).seat("p01").deadline == at("wed", 22, 30)


def test_a_broken_probe_rings_and_an_operator_can_overrule_it(week, runtime):
    def ops(action, **fields):
        return runtime.invoke("ops", {"action": action, **fields})

    with unreachable(week.system, week.system.settings.web_url):
        sweep(sweep(week, at("tue", 9)), at("tue", 10))
        assert any("The probe fails at the API" in line for line in ops("status")["stuck"])
        declared = ops("declare-up", until=at("thu", 0).isoformat(), reason="it is DNS", confirm=True)
        assert declared["outcome"] == "done"
        assert not sweep(week, at("wed", 22)).roster.voting
        assert any("declared up until" in line for line in ops("status")["stuck"])


@pytest.mark.parametrize("sandbox", [False, True], ids=["every mail", "all but the simulator's"])
def test_no_seat_is_lost_while_ses_rejects_all_mail(account, sandbox):
    week = roster_week.played(account)
    with failing(account, mail_to(*(players(1, 24) if sandbox else ())), "MessageRejected"):
        for moment in [at("mon", 10, minute) for minute in range(8)] + [at("wed", 22), at("thu", 8)]:
            assert sweep(week, moment).holding("invited") == players(1, 18)
    assert sweep(week, at("thu", 9)).mailed("invitation") == players(1, 18)
    assert week.seat("p01").deadline == at("thu", 21)


@pytest.mark.parametrize("code", ["MessageRejected", "LimitExceededException"])
def test_one_player_s_unsendable_mail_holds_up_nobody_else(account, code):
    week = roster_week.played(account)
    with failing(account, mail_to("p01", "p19"), code):
        for minute in (0, 1, 2, 15):
            sweep(week, at("mon", 10, minute))
        assert {mail.player_id for mail in troubled(week.system)} == {"p01"}
        assert week.confirm(*players(2, 18)).deadline == at("wed", 22)
        for minute in (0, 1, 2, 15):
            assert sweep(week, at("wed", 22, minute)).holding("offered") == ["p19"]
        assert sweep(week, at("wed", 22, 15) + 12 * HOUR).holding("offered") == ["p20"]


def test_withdrawing_the_one_untold_invitee_lets_the_vote_close(account):
    week = roster_week.played(account)
    with failing(account, mail_to("p01"), "LimitExceededException"):
        sweep(week, at("mon", 10)).confirm(*players(2, 18))
        week.wake(at("sat", 1), mail=False)
    assert week.roster.waiting
    operator.withdraw(week.system, SEASON, "p01")
    assert sweep(week).holding("offered") == ["p19"]
