"""Each of the runbook's tickets, followed to its end."""

import json

from chalicelib.local.sandbox import opened
from chalicelib.tournament.outbox.mail import TAG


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
    assert first == "Sent on Mon 2026-03-30 10:00. No word of its delivery."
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
        ("18:03:18", "Connection closed"),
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
    assert [mail["kind"] for mail in data["mails"]] == ["result", "start", "invitation"]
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
