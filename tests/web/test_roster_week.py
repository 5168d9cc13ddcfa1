"""The Masters screen between the invitations and the lock."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.support.events import event
from tests.support.stored_standings import send
from tests.support.visitors import until


def test_odd_names_the_challenge_and_the_vote_fit_the_narrowest_phone_and_the_season_stays(site, visit):
    now = site.runtime.clock.now()
    send(
        site.runtime.system,
        event("player", "p3", now, name="\u202eAna"),
        event("player", "p4", now, name="Z" + "\u0301" * 150),
        event("challenge_entry", "p1", now, bars=1),
        event("challenge_game", "p1", now + timedelta(seconds=1), place=2),
    )
    site.wait(2)
    invitee = visit("p1", locale="ru", viewport={"width": 320, "height": 640})
    invitee.page.clock.install()
    page = invitee.open("masters/challenge", shows=".days")
    expect(page.locator(".nth")).to_have_text("2-е место")
    expect(page.locator(".tabbed .deadline")).to_contain_text("00:00 по Бухаресту")

    invitee.open("masters", shows=".cut")
    assert page.locator(".tabbed bdi").all_inner_texts()[2:4] == ["Ana", "Z" + "\u0301" * 3]
    site.jump("invitations")
    page.clock.fast_forward(61_000)
    expect(page.locator(".hour")).to_have_count(3)
    expect(page.locator(".tabbed .hint")).to_have_text("Окончательный итог")
    expect(page.locator(".own-place")).to_contain_text("Вы вошли в число 18 лучших сезона 3.")
    assert page.locator(".hour, .pick").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_a_reserve_waits_is_offered_a_seat_takes_it_and_is_asked_before_giving_it_up(site, visit):
    site.jump("invitations")
    reserve = visit("p21")
    page = reserve.open("masters")
    panel = page.locator(".seat-panel")
    expect(panel).to_contain_text("2 reserves are ahead")

    site.jump("vote_closes")
    page.reload()
    panel.get_by_role("button", name="Take the seat").click()
    expect(panel).to_contain_text("Your seat is confirmed")

    page.get_by_role("link", name="Finals").click()
    expect(page.locator(".roster .you")).to_contain_text("Confirmed")
    assert reserve.axe_findings() == []
    page.go_back()

    page.once("dialog", lambda question: question.dismiss())
    panel.get_by_role("button", name="Decline").click()
    assert site.get("/v1/me", "p21")["seat"]["state"] == "confirmed"
    page.once("dialog", lambda question: question.accept())
    panel.get_by_role("button", name="Decline").click()
    expect(panel).to_contain_text("You declined your seat")


def test_an_answer_that_comes_too_late_is_explained(site, visit):
    site.jump("invitations")
    invitee = visit("p1")
    invitee.page.clock.install()
    page = invitee.open("masters", shows=".hour")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)  # So the page does not refresh itself.
    site.jump("vote_closes")

    page.locator(".hour").first.click()
    expect(page.get_by_role("alert")).to_contain_text("Too late: the seat is no longer yours")
    expect(page.locator(".seat-panel")).to_contain_text("The time to take your seat has run out")
    invitee.forgive(409)


def test_an_answer_outlasts_a_lost_connection_and_the_last_press_stands(site, visit):
    def vote():
        return site.get("/v1/me", "p1")["seat"]["vote"]

    site.jump("invitations")
    invitee = visit("p1")
    page = invitee.open("masters", shows=".hour")
    five, six, seven = page.locator(".hour").all()
    invitee.context.set_offline(True)
    six.click()
    expect(page.locator("#call")).to_contain_text("has not reached us")
    page.get_by_role("link", name="Home").click()
    assert vote() is None
    invitee.context.set_offline(False)
    expect(page.locator("#call")).to_be_empty()
    assert vote() == 18

    invitee.open("masters", shows=".hour")
    slow = []
    page.route("**/seat", lambda route: route.continue_() if slow else slow.append(route))
    five.click()
    expect(five).to_contain_text("Sending")
    until(page, lambda: slow)
    seven.click()
    expect(page.locator(".hour[aria-busy]")).to_contain_text(["19:00"])
    assert vote() == 18
    slow[0].continue_()
    expect(seven).to_contain_text("Your vote")
    assert vote() == 19

    page.route("**/seat", lambda route: route.fulfill(status=401, json={"error": {"code": "token_expired"}}))
    five.click()
    expect(page.locator("#call")).to_contain_text("Your answer was not saved")
    assert vote() == 19
    invitee.forgive("ERR_INTERNET_DISCONNECTED", 401)


def test_a_decline_that_has_become_final_is_asked_again_with_its_warning(site, visit):
    site.jump("invitations")
    site.confirm("p1")
    invitee = visit("p1")
    invitee.page.clock.install()
    page = invitee.open("masters", shows=".hour")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    site.jump("vote_closes")

    page.get_by_role("button", name="Decline").click()
    expect(page.locator(".play-times")).to_contain_text("18:00")
    expect(page.get_by_role("alert")).to_contain_text("declining is now for good")
    assert site.get("/v1/me", "p1")["seat"]["state"] == "confirmed"
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Decline").click()
    expect(page.locator(".seat-panel")).to_have_attribute("data-state", "declined")
    invitee.forgive(409)
