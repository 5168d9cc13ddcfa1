"""The Masters screen between the invitations and the lock."""

from playwright.sync_api import expect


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
    expect(page.locator("#notice")).to_have_text("That cannot be done now")
    expect(page.locator(".seat-panel")).to_contain_text("The time to answer has run out")
    invitee.forgive(409)
