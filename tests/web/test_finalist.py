"""A finalist's weekend in one page that is never reloaded."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from chalicelib.core.unit_of_work import transact
from chalicelib.tables.service import pause_table, resume_table
from tests.support.served import PLAYERS, serving_a_season
from tests.support.visitors import until
from tests.support.weekends import short_games


@pytest.fixture
def site(browser):
    with short_games((8, 8)), serving_a_season() as site:
        site.jump("invitations")
        site.confirm("p1")
        yield site


def wait_for_cards(site, page):
    """None are dealt while the table waits for other players."""
    until(page, lambda: site.table_of("p1").presence[site.seat_of("p1")].connection)
    if not site.table_of("p1").cards_dealt:
        site.wait(3 * 60)
    expect(page.locator(".held")).not_to_have_count(0)


def take_the_seat(site, page):
    page.locator("#call").get_by_role("link", name="Take your seat").click()
    wait_for_cards(site, page)
    expect(page.locator("#call")).to_be_empty()


def test_each_table_calls_its_player_wherever_they_are(site, visit):
    site.jump("lock")
    finalist = visit("p1")
    page = finalist.open("masters/rules")
    site.jump("round_1")
    take_the_seat(site, page)

    own = site.table_of("p1").id
    slow = next(table for table in site.runtime.engine.tables if table != own)
    transact(site.runtime.system, pause_table, slow)
    site.wait(90 * 60)
    expect(page.get_by_role("heading", name="Game over")).to_be_visible()
    expect(page.locator(".afterwards")).to_contain_text(f"table {slow[-1]} ends")
    page.get_by_role("link", name="See the order").click()
    expect(page.locator(".own")).to_contain_text("Weekend points")
    expect(page.locator(".pending")).to_have_count(12)
    expect(page.locator(".race .cut")).to_have_text("After round 2, the top 10 go on")
    page.get_by_role("link", name="Round 2", exact=True).click()
    expect(page.locator(".split .heading")).to_contain_text(f"As soon as table {slow[-1]} ends")
    assert finalist.axe_findings() == []

    transact(site.runtime.system, resume_table, slow)
    while not any("-r2-" in table for table in site.runtime.engine.tables):
        site.wait(60)
    take_the_seat(site, page)
    site.jump("round_3")
    expect(page.get_by_role("heading", name="Game over")).to_be_visible()
    take_the_seat(site, page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Round 3")


def test_a_table_that_is_dealt_again_or_stopped_leads_back_to_play(site, visit):
    site.confirm(*PLAYERS[1:18])
    site.jump("round_1")
    finalist = visit("p1")
    page = finalist.open("")
    take_the_seat(site, page)
    first = site.table_of("p1").id

    site.operate("restart-table", season=3, table_id=first)
    page.wait_for_url(f"**/{first}-d2")
    expect(page.locator("#notice")).to_contain_text("dealt again")
    wait_for_cards(site, page)

    site.runtime.be_down_until(site.runtime.clock.now() + timedelta(minutes=30))
    site.wait(1)
    expect(page.locator(".middle")).to_contain_text("goes on from the same move")
    expect(page.locator(".prompt").get_by_role("timer")).to_contain_text("min")
    site.wait(18 * 60)  # The notice, and the wait for the other players.
    site.play_until_turn_of("p1")
    expect(page.locator(".prompt")).to_contain_text("Your bid")
    finalist.forgive(503)
