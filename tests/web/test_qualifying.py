"""A player's own standing and the public lists, on the Sunday night of season 3's finals."""

from datetime import date

import pytest
from playwright.sync_api import expect

from chalicelib.core.calendar import bucharest
from tests.support.events import event, prize, win
from tests.support.served import PLAYERS, serving_a_season
from tests.support.stored_standings import send
from tests.support.weekends import short_games

SUNDAY = date(2026, 4, 5)


@pytest.fixture(scope="module")
def site(browser):
    """p1 to p3 share the podium, and p3's prize is held. p1 leads season 4."""
    with short_games(), serving_a_season() as site:
        site.jump("invitations")
        site.confirm("p1", "p2", "p3")
        site.runtime.run_until(noon := bucharest(SUNDAY, 12))
        send(site.runtime.system, event("flag", "p3", noon), prize("p1", 500, noon), win("p1", noon))
        send(site.runtime.system, win("p3", noon))
        site.runtime.run_until(bucharest(SUNDAY, 23))
        yield site


def test_a_player_opens_the_season_just_finished_and_its_points_add_up(visit):
    page = visit("p19").open("masters", shows=".last-season")
    expect(page.locator(".last-season")).to_contain_text(
        "place 19You finished outside the top 18 of season 3."
    )
    page.get_by_role("link", name="See season 3").click()
    expect(page.locator(".own-place")).to_contain_text("4 from weekly rankings + 20 from the Challenge")
    page.get_by_role("link", name="See the scale").click()
    expect(page.locator(".scale > div").nth(18)).to_have_text("place 194")


def test_a_day_won_shows_its_points_or_why_it_has_none(visit):
    page = visit("p1").open("masters/challenge", shows=".days")
    expect(page.locator(".days .won")).to_contain_text("+20")
    expect(page.locator(".tabbed")).not_to_contain_text("0 / 7")
    page = visit("p3").open("masters/challenge", shows=".days")
    expect(page.locator(".tabbed")).to_contain_text("won under a fair-play flag")
    expect(page.locator(".days .won")).to_contain_text("lost to a flag")


def test_show_more_and_back_keep_the_readers_place(visit):
    page = visit().open("masters?season=3", shows=".cut")
    more = page.get_by_role("button", name="Show more")
    more.scroll_into_view_if_needed()
    before = page.evaluate("[scrollY, history.length]")
    more.click()
    expect(page.locator(".ranking .place")).to_have_count(len(PLAYERS))
    assert page.evaluate("[scrollY, history.length]") == before

    last = page.locator(".ranking a.person").last
    last.scroll_into_view_if_needed()
    reading_at = page.evaluate("scrollY")
    last.click()
    expect(page.locator(".profile")).to_be_visible()
    page.go_back()
    expect(last).to_be_in_viewport()
    assert page.evaluate("scrollY") == reading_at > 0


def test_neither_half_of_the_screen_blanks_the_other(visit):
    visitor = visit("p19")
    page = visitor.page
    page.route("**/v1/me?*", lambda route: route.fulfill(status=503, body="<html>"))
    visitor.open("weekend", shows=".crowned")
    visitor.open("masters/prizes", shows=".prizes")
    expect(page.locator(".yours")).to_contain_text("could not be loaded")

    page.unroute("**/v1/me?*")
    page.route("**/standings?*", lambda route: route.fulfill(status=503, body="<html>"))
    visitor.open("masters", shows=".seat-panel")
    expect(page.locator(".tabbed")).to_contain_text("Something went wrong on our side")
    visitor.forgive(503)


def test_an_anchor_shows_beside_its_wearers_name_in_every_list(site, visit):
    label, visitor = site.get("/v1/players/p1")["anchor_label"], visit()
    for route in ("masters/standings", "masters/weeks", "weekend"):
        page = visitor.open(route, shows=".ranking")
        expect(page.locator("tr", has_text="Ancora1").first.get_by_role("img", name=label)).to_be_visible()


def test_only_its_owner_is_told_that_a_prize_is_held(visit):
    for reader, notes in (("p3", 1), ("p19", 0)):
        visitor = visit(reader)
        page = visitor.open("players/p3", shows=".profile")
        expect(page.locator(".keepsakes li")).to_have_count(1)
        expect(page.get_by_text("Only you can see this note")).to_have_count(notes)
        expect(visitor.open("masters/winners", shows=".podium").locator(".podium li")).to_have_count(3)
