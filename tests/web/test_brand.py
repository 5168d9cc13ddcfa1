"""A stage's name, logo, colours and default language reach the pages, the emails and the calendar."""

from contextlib import closing
from html import escape

import pytest
from playwright.sync_api import expect

from chalicelib.core.branded_pages import WEB
from chalicelib.core.stage import StageFile
from chalicelib.local.loopback import HttpReply, Loopback
from chalicelib.local.sandbox import opened
from tests.support.served import serving_a_season

NAME = "Harbour <b>Whist</b> & Friends Masters"


@pytest.fixture
def pictures():
    """The origin of the game's own server of pictures."""
    with closing(Loopback()) as server:
        picture = HttpReply(200, {"Content-Type": "image/svg+xml"}, (WEB / "art/icon.svg").read_bytes())
        server.start(lambda request: HttpReply(404, {}, b"") if "gone" in request.target else picture)
        yield server.url


@pytest.fixture
def site(browser, pictures):
    # Taken as they are, these colours would put dark text on a dark button and pale text on a pale header.
    colours = {"primary_colour": "#ff7070", "accent_colour": "#106030"}
    brand = {"name": NAME, "logo_url": f"{pictures}/logo.svg", **colours}
    with serving_a_season(StageFile(brand=brand, default_language="ro", avatar_origins=[pictures])) as site:
        yield site


def test_an_avatar_is_shown_beside_its_name_unless_it_fails_to_load(site, visit, pictures):
    urls = {"p3": f"{pictures}/p3.svg?size=64", "p4": f"{pictures}/gone.svg"}
    common = {"type": "player", "at": site.runtime.clock.now().isoformat()}
    events = [
        common | {"id": f"face-{id_}", "player_id": id_, "avatar_url": url} for id_, url in urls.items()
    ]
    site.runtime.request("POST", "/v1/events", {"events": events}, host=True)
    visitor = visit()
    picture = visitor.open("masters/standings?season=3").locator(".avatar img")
    picture.first.scroll_into_view_if_needed()
    expect(picture).to_have_count(1)
    expect(picture).to_have_attribute("src", urls["p3"])
    visitor.forgive(404)
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_the_games_looks_are_in_the_pages_the_mail_and_the_calendar(site, visit, pictures):
    site.jump("invitations")
    visitor = visit("p1", locale="de")
    page = visitor.open("masters")
    expect(page.locator("a.brand")).to_have_text(NAME)
    expect(page.locator("a.brand img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#top")).to_have_css("background-color", "rgb(107, 43, 43)")
    assert page.title().endswith(NAME)
    assert page.locator("html").get_attribute("lang") == site.get("/v1/home")["language"] == "ro"
    assert (visitor.axe_findings(), visitor.scrolls_sideways()) == ([], False)

    site.confirm("p1")
    site.jump("vote_closes")
    [*_, mail] = (each for each in map(opened, site.runtime.account.sent_mail()) if each["to"][:3] == "p1@")
    assert f"{NAME} · Sezonul 3" in mail["text"]
    assert f"SUMMARY:{NAME}: Runda 1" in mail["attachments"][0]["text"]
    assert f'<img src="{pictures}/logo.svg"' in mail["html"]
    assert escape(NAME) in mail["html"]
    assert "background:#6b2b2b" in mail["html"]
