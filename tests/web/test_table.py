"""A seat through the troubles of a phone: time-outs, a second window, a move lost on its way."""

import json
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from chalicelib.engine import overview
from chalicelib.engine.messages import MessageBuilder
from chalicelib.engine.protocol import Time
from chalicelib.tables.entries import Moved
from tests.support.games import dealt
from tests.support.served import serving_a_season
from tests.support.table_scene import Scene
from tests.support.visitors import DESKTOP, Line, until


@pytest.fixture(scope="module")
def site(browser):
    """Round 1 with one human. Each test takes the table as the last one left it."""
    with serving_a_season() as site:
        site.jump("invitations")
        site.confirm("p1")
        site.jump("round_1")
        yield site


def sit(visitor):
    site = visitor.site
    page = visitor.open(f"table/3/{site.table_of('p1').id}", shows=".hand")
    until(page, lambda: site.table_of("p1").presence[site.seat_of("p1")].connection)
    return page


def own_moves(site):
    return [move for move in site.table_of("p1").moves if move.cause == "player"]


def test_a_bid_and_a_card_need_only_the_keyboard(site, visit):
    page, before = sit(visit("p1")), len(own_moves(site))
    for made in (1, 2):
        site.play_until_turn_of("p1")
        expect(page.locator("[aria-disabled=false]:focus")).to_have_count(1)
        page.keyboard.press("Space")
        expect(page.locator("[aria-disabled=false]:focus")).to_have_count(1)  # Space played nothing.
        page.keyboard.press("Enter")
        until(page, lambda made=made: len(own_moves(site)) == before + made)
        expect(page.get_by_role("log")).to_contain_text("Ancora1")


def test_a_move_lost_on_the_way_is_sent_again_and_counts_once(site, visit):
    visitor = visit("p1")
    line = Line(visitor.page)
    page, before = sit(visitor), len(own_moves(site))
    site.play_until_turn_of("p1")
    line.loses = lambda message: message["type"] == "move"
    page.locator("[aria-disabled=false]").first.press("Enter")
    until(page, lambda: line.sent[-1]["type"] == "move")
    lost = line.sent[-1]
    expect(page.locator(".prompt")).to_have_text("Sending your move…")

    line.cut()
    line.up, line.loses = True, lambda message: False
    until(page, lambda: len(own_moves(site)) > before)
    assert [move.move for move in own_moves(site)[before:]] == [lost["move"]]
    assert "after=" in line.urls[-1]
    assert not any(line.sent[0]["token"] in url for url in line.urls)


def test_a_player_who_let_the_clock_run_out_takes_the_seat_back(site, visit):
    page, seat = sit(visit("p1")), site.seat_of("p1")
    site.play_until("p1", lambda table: table.presence[seat].empty)
    expect(page.get_by_role("alert")).to_contain_text("The server is playing for you")
    page.get_by_role("button", name="Take my seat back").click()
    expect(page.get_by_role("alert")).to_have_text([])
    assert not site.table_of("p1").presence[seat].empty


def test_two_windows_do_not_fight_over_a_seat(visit):
    first = sit(visit("p1"))
    second = sit(visit("p1", viewport=DESKTOP))
    expect(first.get_by_role("alert")).to_contain_text("another window")
    expect(first.locator(".hand")).to_have_count(0)
    expect(second.get_by_role("alert")).to_have_text([])

    first.get_by_role("button", name="Take my seat back").click()
    expect(first.locator(".hand")).to_be_visible()
    expect(second.get_by_role("alert")).to_contain_text("another window")


def test_a_player_with_no_seat_there_watches(site, visit):
    page = visit("p30").open(f"table/3/{site.table_of('p1').id}", shows=".seat")
    expect(page.get_by_role("alert")).to_have_text([])
    expect(page.locator(".hand")).to_have_count(0)


@pytest.mark.parametrize("size", [(740, 340), (375, 553)])
def test_the_trick_the_prompt_and_the_hand_fit_a_small_screen_together(site, visit, size):
    page = sit(visit("p1", viewport=dict(zip(("width", "height"), size, strict=True))))
    site.play_until_turn_of("p1")
    for part in (".felt", ".prompt", ".hand"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_double_tap_on_the_card_that_wins_a_trick_leads_no_other(site, visit):
    """The engine's messages come from a table in memory, at which seat 5 plays last and holds the ace."""
    hands = [f"{rank}S {rank}H {rank}D" for rank in "9TJQKA"]
    scene, feed, moves = Scene("bbbbbh", here=[5], deals=(dealt(*hands),)), MessageBuilder(), []
    scene.move(11)

    def engine(socket):
        def answer(text):
            message, after = json.loads(text), None
            if message["type"] == "move":
                moves.append(message["move"])
                after = scene.table.number
                scene.add(Moved(at=scene.now, seat=5, move=message["move"], cause="player"))
            for each in (*feed.messages(scene.log, after, 5), Time(server_time=scene.now).model_dump_json()):
                socket.send(each)

        socket.on_message(answer)

    visitor = visit("p1", has_touch=True)
    visitor.page.route_web_socket("**/v1/tables/**", engine)
    visitor.page.clock.install()
    page = visitor.open(f"table/3/{site.table_of('p1').id}", shows=".choosing")
    page.clock.pause_at(
        page.evaluate("Date.now()") / 1000 + 1
    )  # However slow the machine, it is one gesture.

    page.locator(".held[data-key=AS]").tap()
    until(page, lambda: page.clock.run_for(10) or page.locator(".held").count() == 2)
    page.locator(".held").first.tap(force=True)
    page.clock.resume()
    page.locator(".held[data-key=AD][aria-disabled=false]").tap()
    until(page, lambda: len(moves) > 1)
    assert moves == ["AS", "AD"]


def test_a_spectator_asks_the_api_only_while_the_socket_is_down(site, visit, monkeypatch):
    def announce(text, **others):
        until = site.runtime.clock.now() + timedelta(days=1)
        site.operate("announce", text=text, until=until.isoformat(), **others)

    monkeypatch.setattr(overview, "READ_EVERY_SECONDS", 0.2)
    visitor, asked = visit(locale="ro"), []
    page, line = visitor.page, Line(visitor.page)
    page.clock.install()
    visitor.open(f"table/3/{site.table_of('p1').id}", shows=".race")
    page.on("request", lambda request: "/v1/" in request.url and asked.append(urlsplit(request.url).path))
    announce("Good luck!", ro="Baftă!")
    expect(page.locator(".announcement[lang=ro]")).to_have_text("Baftă!")

    asked.clear()
    at = site.runtime.clock.now().isoformat()
    renamed = {"id": "renamed", "type": "player", "at": at, "player_id": "p1", "name": "<b>Nou</b>"}
    site.runtime.request("POST", "/v1/events", {"events": [renamed]}, host=True)
    expect(page.locator(".race")).to_contain_text("<b>Nou</b>")
    for step in range(7):  # Over a minute, in steps that are too short to count as a silent socket.
        page.clock.fast_forward(9_000)
        announce(f"Step {step}")
        expect(page.locator(".announcement[lang=en]")).to_have_text(f"Step {step}")
    assert asked == []

    line.cut()
    announce("Only in English")
    expect(page.get_by_role("alert")).to_be_visible()
    page.clock.fast_forward(60_000)
    expect(page.locator(".announcement[lang=en]")).to_have_text("Only in English")
    assert {"/v1/announcement", "/v1/seasons/3/finals"} <= set(asked)
