"""Tickets answered at `/dev/console`, as an operator would on the dashboard."""

import json
from urllib.request import urlopen

from playwright.sync_api import expect

from tests.support.served import MARKUP
from tests.support.visitors import DESKTOP


def open_console(site, visit, widget):
    operator = visit(viewport=DESKTOP)
    operator.page.on("dialog", lambda question: question.accept())
    operator.page.goto(f"{site.url}/dev/console")
    return operator, operator.page.get_by_role("region", name=widget)


def press(widget, label):
    widget.get_by_role("button", name=label, exact=True).first.click()


def sandbox(site, what):
    with urlopen(f"{site.url}/dev/{what}") as reply:
        return json.load(reply)


def test_a_prize_that_the_game_sent_by_mistake_is_found_and_voided(site, visit):
    operator, widget = open_console(site, visit, "Look up")
    widget.get_by_label("player: player_id").fill("p2")
    press(widget, "player")
    expect(widget).to_contain_text(MARKUP)
    expect(widget.get_by_role("row").filter(has_text="p2-league_prize")).to_contain_text("980,000")
    assert operator.axe_findings() == []
    press(widget, "p2-league_prize")
    press(widget, "void")
    press(widget, "Preview")
    expect(widget.get_by_role("alert")).to_contain_text("reason")
    widget.get_by_label("void: reason").fill("Ticket 81")
    widget.get_by_label("void: operator").fill("Ioana")
    press(widget, "Preview")
    expect(widget).to_contain_text("league_prize of 980,000 coins")
    assert site.get("/v1/me", "p2")["standing"]["place"] == 2
    press(widget, "Confirm")
    expect(widget.get_by_role("status")).to_contain_text("Done.")
    assert site.get("/v1/me", "p2")["standing"]["coins"] == 0
    press(widget, "Back")
    press(widget, "status")
    expect(widget).to_contain_text("Reason: Ticket 81 By: Ioana")


def test_a_finalist_who_phones_in_ill_is_withdrawn_and_the_change_is_announced(site, visit):
    site.jump("invitations")
    site.confirm(*(f"p{place}" for place in range(1, 19)))
    site.jump("vote_closes")
    _, widget = open_console(site, visit, "The season")
    press(widget, "p3")
    press(widget, "withdraw")
    widget.get_by_label("withdraw: season").fill("3")
    widget.get_by_label("withdraw: reason").fill("Ill")
    press(widget, "Preview")
    press(widget, "Confirm")
    expect(widget.get_by_role("status")).to_contain_text("Done.")
    press(widget, "Back")
    expect(widget.get_by_role("row").filter(has_text="p19")).to_contain_text("offered")
    told = {
        (each["detail-type"], each["detail"]["player_id"])
        for each in sandbox(site, "notices")["notices"][-2:]
    }
    assert told == {("seat_changed", "p3"), ("offered", "p19")}
    files = [file for mail in sandbox(site, "inbox")["messages"] for file in mail["attachments"]]
    assert {(file["name"][-4:], file["text"][:15]) for file in files} == {(".ics", "BEGIN:VCALENDAR")}

    widget = widget.page.get_by_role("region", name="Change")
    press(widget, "announce")
    text = "<b>One</b> seat has changed hands. Good luck to all!"
    for field, value in {"text": text, "until": "2026-04-04T18:02", "reason": "News"}.items():
        widget.get_by_label(f"announce: {field}").fill(value)
    press(widget, "Preview")
    press(widget, "Confirm")
    expect(widget.get_by_role("status")).to_contain_text("Done.")
    site.jump("round_1")
    player = visit("p1")
    player.page.clock.install()
    note = player.open("").locator(".announcement")
    expect(note).to_have_text(text)
    player.open(f"table/3/{site.table_of('p1').id}", shows=".board")
    expect(note).to_have_text(text)
    assert player.axe_findings() == []
    site.wait(120)
    player.page.clock.fast_forward(30_000)
    expect(note).to_have_count(0)
