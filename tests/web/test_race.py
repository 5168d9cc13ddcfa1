"""A spectator follows round 2 in the bare view."""

import pytest
from playwright.sync_api import expect

from tests.support.served import PLAYERS, serving_a_season
from tests.support.visitors import until
from tests.support.weekends import short_games


@pytest.fixture
def site(browser):
    with short_games((8, 8, 8)), serving_a_season() as site:
        site.jump("invitations")
        site.confirm(*PLAYERS[:18])
        site.jump("round_2")
        site.play_until("p1", lambda table: table.game.finished)
        yield site


def test_the_bare_view_shows_the_race_counts_its_crowd_and_seats_nobody(site, visit):
    visitor = visit("p1", viewport={"width": 1920, "height": 1080})
    page = visitor.page
    page.goto(f"{site.url}/embed.html?theme=dark#/race")
    projected = site.get("/v1/seasons/3/finals")["projected"]
    expect(page.locator(".race bdi")).to_have_text([row["name"] for row in projected])
    expect(page.locator(".race .cut + tr .place")).to_have_text("11")
    expect(page.locator(".side.is-out")).to_have_count(8)
    expect(page.locator(".race tr").last).to_be_in_viewport(ratio=1)
    assert visitor.axe_findings() == []

    own = site.table_of("p1").id
    page.locator(f".tile a[href$='{own}']").click()
    expect(page.locator(".board .race")).to_be_visible()
    expect(page.locator(".hand")).to_have_count(0)
    assert not site.table_of("p1").ever_joined

    # The server counts its sockets on real time. The count must be in before virtual time moves, because
    # a bulletin is not replaced while the clock stands still.
    until(page, lambda: site.runtime.engine.bulletins.watching.get(own) == 1)
    site.wait(6)
    expect(visit().open("weekend").locator(".facts", has_text="1 watching")).to_have_count(1)
