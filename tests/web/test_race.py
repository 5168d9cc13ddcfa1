"""The stream view is opened once, before the finals, and nobody touches it until the next season's."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.support.served import PLAYERS, serving_a_season
from tests.support.visitors import until
from tests.support.weekends import short_games

FRAMES = ((1920, 1080), (1280, 720), (800, 450))
WHAT_DOES_NOT_FIT = """(parts) => {
  const sticksOut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1
    || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
  const frame = new DOMRect(0, 0, innerWidth, innerHeight);
  const page = document.documentElement;
  const faults = page.scrollHeight > innerHeight || page.scrollWidth > innerWidth ? ["the page scrolls"] : [];
  for (const part of document.querySelectorAll(parts)) {
    const box = part.getBoundingClientRect();
    const holder = part.parentElement.closest(".tile, .panel")?.getBoundingClientRect() ?? frame;
    if (box.width && (sticksOut(box, frame) || sticksOut(box, holder))) faults.push(part.outerHTML);
  }
  for (const name of document.querySelectorAll(".overview bdi, .seat bdi, .race bdi")) {
    if (name.textContent.length <= 16 && name.scrollWidth > name.clientWidth) faults.push(name.textContent);
  }
  return faults;
}"""
PARTS = """.overview :is(h1, h2, li, tr, .panel, footer), .strip, .seat, .prompt, .transport > *,
  .board:not(:has(.transport)) :is(.panel, .race tr)"""


@pytest.fixture
def site(browser):
    with short_games((8, 8)), serving_a_season() as site:
        yield site


class Stream:
    def __init__(self, visitor, site):
        self.page, self.site = visitor.page, site
        self.page.clock.install()
        self.page.goto(f"{site.url}/embed.html?theme=dark&lang=ru#/race")  # Russian has the longest words.

    def shows(self, selector, count=1):
        """Let the page's own timers fetch the news, and then check the view in every frame."""
        self.page.clock.fast_forward(61_000)
        expect(self.page.locator(selector)).to_have_count(count)
        for width, height in FRAMES:
            self.page.set_viewport_size({"width": width, "height": height})
            assert self.page.evaluate(WHAT_DOES_NOT_FIT, PARTS) == [], (selector, width)

    def go(self, route):
        self.page.evaluate("(route) => (location.hash = route)", route)


def test_the_stream_view_fits_its_frame_at_each_moment_and_moves_on_by_itself(site, visit):
    visitor = visit("p1")
    stream, page = Stream(visitor, site), visitor.page
    stream.shows(".upcoming li", 3)
    site.jump("invitations")
    site.confirm(*PLAYERS[:17])
    site.jump("lock")
    stream.shows(".tables .tile", 3)
    site.operate("hold", season=3)
    stream.shows(".overview > header p:not(:has(.countdown))")
    site.operate("postpone", season=3, saturday="2026-04-11")
    stream.shows(".overview > header .countdown")

    site.jump("round_1")
    stream.shows(".tile .facts .icon", 3)
    site.play_until("p1", lambda table: table.game.finished)
    site.runtime.be_down_until(site.runtime.clock.now() + timedelta(minutes=10))
    stream.shows("footer span:text('из-за нашего сбоя')")

    site.jump("round_2")
    site.play_until("p1", lambda table: table.game.finished)
    own = site.table_of("p1").id
    site.operate("pause-table", table_id=own)
    site.operate("disqualify", season=3, player_id="p3")
    stream.shows(".tile.paused")
    projected = site.get("/v1/seasons/3/finals")["projected"]
    expect(page.locator(".race bdi")).to_have_text([row["name"] or "Бот 1" for row in projected])
    expect(page.locator(".race .cut + tr .place")).to_have_text("11")
    expect(page.locator(".tile .side.is-out")).to_have_count(8)
    expect(page.locator("footer .side")).to_have_count(2)
    assert visitor.axe_findings() == []

    site.operate("resume-table", table_id=own)
    page.locator(f".tile a[href$='{own}']").click()
    stream.shows(".board .race")
    expect(page.locator(".hand")).to_have_count(0)
    assert not site.table_of("p1").ever_joined
    # The server counts its sockets on real time. The count must be in before virtual time moves, because
    # a bulletin is not replaced while the clock stands still.
    until(page, lambda: site.runtime.engine.bulletins.watching.get(own) == 1)
    site.wait(6)
    assert sum(table["watching"] for table in site.get("/v1/seasons/3/finals")["rounds"][1]["tables"]) == 1
    site.wait(1800)
    stream.shows(".board .chart")
    stream.go(f"#/replay/3/{own}?deal=2&move=9")
    stream.shows(".transport")
    stream.go("#/race")
    stream.shows(".tile .won", 18)

    site.jump("round_3")
    stream.shows(".overview > header .is-live")
    # The last round's results stay for the first minute.
    expect(page.locator(".tile .won")).to_have_count(18)
    site.wait(90)
    stream.shows(".tile .side", 10)
    site.jump("round_4")
    site.wait(90)
    stream.shows(".tile .side", 8)
    site.wait(1800)
    stream.shows(".tile .won", 8)
    site.jump("round_5")
    site.wait(90)
    stream.shows(".tables[data-count='1'] .facts .icon")
    site.wait(1800)
    stream.shows(".race:not(.no-medals) tbody tr", 18)
    expect(page.locator(".tile .place")).to_have_count(6)

    champion = site.get("/v1/home")["champion"]
    site.wait(8 * 86400)
    stream.shows(".champion")
    expect(page.locator(".champion bdi")).to_have_text(champion["name"])
    expect(page.locator(".upcoming li").first).to_contain_text("4")
