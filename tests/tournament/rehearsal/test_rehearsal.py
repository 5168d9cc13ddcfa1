"""Rehearsals on the virtual clock, with real sockets."""

import re
from base64 import b64decode

import pytest

from chalicelib.core.formats import FIRST_REHEARSAL as N
from chalicelib.ops.health import troubles
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.rehearsal import spectator
from chalicelib.tournament.rehearsal.steps import STEPS
from tests.support.faults import MINUTE, failing, mail_to, unreachable
from tests.support.rehearsals import configure, with_sockets
from tests.support.roster_week import inbox, text_of
from tests.support.weekends import deployment


@pytest.fixture
def masters():
    with deployment() as masters, with_sockets(masters.runtime):
        masters.runtime.strict = False
        masters.run_to(-12, 9)
        yield masters


def rehearse(masters, **fields):
    return masters.runtime.invoke(
        "ops", {"action": "rehearse", "reason": "a test", "confirm": True, **fields}
    )


def wait(masters, minutes):
    masters.runtime.run_until(masters.clock.now() + minutes * MINUTE)
    return masters.runtime.invoke("look", {"action": "status"})["rehearsal"]


def alarm(masters):
    return troubles(masters.system)["FailedRehearsal"]


def verdicts(masters):
    return [each.verdict for each in load_rehearsals(masters.system).recent]


def stored(masters):
    system = masters.system
    items = system.client("dynamodb").scan(TableName=system.settings.table)["Items"]
    return {(item["pk"]["S"], item["sk"]["S"]) for item in items}


def public_screens(masters):
    paths = ["home", "winners", "players/p01", "seasons/current/finals", "seasons/current/standings"]
    replies = [masters.runtime.request("GET", f"/v1/{path}").json for path in paths]
    return [
        {key: reply[key] for key in reply.keys() - {"server_time", "as_of", "refresh_after"}}
        for reply in replies
    ]


def test_it_plays_a_whole_weekend_and_leaves_nothing_behind(masters):
    masters.sign_up(["p01", "p02", "p03"])
    wait(masters, 1)
    before, screens, account = stored(masters), public_screens(masters), masters.runtime.account
    to_ses = []
    masters.watch("SendEmail", to_ses.append)
    assert rehearse(masters, players="p01, p02")["outcome"] == "done"
    assert "under way" in wait(masters, 3.2)[0]
    assert (len(open_tables(masters.system)), masters.engine_tasks()) == (3, 2)
    assert public_screens(masters) == screens

    named, other = (masters.runtime.request("GET", "/v1/me", player=id_).json for id_ in ("p01", "p03"))
    seat = named["seat"]
    assert (seat["title"], seat["your_table"]["season"]) == ("You have a seat in the rehearsal", N)
    assert (named["seat_refresh_after"], other["seat"]["season"], other["seat"]["your_table"]) == (5, 3, None)
    home = masters.runtime.request("GET", "/v1/home", player="p01").json
    assert (home["your_table"], home["live_tables"]) == (seat["your_table"], [])

    letters = inbox(account)
    assert sorted(mail["To"] for mail in letters) == ["p01@example.com", "p02@example.com"]
    assert letters[0]["Subject"] == "Masters: You have a seat in the rehearsal"
    assert f"/#/weekend?season={N}" in text_of(letters[0])
    assert not list(letters[0].iter_attachments())
    [stand_ins] = [sent for sent in to_ses if "simulator" in str(sent.json["Destination"])]
    assert b"masters.ics" in b64decode(stand_ins.json["Content"]["Raw"]["Data"])
    called = [n["detail"]["player_id"] for n in account.notices if n["detail-type"] == "table_opens"]
    assert sorted(called) == ["p01", "p02"]

    status = wait(masters, 12)
    assert status[0].endswith(": passed.")
    assert [line.partition(": passed after")[0] for line in status[1:]] == list(STEPS)
    record = masters.runtime.request("GET", f"/v1/seasons/{N}/record").json
    assert (record["state"], len(record["rounds"]), record["results"]) == ("completed", 5, [])
    assert (alarm(masters), masters.rewards(), masters.engine_tasks()) == ([], [], 0)
    assert public_screens(masters) == screens
    assert masters.runtime.request("GET", "/v1/me", player="p01").json["seat"]["season"] == 3
    assert all("rehearsal" in mail["Subject"] for mail in inbox(account))

    wait(masters, 60)
    assert {pk if pk == "AUDIT" else sk for pk, sk in stored(masters) - before} == {"AUDIT", "REHEARSALS"}
    assert masters.runtime.request("GET", f"/v1/seasons/{N}/record").status == 404


def denied(operation):
    def matches(call):
        return call.operation == operation

    return lambda masters: failing(masters.runtime.account, matches, "AccessDeniedException")


FAULTS = {
    "the engine: no healthy task answers": lambda m: unreachable(m.system, m.system.settings.engine_url),
    "the engine: .*AccessDenied.*UpdateService": denied("UpdateService"),
    "the mail: .* was not sent .MessageRejected": lambda m: failing(
        m.runtime.account, mail_to(), "MessageRejected"
    ),
    "the state machine: .*AccessDenied.*StartExecution": denied("StartExecution"),
    "the state machine: the execution ended .*AccessDenied.*Encrypt": denied("Encrypt"),
    "round 1: .* has ended unreported": denied("SendTaskSuccess"),
    "the record: the execution ended .*PutObject": denied("PutObject"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_fails_at_the_step_that_a_fault_breaks_and_stops_all_that_it_began(masters, fault):
    rehearse(masters)
    with FAULTS[fault](masters):
        assert wait(masters, 15)[0].endswith(": failed.")
    [rung] = alarm(masters)
    assert re.match(f"Rehearsal {N} failed at {fault}", rung)
    wait(masters, 1)
    assert (open_tables(masters.system), masters.engine_tasks()) == ([], 0)
    assert "RUNNING" not in masters.executions()
    wait(masters, 60)
    assert not [key for key in stored(masters) if str(N) in str(key) or "MAIL" in str(key)]


def test_a_spectator_who_is_shown_another_game_fails_it_until_a_later_one_passes(masters, monkeypatch):
    view = spectator.table_view
    rehearse(masters)
    with monkeypatch.context() as patched:
        patched.setattr(spectator, "table_view", lambda table: view(table).replace(deal=9))
        patched.setattr("chalicelib.tournament.rehearsal.service.STEP_TIMEOUT", 2.5 * MINUTE)
        wait(masters, 5)
    rehearse(masters)
    assert "failed at the sockets" in alarm(masters)[0]
    wait(masters, 12)
    assert (verdicts(masters), alarm(masters)) == (["failed", "passed"], [])


def test_a_late_first_sweep_a_throttled_mail_and_a_restored_table_fail_nothing(masters):
    system = masters.system
    machine, used = system.settings.state_machine_arn, f"season-{N}-attempt-1"
    system.client("stepfunctions").start_execution(
        stateMachineArn=machine, name=used, input=f'{{"season": {N}, "attempt": 1}}'
    )
    masters.sign_up(["p01"])
    wait(masters, 1)
    rehearse(masters, players="p01")
    with unreachable(system, system.settings.engine_url):
        masters.runtime.be_down_until(masters.clock.now() + 30 * MINUTE)
    with failing(masters.runtime.account, mail_to(), "TooManyRequestsException"):
        assert "TooManyRequestsException" in wait(masters, 0)[2]
    assert wait(masters, 15)[0].endswith(": passed.")


def test_mail_that_a_rehearsal_still_owes_is_deleted_with_it(masters, monkeypatch):
    masters.sign_up(["p01"])
    rehearse(masters, players="p01")
    with denied("StartExecution")(masters), monkeypatch.context() as patched:
        patched.setattr("chalicelib.tournament.rehearsal.service.stop", lambda *_: 1 / 0)
        wait(masters, 75)
    wait(masters, 1)
    assert not [key for key in stored(masters) if str(N) in str(key) or "MAIL" in str(key)]


def test_a_preview_a_repeat_and_a_bad_list_start_nothing(masters):
    masters.sign_up(["p01"])
    assert "p01" in rehearse(masters, players=["p01"], confirm=False)["effect"]
    assert rehearse(masters, players=["p01", "p99"])["error"]["code"] == "no_such_player"
    assert rehearse(masters, players=[f"p{n}" for n in range(19)])["error"]["code"] == "bad_input"
    assert verdicts(masters) == []
    assert [rehearse(masters)["outcome"] for _ in range(2)] == ["done", "nothing to change"]
    assert rehearse(masters, players=["p01"])["error"]["code"] == "rehearsing"


def test_it_gives_way_to_real_finals(masters):
    masters.invite(2)
    masters.run_to(0, 11, 58)
    rehearse(masters)
    assert wait(masters, 70)[0].endswith(": gave way.")
    assert not [key for key in stored(masters) if str(N) in str(key)]
    assert (open_tables(masters.system), alarm(masters)) == ([], [])
    assert rehearse(masters)["error"]["code"] == "finals_near"
    assert masters.weekend.state == "scheduled"


def test_it_runs_by_itself_after_each_release_and_two_days_before_the_finals(masters):
    configure(masters.system, release="one")
    wait(masters, 19)
    assert verdicts(masters) == []
    wait(masters, 15)
    assert verdicts(masters) == ["passed"]
    masters.invite(2)
    masters.run_to(-2, 11, 59)
    assert verdicts(masters) == ["passed"]
    masters.run_to(0, 13)
    assert load_rehearsals(masters.system).recent[1].started_at == masters.at(-2, 12)
    configure(masters.system, release="two")
    masters.run_to(0, 17)
    assert verdicts(masters) == ["passed"] * 2
    masters.runtime.invoke("ops", {"action": "cancel", "season": 3, "reason": "a test", "confirm": True})
    wait(masters, 15)
    assert verdicts(masters) == ["passed"] * 3
