"""A seat through the troubles of a phone: time-outs, a second window, a move lost on its way."""

import pytest
from playwright.sync_api import expect

from tests.support.served import serving_a_season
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
