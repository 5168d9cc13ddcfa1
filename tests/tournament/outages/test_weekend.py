"""The server plays nobody's seat at a time that they were not told."""

import pytest

from chalicelib.core.unit_of_work import transact
from chalicelib.local.sandbox import opened
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.finals.service import change_weekend
from chalicelib.tournament.finals.weekend.transitions import scored
from chalicelib.tournament.outbox.mail import mail_id
from chalicelib.tournament.probe import probe
from chalicelib.tournament.workflow.delays import give_a_new_time
from tests.support.faults import MINUTE, failing, mail_to, unreachable
from tests.support.saved_states import reach_once


@pytest.fixture
def finals(masters):
    """Saturday 11:00, with two humans confirmed for 18:00."""
    reach_once(masters.runtime.account, "an hour before the lock", lambda: masters.invite(2).run_to(0, 11))
    return masters


def last_mail(masters, player="p01"):
    mails = map(opened, masters.runtime.account.sent_mail())
    return [mail for mail in mails if mail["to"].startswith(player)][-1]["text"]


def own_table(masters, number=1):
    return load_table(masters.system, masters.weekend.round(number).table_of("p01").id)


def down(masters, start, end):
    masters.run_to(*start)
    masters.runtime.be_down_until(masters.at(*end))


def test_a_weekend_that_we_slept_through_is_played_the_next(finals, ops):
    finals.runtime.be_down_until(finals.at(2, 3))
    assert "Saturday, 11 April, 18:00" in last_mail(finals)
    assert "round 1 starts on Sat 2026-04-11 18:00" in ops("status")["outages"][0]
    assert not finals.run_to(7, 17, 59).rounds[0].begun
    assert (finals.rewards(), finals.get("roster").json["saturday"]) == ([], "2026-04-11")
    assert finals.run_to(9).rounds[0].started_at == finals.at(7, 18)
    assert finals.verified_record()["state"] == "completed"


@pytest.mark.parametrize(
    ("action", "fields", "state"),
    [("cancel", {}, "cancelled"), ("postpone", {"saturday": "2026-04-18"}, "scheduled")],
)
def test_an_operator_who_comes_before_the_first_sweep_is_obeyed(finals, ops, action, fields, state):
    finals.clock.move_to(finals.at(2, 3), outage=True)
    assert ops(action, season=3, **fields)["outcome"] == "done"
    assert finals.run_to(14, 17).state == state
    assert finals.get("roster").json["locked"]


@pytest.mark.parametrize(
    ("back", "starts"),
    [((0, 18), (0, 18)), ((0, 18, 2), (0, 18, 17)), ((0, 20, 45), (0, 21)), ((0, 20, 46), (7, 18))],
)
def test_a_delayed_round_starts_a_quarter_of_an_hour_after_we_are_back(finals, back, starts):
    notices = finals.notices()
    down(finals, (0, 17, 30), back)
    assert finals.run_to(*starts).rounds[0].started_at == finals.at(*starts)
    told = {notice["player_id"] for notice in notices if notice.get("reason") == "outage"}
    assert told == (set() if starts == (0, 18) else {"p01", "p02"})
    assert f"{starts[1]}:{(*starts, 0)[2]:02}" in last_mail(finals)


def test_one_delay_after_another_adds_up(finals):
    down(finals, (0, 17, 30), (0, 20))
    down(finals, (0, 20, 5), (0, 21))
    assert finals.weekend.starts_at(1) == finals.at(7, 18)


@pytest.mark.parametrize(("back", "goes_on"), [((0, 18, 30), (0, 18, 45)), ((0, 23), (7, 18))])
def test_a_stopped_table_goes_on_from_the_same_move(finals, back, goes_on):
    finals.run_to(0, 18, 3.3)
    before = own_table(finals)
    assert 0 < len(before.moves) < 54
    finals.runtime.be_down_until(finals.at(*back))
    assert "goes on from the move where it stopped" in last_mail(finals)
    finals.runtime.run_until(finals.at(*goes_on) - MINUTE)
    assert (open_tables(finals.system), finals.get("finals").json["state"]) == ([], "running")
    finals.runtime.run_until(finals.at(*goes_on) + 2 * MINUTE)
    table = own_table(finals)
    assert (table.moves, table.waiting_until) == (before.moves, finals.at(*goes_on) + 3 * MINUTE)
    assert finals.run_to(9).settled
    assert own_table(finals).moves[: len(before.moves)] == before.moves
    assert finals.verified_record()["state"] == "completed"


def test_no_engine_runs_for_the_week_that_a_stopped_table_waits(finals):
    down(finals, (0, 18, 3.3), (0, 23))
    assert finals.engine_tasks() == 0


def test_a_broken_load_balancer_keeps_the_server_from_playing(finals):
    finals.run_to(0, 17, 58)
    with unreachable(finals.system, finals.system.settings.engine_url):
        for minutes in (-1, 0, 10, 30):
            finals.run_to(0, 18, minutes)
        assert own_table(finals).moves == ()
    assert finals.run_to(0, 18, 31).starts_at(1) == finals.at(0, 18, 46)


def test_a_round_that_step_functions_starts_late_is_not_played_unannounced(finals):
    finals.run_to(0, 17)
    finals.runtime.strict = False
    invoke = finals.runtime.invoke

    def without_steps(handler, event):
        assert handler != "step"
        return invoke(handler, event)

    finals.runtime.invoke = without_steps
    finals.run_to(0, 18, 6)
    finals.runtime.invoke = invoke
    started_at = finals.run_to(0, 19).rounds[0].started_at
    assert started_at >= finals.at(0, 18, 20)
    assert f"18:{started_at.minute}" in last_mail(finals)


def test_a_new_time_that_cannot_be_mailed_is_not_kept(finals):
    with failing(finals.runtime.account, mail_to(), "SendingPausedException"):
        down(finals, (0, 17, 30), (0, 18, 30))
        assert not finals.run_to(0, 19).rounds[0].begun
    finals.run_to(0, 19, 5)
    started_at = finals.run_to(0, 20).rounds[0].started_at
    assert f"19:{started_at.minute}" in last_mail(finals)


def test_the_voted_hour_is_not_kept_if_it_could_never_be_mailed(masters):
    masters.invite(2)
    with failing(masters.runtime.account, mail_to(), "SendingPausedException"):
        masters.run_to(0, 17, 45)
        assert not masters.run_to(0, 18, 10).rounds[0].begun


def test_one_finalist_s_unsendable_mail_puts_off_nobody_s_round(finals):
    with failing(finals.runtime.account, mail_to("p01"), "LimitExceededException"):
        down(finals, (0, 17, 30), (0, 18, 30))
        assert finals.run_to(0, 18, 45).rounds[0].started_at == finals.at(0, 18, 45)


def test_what_would_meet_the_next_season_s_finals_waits_for_an_operator(finals, ops):
    ops("postpone", season=3, saturday="2026-04-25")
    down(finals, (22, 17), (22, 23))
    assert "we will tell you the new time" in last_mail(finals)
    assert finals.get("finals").json["on_hold"]
    assert finals.runtime.request("GET", "/v1/me", player="p01").json["seat"]["phase"] == "on_hold"
    assert any("held weekend" in line for line in ops("status")["stuck"])
    assert (len(finals.run_to(29, 23).played), finals.engine_tasks()) == (2, 0)
    assert ops("abandon", season=3)["outcome"] == "done"
    assert finals.verified_record()["state"] == "abandoned"


def test_a_stopped_round_can_be_replayed_but_not_the_round_before(finals, ops):
    down(finals, (0, 19, 23.3), (0, 19, 40))
    assert ops("replay-round", season=3, round=1)["error"]["code"] == "next_started"
    stopped = own_table(finals, 2).id
    assert ops("replay-round", season=3, round=2)["outcome"] == "done"
    assert load_table(finals.system, stopped).closed
    assert finals.run_to(2).settled


def test_a_delay_before_a_round_and_a_stop_in_it_add_up(finals):
    down(finals, (0, 17, 30), (0, 20, 30))
    down(finals, (0, 20, 48.3), (0, 21, 30))
    assert finals.weekend.starts_at(1) == finals.at(7, 18)


def test_an_outage_leaves_alone_the_time_that_an_operator_gave_the_next_round(finals, ops):
    finals.run_to(0, 18, 1)
    ops("reschedule", season=3, to=finals.at(0, 22).isoformat())
    down(finals, (0, 18, 2), (0, 18, 20))
    assert all(time in last_mail(finals) for time in ("18:35", "22:00"))
    assert finals.run_to(0, 23).starts_at(2) == finals.at(0, 22)


def test_a_round_that_an_operator_put_on_a_weekday_moves_to_the_coming_weekend(finals, ops):
    finals.run_to(0, 13)
    ops("reschedule", season=3, to=finals.at(2, 10).isoformat())
    down(finals, (2, 9), (2, 15))
    assert "Saturday, 11 April, 18:00" in last_mail(finals)
    assert finals.run_to(9).rounds[0].started_at == finals.at(7, 18)
    assert finals.verified_record()["state"] == "completed"


@pytest.mark.parametrize("action", ["postpone", "reschedule"])
def test_a_stopped_round_joins_the_rounds_that_an_operator_had_moved(finals, ops, action):
    finals.run_to(0, 19, 21)
    fields = {"saturday": "2026-04-11"} if action == "postpone" else {"to": finals.at(2, 10).isoformat()}
    assert ops(action, season=3, **fields)["outcome"] == "done"
    down(finals, (0, 19, 22), (1, 3))
    assert [finals.weekend.starts_at(number) for number in (2, 3)] == [finals.at(7, 19, 20), finals.at(8, 18)]
    assert all(day in last_mail(finals) for day in ("11 April", "12 April"))
    assert finals.run_to(9).settled


@pytest.mark.parametrize(("back", "starts"), [((0, 19, 40), (0, 19, 56)), ((1, 3), (7, 19, 20))])
def test_a_table_that_plays_on_after_an_outage_brings_no_round_unannounced(finals, back, starts):
    """Its own players are there, but those of the other tables have gone."""

    def end_the_round(weekend):
        for table_id in weekend.under_way.unscored:
            weekend = scored(weekend, table_id, range(6), range(6), finals.clock.now())
        return weekend

    finals.run_to(0, 18, 1)
    finals.clock.move_to(finals.at(*back), outage=True)
    probe(finals.system)
    finals.clock.move_to(finals.at(*back) + MINUTE)
    transact(finals.system, change_weekend, 3, end_the_round)
    assert transact(finals.system, give_a_new_time, 3).starts_at(2) == finals.at(*starts)


def test_a_resent_start_mail_that_ses_throttles_is_no_outage(finals, ops):
    finals.run_to(0, 17)
    with failing(finals.runtime.account, mail_to(), "TooManyRequestsException"):
        start_mail = mail_id("start", 3, "p01", str(finals.saturday))
        assert ops("resend-mail", mail_id=start_mail)["outcome"] == "done"
        for minute in (*range(44, 52), 59, 60):
            finals.clock.move_to(finals.at(0, 17, minute))
            finals.runtime.invoke("advance", {})
        assert finals.run_to(0, 18, 1).round(1).started_at == finals.at(0, 18)
    assert ops("status")["outages"] == []


def test_a_fault_that_becomes_an_outage_just_after_the_start_gives_the_round_a_new_time(finals):
    finals.run_to(0, 17, 55)
    with unreachable(finals.system, finals.system.settings.engine_url):
        finals.run_to(0, 17, 55.5)
        assert finals.run_to(0, 18).rounds[0].begun
    assert finals.run_to(0, 18, 0.75).starts_at(1) >= finals.at(0, 18, 15)
