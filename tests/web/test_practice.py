"""A finalist practises in a browser, on an engine process that is not running when they ask."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.engines import engine_launcher, free_port
from chalicelib.core.aws.store import save
from chalicelib.core.calendar import day_of
from chalicelib.local.server import serving
from chalicelib.tournament.finals.roster.model import Claim, Roster
from chalicelib.tournament.finals.store import roster_key
from tests.support.rehearsals import configure
from tests.support.served import Site
from tests.support.weekends import Masters


@pytest.fixture
def site(browser, monkeypatch):
    """An engine process has the real clock, so season 1 ended last Sunday, and its finals are postponed."""
    monkeypatch.setattr("chalicelib.tables.practice.PACE", 0.01)
    now = datetime.now(UTC)
    monday = day_of(now) - timedelta(days=day_of(now).weekday())
    with serving(0, monday - timedelta(weeks=4), empty=True, at=now - timedelta(weeks=2)) as runtime:
        roster = Roster(
            season=1,
            saturday=monday + timedelta(days=19),
            claims=[Claim(player_id="p1", place=1, state="confirmed", since=now, vote=18)],
            vote_closes_at=now + timedelta(days=9),
            least_notice=timedelta(hours=12),
        )
        runtime.system.store.write(save(roster_key(1), roster, None))
        runtime.clock.move_to(datetime.now(UTC))
        runtime.clock.running = True
        yield Site(runtime)


def test_a_finalist_waits_for_an_engine_and_plays_to_the_end(site, visit):
    port, masters = free_port(), Masters(site.runtime)
    configure(site.runtime.system, engine_url=f"ws://127.0.0.1:{port}")
    visitor = visit("p1")
    visitor.page.clock.install()
    page = visitor.open("masters")
    page.get_by_role("link", name="Practise against bots").click()
    expect(page.locator(".practice li")).to_have_count(4)
    assert masters.engine_tasks() == 0
    page.get_by_role("button", name="Start a practice game").click()
    page.wait_for_url("**playing=yes")
    expect(page.locator(".coming")).to_be_in_viewport()
    page.clock.fast_forward("08:00")  # No engine has come.
    expect(page.locator(".refusal")).to_contain_text("We could not reach your table")
    expect(page.locator(".refusal")).to_be_in_viewport()
    page.get_by_role("button", name="Start a practice game").click()
    page.wait_for_url("**playing=yes")
    assert visitor.axe_findings() == []

    site.runtime.run_until(site.runtime.clock.now())
    assert masters.engine_tasks() == 1
    with engine_launcher(site.runtime.account) as launch:
        launch(port=port).wait_until_healthy()  # The test does what ECS would.
        expect(page.locator(".tip")).to_contain_text("Bid the exact number")
        page.reload()
        choice = page.locator(":is(.bids, .hand) [aria-disabled=false]").first
        again = page.get_by_role("button", name="Play again")
        while choice.or_(again).first.wait_for() or not again.is_visible():
            choice.click()
        expect(page.locator(".sheet tbody tr")).to_have_count(3)
        expect(page.locator(".sheet .mark")).to_have_count(0)
    visitor.forgive("ERR_CONNECTION_REFUSED")
