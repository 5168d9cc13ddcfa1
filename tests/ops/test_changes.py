from datetime import timedelta

import pytest
from botocore.exceptions import ReadTimeoutError

from chalicelib.ops.actions import ACTIONS, EXAMPLES
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.outbox.mail import TAG, mail_id
from chalicelib.tournament.players.flags import flags_of

CHANGING = ("Put", "Update", "Delete", "Transact", "Start", "Stop", "Create", "Send")


@pytest.fixture
def make(masters, ops):
    """Holds an action to the contract: a preview writes nothing, it is done once, and it is audited once."""
    writes = []

    def note(call, perform):
        writes.extend([call.operation] * call.operation.startswith(CHANGING))
        return perform()

    masters.runtime.account.emulators.interceptors.append(note)

    def make(action, **fields):
        audit = ops("status")["audit"]
        writes.clear()
        preview = ops(action, **fields, confirm=False)
        assert preview["outcome"].startswith("preview"), preview
        assert not writes
        assert ops(action, **fields) == {"outcome": "done", "effect": preview["effect"]}
        assert ops(action, **fields)["outcome"] == "nothing to change"
        (entry,) = set(ops("status")["audit"]) - set(audit)
        assert entry.endswith(f"{preview['effect']} Reason: a test")
        return preview

    return make


def test_an_operator_mends_the_roster_week(masters, make):
    system = masters.invite(4).system
    make("withdraw", season=3, player_id="p02")
    make("extend-deadline", season=3, to="2026-04-02T10:00")
    invitation = mail_id("invitation", 3, "p01", "2026-04-04")
    masters.runtime.invoke(
        "mail_events", {"detail": {"eventType": "Bounce", "mail": {"tags": {TAG: [invitation]}}}}
    )
    make("resend-mail", mail_id=invitation)
    roster = load_finals(system, 3).roster
    assert (roster.vote_closes_at, roster.claim_of("p02").holds_seat) == (masters.at(-2, 10), False)
    make("postpone", season=3, saturday="2026-04-11")
    assert make("cancel", season=3)["mails"] == 3
    assert load_finals(system, 3).roster.cancelled


def test_an_operator_flags_unflags_and_voids(masters, make):
    def flagged(at):
        return flags_of(masters.system, ["p01"])["p01"].at(at)

    masters.sign_up(["p01"])
    start = masters.clock.now()
    flag_id = make("flag", player_id="p01")["effect"].rstrip(".").split()[-1]
    masters.clock.move_to(start + timedelta(hours=1))
    make("unflag", player_id="p01")
    assert (flagged(start), flagged(masters.clock.now())) == (True, False)
    make("void", event_id=flag_id)
    assert not flagged(start)


def test_an_operator_mends_a_bad_saturday(masters, make, ops):
    table = masters.lock(18).run_to(0, 18, 1).under_way.tables[0].id
    make("pause-table", table_id=table)
    assert f"{table}: paused" in ops("status")["tables"][0]
    make("resume-table", table_id=table)
    make("restart-table", season=3, table_id=table)
    masters.send(*({"id": player, "type": "flag", "player_id": player} for player in ("p01", "p02")))
    masters.run_to(0, 18, 30)
    make("replay-round", season=3, round=1)
    masters.run_to(0, 19)
    make("abandon", season=3)
    make("release-prize", season=3, player_id="p01")
    make("void-prize", season=3, player_id="p02")
    assert masters.verified_record()["state"] == "abandoned"
    assert [reward["player_id"] for reward in masters.rewards()] == [f"p{n:02}" for n in (1, *range(3, 19))]


def test_run_due_previews_what_is_due_then_does_it(masters, ops):
    masters.clock.move_to(masters.at(-5, 11))
    assert "invite the top 18 (season 3)" in ops("run-due", confirm=False)["effect"]
    assert load_finals(masters.system, 3).roster is None
    assert ops("run-due")["outcome"] == "done"
    assert load_finals(masters.system, 3).roster is not None


def test_a_change_whose_write_timed_out_is_still_done_and_audited_once(masters, ops):
    masters.sign_up(["p01"])
    timeouts = [ReadTimeoutError(endpoint_url="")]

    def time_out_once(call, perform):
        reply = perform()
        if call.operation == "TransactWriteItems" and timeouts:
            raise timeouts.pop()
        return reply

    masters.runtime.account.emulators.interceptors.append(time_out_once)
    assert ops("flag", player_id="p01")["outcome"] == "done"
    assert len(ops("status")["audit"]) == 1


def test_a_bad_request_is_refused_with_its_cause_and_leaves_no_entry(masters, ops):
    masters.sign_up(["p01"])
    refusals = {
        "action: should be one of": ops("explode"),
        "reason:": ops("cancel", season=3, reason=" "),
        "confrim: Extra inputs": ops("cancel", season=3, confrim=True),
        "to:": ops("extend-deadline", season=3, to="0001-01-01T00:00"),
        "No event with that id": ops("void", event_id="nothing"),
        "in the future": ops("flag", player_id="p01", at="2030-01-01T00:00"),
        "no weekend": ops("abandon", season=3),
        "no table": ops("pause-table", table_id="x"),
        "no results": ops("export-results", season=3),
        "action: should be": masters.runtime.invoke("ops", ["status"]),
    }
    for cause, reply in refusals.items():
        assert cause in reply["error"]["message"]
    assert ops("status")["audit"] == []


def test_each_ready_test_event_is_valid_and_changes_nothing():
    for name, event in EXAMPLES.items():
        action = ACTIONS[name].model_validate({key: event[key] for key in event.keys() - {"action"}})
        assert not getattr(action, "confirm", False)


@pytest.mark.parametrize("minutes", [0, 30])
def test_a_void_after_the_vote_has_closed_is_refused_in_preview_too_and_leaves_nothing(masters, ops, minutes):
    masters.invite(1).run_to(-3, 22, minutes)
    for confirm in (False, True, True):
        assert ops("void", event_id="won-p01", confirm=confirm)["error"]["code"] == "late"
    assert ops("status")["audit"] == []
    assert [row["counted"] for row in ops("player", player_id="p01")["events"]] == [True]


def test_an_unflag_says_which_points_stay_lost_and_a_void_of_the_flag_loses_none(masters, ops):
    masters.run_to(-7, 12)
    own = {"player_id": "p01"}
    masters.send(
        {"id": "best", "type": "league_prize", "player_id": "p02", "coins": 9},
        {"id": "second", "type": "league_prize", "coins": 5, **own},
        {"id": "flag", "type": "flag", **own},
        {"id": "won", "type": "challenge_win", **own},
    )
    masters.run_to(-5, 9)
    lost = "In season 3 these stay lost: 85 points of week 4, 20 points of the Challenge on 2026-03-28."
    assert ops("unflag", **own)["effect"].endswith(lost)
    assert "lost" not in ops("void", event_id="flag", confirm=False)["effect"]
    masters.run_to(-5, 10)
    assert "stay without them" in ops("void", event_id="flag")["effect"]
    counted = {row["event_id"]: row["counted"] for row in ops("player", **own)["events"]}
    assert (counted["second"], counted["won"]) == (False, False)


def test_what_a_late_sweep_would_store_is_neither_previewed_nor_audited_as_the_action(masters, ops):
    masters.invite(3)
    ops("withdraw", season=3, player_id="p02", operator="Ioana")
    masters.clock.move_to(masters.at(-3, 22, 1))
    for confirm in (False, True):
        assert ops("withdraw", season=3, player_id="p02", confirm=confirm)["outcome"] == "nothing to change"
    (entry,) = ops("status")["audit"]
    assert entry.endswith("Reason: a test By: Ioana")
    assert ops("player", player_id="p02")["audit"] == [entry]


def test_a_flag_voided_after_the_vote_has_closed_unswept_does_what_its_preview_says(masters, ops):
    masters.invite(2).send({"id": "f", "type": "flag", "player_id": "p01"})
    masters.clock.move_to(masters.at(-3, 22, 1))
    assert "They get no seat in season 3 by this: `reinstate`" in ops("void", event_id="f")["effect"]
    assert ops("roster")["seats"][0]["state"].startswith("removed")


def test_an_announcement_shows_in_the_readers_language_until_it_expires_or_is_taken_down(masters, make, ops):
    def shown(language):
        home, own = (masters.runtime.request("GET", f"/v1/{page}?lang={language}").json for page in pages)
        assert home["announcement"] == own["announcement"]
        return home["announcement"] and (home["announcement"]["language"], home["announcement"]["text"])

    pages = ("home", "announcement")
    assert ops("announce", text="x", until="2026-01-01T00:00")["outcome"] == "nothing to change"
    make("announce", text="Back at noon", ru="До полудня", until="2026-03-23T12:00")
    assert (shown("ru"), shown("ro")) == (("ru", "До полудня"), ("en", "Back at noon"))
    assert ops("status")["announcement"] == ["Until Mon 2026-03-23 12:00: Back at noon"]
    masters.clock.move_to(masters.at(-12, 12))
    assert shown("en") is None
    make("announce", text="Again", until="2026-03-24T12:00")
    make("announce", text="Again", until="2026-03-23T11:00")
    assert shown("en") is None
    assert ops("announce", text="x", until="2027-01-01T00:00")["error"]["code"] == "too_long"
