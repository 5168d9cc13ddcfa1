"""How often a deployed client asks. The page's clock is the test's, so an hour takes no time."""

import pytest
from playwright.sync_api import expect

from tests.support.visitors import until


@pytest.fixture
def home(site, visit):
    """The top player's, and what it has asked for since it opened."""
    visitor, asked = visit("p1"), []
    deployed = visitor.page.request.get(f"{site.url}/config.json").json() | {"sandbox": False}
    visitor.context.route("**/config.json", lambda route: route.fulfill(json=deployed))
    visitor.page.clock.install()
    visitor.open("", shows=".harbour").wait_for_load_state("networkidle")
    visitor.page.on("request", lambda request: asked.append(request.url.partition("?")[0].split("/")[-1]))
    return visitor.page, asked


def test_an_idle_home_asks_once_an_hour(home):
    page, asked = home
    for _ in range(58):
        page.clock.fast_forward("01:00")
    assert asked == []
    for _ in range(2):
        page.clock.fast_forward("01:00")
    until(page, lambda: sorted(asked) == ["home", "me"])


def test_a_device_that_wakes_asks_at_once_whatever_its_timers_say(site, home):
    page, _ = home
    site.jump("invitations")
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 13 * 3600)
    expect(page.locator(".banner")).to_contain_text("You are invited")
