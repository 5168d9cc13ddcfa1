"""Each of the runbook's tickets, followed to its end."""

import json

from chalicelib.core.settings import Rules
from chalicelib.local.sandbox import opened
from chalicelib.tournament.outbox.mail import TAG
from tests.ops.test_remedies import answer, ranked


def inbox(masters, address):
    return [mail for mail in map(opened, masters.runtime.account.sent_mail()) if mail["to"] == address]


def ses_says(masters, mail_id, kind, **detail):
    event = {"detail": {"eventType": kind, "mail": {"tags": {TAG: [mail_id]}}, **detail}}
    masters.runtime.invoke("mail_events", event)


def test_a_prize_was_not_counted(masters, ops):
    masters.run_to(-11, 20)
    prize = {"type": "league_prize", "player_id": "p01", "coins": 5000}
    masters.send(
        prize | {"id": "tuesday"}, {"id": "slip", "type": "void", "player_id": "p01", "target_id": "tuesday"}
    )
    row = next(row for row in ops("player", player_id="p01")["events"] if row["event_id"] == "tuesday")
    assert (row["at"], row["coins"], row["counted"], row["why not"]) == (
        "Tue 2026-03-24 20:00",
        5000,
        False,
        "Voided.",
    )
    assert ops("event", event_id="never-sent")["error"]["code"] == "no_such_event"

    masters.send(prize | {"id": "tuesday-again"})
    masters.run_to(-11, 20, 2)
    assert ops("event", event_id="tuesday-again")["event"][0]["counted"]
    assert ops("player", player_id="p01")["points"][0]["by week"] == "4: 100 for 5,000 coins"


def test_an_email_never_came(masters, ops):
    def fate():
        (mail,) = ops("player", player_id="p01")["mail"]
        return mail["mail_id"], mail["what became of it"]

    masters.invite(0)
    mail_id, first = fate()
    assert first == "Sent on Mon 2026-03-30 10:00. SES has not reported its delivery."
    ses_says(masters, mail_id, "Bounce", bounce={"bounceType": "Permanent", "bounceSubType": "NoEmail"})
    assert fate()[1].endswith("SES reported: Bounce Permanent NoEmail.")

    masters.run_to(-5, 12)
    masters.send({"id": "mended", "type": "player", "player_id": "p01", "email": "right@example.com"})
    assert ops("player", player_id="p01")["player"][0]["email"] == "ri…@example.com"
    assert ops("resend-mail", player_id="p01", confirm=False)["mails"] == 1
    assert ops("resend-mail", player_id="p01")["outcome"] == "done"
    masters.run_to(-5, 12, 1)
    ses_says(masters, mail_id, "Delivery")
    assert [mail["subject"] for mail in inbox(masters, "right@example.com")] == [
        inbox(masters, "p01@example.com")[0]["subject"]
    ]
    assert "NoEmail. Then resent: Sent on Mon 2026-03-30 12:0" in fate()[1]
    assert fate()[1].endswith("Delivered to their mail server by Mon 2026-03-30 12:01.")

    masters.runtime.request("DELETE", "/v1/seasons/3/seat", player="p01")
    assert ops("resend-mail", player_id="p01")["error"]["code"] == "obsolete"
    preview = ops("resend-mail", mail_id=mail_id, confirm=False)
    assert (preview["mails"], "not sent" in preview["effect"]) == (0, True)


def test_the_server_played_for_a_player(masters, ops):
    table = masters.lock(18).run_to(0, 18, 0.1).under_way.tables[0]
    idle, dropped, absent, *_ = table.seats
    engine = masters.runtime.engine
    engine.join(table.id, idle)
    engine.join(table.id, dropped)
    masters.run_to(0, 18, 3.3)
    engine.leave(table.id, dropped)
    masters.run_to(0, 18, 10)

    def story(player):
        listed = ops("player", player_id=player)["tables"][0]
        rows = ops("table", table_id=listed["table_id"], player_id=player)["timeline"]
        return [(row["at"][-8:], row["cause"] or row["what"]) for row in rows if row["who"]]

    assert story(idle)[:2] == [("18:00:06", "Joined"), ("18:03:20", "timed out while connected")]
    assert story(idle)[3][1] == "seat empty after timeouts, though connected"
    assert story(dropped)[1:3] == [
        ("18:03:18", "Connection lost, perhaps by our doing"),
        ("18:03:38", "Gone too long, so the server plays the seat"),
    ]
    assert {cause for _, cause in story(absent)} == {"seat empty, not connected"}
    summary = ops("table", table_id=table.id)["moves by cause"][0]
    assert (summary["timed out while connected"], summary["server-played deals"]) == (2, "1")


def test_a_player_asks_for_their_data(masters, ops):
    masters.invite(2)
    ops("flag", player_id="p01", operator="Ioana")
    ops("unflag", player_id="p01")
    masters.run_to(1, 23)
    paid = masters.rewards()[0]["id"]
    masters.runtime.request("POST", f"/v1/rewards/{paid}/ack", host=True)

    def export(query="", **who):
        return masters.runtime.request("GET", f"/v1/players/p01/export{query}", **who)

    data = export(host=True).json
    assert data["profile"]["email"] == "p01@example.com"
    assert [event["type"] for event in data["events"]] == ["unflag", "flag", "league_prize"]
    assert len(data["mails"]) == len(inbox(masters, "p01@example.com")) >= 3
    assert [(row["place"], row["points"]) for row in data["standings"]] == [(1, 100)]
    lists = ("seats", "tables", "awards", "operator_changes")
    assert [len(data[name]) for name in lists] == [1, 5, 1, 2]
    assert [(row["id"], bool(row["acknowledged_at"])) for row in data["rewards"]] == [(paid, True)]
    assert not [other for other in ("p02", "Ioana") if other in json.dumps(data)]
    first = export("?limit=2", host=True).json
    assert first["events"] + export(f"?cursor={first['next']}", host=True).json["events"] == data["events"]
    assert (export().status, export(player="p01").status) == (401, 403)

    masters.send({"id": "gone", "type": "erase", "player_id": "p01"})
    erased = export(host=True).json
    assert erased["erased_at"]
    assert not [own for own in ("Name p01", "p01@") if own in json.dumps(erased)]


def screen(masters, ops, player):
    """What the look-up says, which must be what the player sees."""
    (row,) = ops("player", player_id=player)["screen"]
    seat = masters.runtime.request("GET", "/v1/me", player=player).json["seat"]
    assert (row["state"], row["title"], row["text"]) == (seat["state"], seat["title"], seat["text"])
    return row["state"]


def test_a_wrong_flag_is_found_on_monday_at_half_past_ten(masters, ops):
    players = ranked(masters, 20)
    masters.send({"id": "by-the-game", "type": "flag", "player_id": "p03"})
    masters.run_to(-5, 10, 30)
    (flag,) = ops("flags")["flags"]
    voided = ops("void", event_id=flag["event_id"])["effect"]
    assert voided.endswith("stay without them, unless you run `correct-standings`.")
    assert "first reserve" in ops("reinstate", season=3, player_id=flag["player_id"])["effect"]
    assert ops("roster")["reserves"][0]["player_id"] == "p03"
    assert screen(masters, ops, "p03") == "reserve"
    for player in players[3:19]:
        answer(masters, player, {"hour": 18})
    masters.run_to(-3, 22)
    assert (answer(masters, "p03", {}), screen(masters, ops, "p03")) == (200, "confirmed")
    assert [mail["kind"].split(",")[0] for mail in ops("player", player_id="p03")["mail"]][
        -1
    ] == "reinstatement"


def test_one_cheat_is_found_in_round_1_and_another_a_day_after_the_final(masters, ops):
    table = masters.lock(3).run_to(0, 18, 1).under_way.table_of("p01")
    assert "their prize is held" in ops("flag", player_id="p01")["effect"]
    assert ops("hold", season=3)["outcome"] == "done"
    assert ops("disqualify", season=3, player_id="p01")["outcome"] == "done"
    masters.run_to(0, 19, 30)
    assert ops("reschedule", season=3, to="2026-04-04T20:00")["outcome"] == "done"
    assert ops("roster")["disqualified"] == [{"player_id": "p01", "name": "Name p01"}]
    assert "Disqualified" in json.dumps(ops("table", table_id=table.id, player_id="p01")["timeline"])
    assert masters.run_to(2, 12).starts_at(2) == masters.at(0, 20)
    champion = masters.verified_record()["results"][0]["player_id"]
    reward = next(each["id"] for each in masters.rewards() if each["player_id"] == champion)
    masters.runtime.request("POST", f"/v1/rewards/{reward}/ack", host=True)
    assert ops("disqualify", season=3, player_id=champion)["outcome"] == "done"
    masters.run_to(2, 13)
    notices = masters.runtime.account.notices
    assert [n["detail"]["reward_id"] for n in notices if n["detail-type"] == "prize_revoked"] == [reward]
    assert masters.runtime.request("GET", f"/v1/players/{champion}").json["anchor"] is None
    assert ops("player", player_id="p01")["awards"] == []
    assert ops("player", player_id=champion)["awards"][0]["state"] == "disqualified"
    (other,) = masters.rewards()
    ops("disqualify", season=3, player_id=other["player_id"])
    assert (masters.rewards(), ops("player", player_id=other["player_id"])["rewards"]) == ([], [])


def test_one_player_deletes_their_account_before_the_lock_and_another_after(masters, ops):
    players = ranked(masters, 19)
    masters.run_to(-5, 11)
    for player in players[:18]:
        answer(masters, player, {"hour": 18})
    masters.run_to(-2, 9)
    masters.send({"id": "first", "type": "erase", "player_id": "p01"})
    masters.run_to(-2, 9, 1)
    found = ops("player", player_id="p01")
    assert (found["player"][0]["erased"], found["seats"][0]["lost to"]) == ("Thu 2026-04-02 09:00", "erased")
    assert answer(masters, "p19", {}) == 200
    masters.run_to(0, 13)
    masters.send({"id": "second", "type": "erase", "player_id": "p02"})
    ops("disqualify", season=3, player_id="p02")
    masters.run_to(0, 19)
    ops("abandon", season=3)
    masters.run_to(0, 19, 1)
    assert [each["player_id"] for each in masters.rewards()] == [f"p{n:02}" for n in range(3, 20)]


def test_a_seasons_finals_are_skipped(masters, ops):
    ranked(masters, 2)
    assert ops("cancel", season=3, confirm=False)["mails"] == 0
    assert ops("cancel", season=3)["outcome"] == "done"
    assert "cancelled" in ops("player", player_id="p01")["screen"][0]["title"]
    assert ops("status")["planned"] == ["Season 3's finals are cancelled."]
    masters.run_to(2)
    assert (ops("player", player_id="p01")["mail"], masters.verified_record()["state"]) == ([], "cancelled")


def test_the_prizes_change_from_the_next_season(masters, ops):
    def first_prize():
        return masters.runtime.request("GET", "/v1/prizes").json["prizes"][0]["bars"]

    masters.run_to(-7)
    masters.system.settings = masters.system.settings.model_copy(
        update={"rules": Rules(prizes={"1": {"bars": 3000}})}
    )
    masters.system.cache.clear()
    assert first_prize() == 2000
    masters.lock(1).run_to(2)
    assert ops("player", player_id="p01")["awards"][0]["bars"] == 2000
    assert masters.verified_record()["results"][0]["prize"]["bars"] == 2000
    assert first_prize() == 3000
