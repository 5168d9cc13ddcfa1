"""Every screen after a whole weekend: in each language, for each reader, and when the network fails."""

import pytest
from playwright.sync_api import expect

from tests.support.served import MARKUP, PLAYERS, serving_a_season
from tests.support.visitors import DESKTOP

SCREENS = {
    "": ".medallions",
    "masters/standings?season=3": ".cut",
    "masters/weeks?season=3": ".tabbed .tabs ~ .ranking",
    "masters/challenge": ".days",
    "masters/prizes": ".prizes",
    "masters/rules": ".prose + .prose",
    "masters/winners": ".podium",
    "weekend?round=1": ".crowned",
    "players/p2": ".keepsakes",
    "inbox": ".letter",
}


@pytest.fixture(scope="module")
def site(browser):
    with serving_a_season() as site:
        site.jump("invitations")
        site.confirm("p1", "p2", "p3")
        site.jump("results")
        yield site


@pytest.fixture
def final(site):
    return site.get("/v1/seasons/3/finals")["rounds"][-1]["tables"][0]


def every_screen(visitor, final):
    for route, shows in {**SCREENS, f"replay/3/{final['id']}": ".transport"}.items():
        visitor.open(route, shows)
        yield route


@pytest.mark.parametrize("language", ["ro", "ru", "bn"])
def test_every_screen_has_its_words_and_fits_a_phone(visit, final, language):
    visitor = visit("p2", locale=language)
    assert [route for route in every_screen(visitor, final) if visitor.scrolls_sideways()] == []
    expect(visitor.page.locator("html")).to_have_attribute("lang", language)


@pytest.mark.parametrize(
    "looks",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": DESKTOP}],
    ids=["light phone", "dark desktop"],
)
def test_axe_finds_nothing(visit, final, looks):
    visitor = visit("p2", **looks)
    assert [
        (route, *found) for route in every_screen(visitor, final) for found in visitor.axe_findings()
    ] == []


def test_a_chosen_language_and_theme_are_kept(visit):
    page = visit().open("masters/prizes")
    page.get_by_role("button", name="Dark theme").click()
    page.get_by_label("Language").select_option("ru")
    expect(page.locator(".prizes")).to_contain_text("25 млн")
    page.reload()
    expect(page.get_by_role("button", name="Тёмная тема")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#foot")).to_contain_text("языковой моделью")


def test_the_inbox_gives_a_mail_s_calendar_file(visit):
    page = visit().open("inbox", shows=".letter")
    letter = page.locator(".letter:has([download])").first
    letter.click()
    with page.expect_download() as saving:
        letter.get_by_role("link", name="masters.ics").click()
    assert saving.value.path().read_bytes().startswith(b"BEGIN:VCALENDAR\r\n")


def test_a_name_full_of_markup_stays_text(site, visit):
    page = visit().open("players/p2", shows=".profile")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_the_standings_show_the_cut_explain_ties_and_page_on(visit):
    page = visit().open("masters/standings?season=3", shows=".cut")
    expect(page.locator(".cut + tr td").first).to_have_text("19")
    expect(page.locator("tr", has_text="Levata21")).to_contain_text("Ahead on: league prize coins")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".ranking .place")).to_have_text([str(place + 1) for place in range(len(PLAYERS))])


def test_the_weekend_shows_each_cut_and_each_tie_break(site, visit):
    words, order = site.get("/v1/rules")["tie_breaks"], site.get("/v1/seasons/3/finals")["order"]
    places = visit().open("weekend", shows=".crowned").locator("section", has_text="Final places")
    expect(places.locator(".cut + tr .place")).to_have_text(["7", "9", "11"])
    reasons = []
    for row in order:
        if code := row["tie_break"]:
            figure = " + ".join(map(str, row["round_points"])) if code == "latest_round" else row.get(code)
            reasons.append(f"Tie-break: {words[code]}" + ("" if figure is None else f" ({figure})"))
    assert reasons
    expect(places.locator(".who small")).to_have_text(reasons)


def test_the_crowd_sees_no_anchor_for_a_voided_prize_and_no_word_of_a_held_one(site, visit):
    finals = site.get("/v1/seasons/3/finals")
    finals["results"][0]["prize_state"], finals["results"][1]["prize_state"] = "voided", "held"
    visitor = visit()
    visitor.page.route("**/finals", lambda route: route.fulfill(json=finals))
    page = visitor.open("weekend", shows=".crowned")
    expect(page.locator(".podium li:has(.medallion) .plinth")).to_have_text(["2", "3"])
    rows = page.locator("section", has_text="Final places").locator("tbody tr")
    expect(rows.first).to_contain_text("Prize withdrawn")
    expect(rows.get_by_role("img", name="Anchor", exact=True)).to_have_count(2)
    expect(rows.nth(1)).not_to_contain_text("Prize")


def test_a_replay_steps_through_the_record_and_ends_on_the_live_score(site, visit, final):
    deal = site.get(f"/v1/seasons/3/tables/{final['id']}")["deals"][0]
    page = visit().open(f"table/3/{final['id']}", shows=".transport")
    slider = page.get_by_role("slider")

    slider.fill("11")  # Six bids, and all but one card of the first trick.
    page.get_by_role("button", name="Next move").click()
    lying = page.locator(".trick li")
    expect(lying).to_have_count(6)
    assert [card.get_attribute("data-key") for card in lying.all()] == [
        m["card"] for m in deal["moves"][6:12]
    ]
    expect(page.locator(".trick .wins")).to_have_attribute("data-at", str(deal["trick_winners"][0]))
    expect(page.locator(".hands .card")).to_have_count(6 * 7)

    page.reload()
    expect(slider).to_have_value("12")
    assert page.url.endswith("?deal=1&move=12")

    page.locator(".chart rect").nth(6).click()
    expect(page.locator(".strip")).to_contain_text("Deal 7/30")

    slider.press("End")
    expect(page.locator(".sheet tbody tr")).to_have_count(30)
    scores = [str(seat["score"]).replace("-", "−") for seat in final["players"]]
    expect(page.locator(".totals td")).to_have_text(scores)
    assert sorted(page.locator(".chart li b").all_inner_texts()) == sorted(scores)


def test_a_screen_that_cannot_load_says_why_and_comes_back(visit):
    visitor = visit()
    page = visitor.open("masters/prizes", shows=".prizes")
    visitor.context.set_offline(True)
    page.get_by_role("link", name="Rules").click()
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    assert page.locator(".state use").evaluate("drawing => drawing.getBBox().width") > 0
    visitor.context.set_offline(False)
    expect(page.get_by_role("heading", name="Qualifying")).to_be_visible()

    page.route("**/v1/rules?*", lambda route: route.fulfill(status=503, body="<html>"))
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#notice")).to_contain_text("Not up to date")
    expect(page.get_by_role("heading", name="Qualifying")).to_be_visible()
    visitor.forgive(503, "ERR_INTERNET_DISCONNECTED")


def test_an_address_that_leads_nowhere_says_so(visit):
    visitor = visit()
    for route in ("constructor", "weekend?season=99", "table/3/%E0", "masters/weeks?week=../../roster"):
        visitor.open("masters/prizes", shows=".prizes")
        expect(visitor.open(route).get_by_role("heading", name="not on our charts")).to_be_visible()
    visitor.forgive(404)
