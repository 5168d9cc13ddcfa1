"""One player's whole Masters in a browser, led by the sandbox bar, with a spectator looking on."""

import re

from playwright.sync_api import expect

from tests.support.visitors import DESKTOP, Line, until

CARD = re.compile(r'"([2-9TJQKA][SHDC])"')


def test_from_the_invitation_to_the_keepsake(site, visit):
    player, spectator = visit(), visit(viewport=DESKTOP, color_scheme="dark")
    line, received = Line(player.page), []
    spectator.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda text: received.append(text))
    )

    accept_the_invitation(player)
    sit_down(player)
    spectator.open("").locator(".tile", has_text="Ancora1").get_by_role("link", name="Watch").click()
    expect(spectator.page.locator(".seat")).to_have_count(6)
    bid_and_play(site, player, spectator)

    game = site.table_of("p1").game
    played = {move.move for move in game.moves if isinstance(move.move, str)}
    until(spectator.page, lambda: played <= set(CARD.findall("".join(received))))
    assert set(CARD.findall("".join(received))) == played
    expect(spectator.page.locator(".hand")).to_have_count(0)

    drop_out_and_return(site, player, spectator, line)
    win(site, player, spectator)


def follow_the_guide(page, words):
    page.locator("#sandbox").get_by_role("button", name=words).click()
    expect(page.locator("#sandbox")).to_have_attribute("aria-busy", "false")


def accept_the_invitation(player):
    page = player.open("")
    follow_the_guide(page, "Start here: be Ancora1")
    follow_the_guide(page, "Jump to: Invitations")
    expect(page.locator(".ribbon")).to_have_text("Invitation!")
    expect(page.locator(".banner")).to_contain_text("You are invited")

    page.get_by_role("link", name="Inbox").click()
    letter = page.locator(".letter", has_text="p1@example.com")
    letter.click()
    letter.get_by_role("link").click()

    seven = page.get_by_role("button", name="19:00 22:00 your time")
    expect(seven).to_contain_text("0 votes")
    expect(page.locator(".seat-panel").get_by_role("timer")).to_have_text(re.compile("2 d 1[12] h"))
    assert player.axe_findings() == []
    seven.click()
    expect(seven).to_have_attribute("aria-pressed", "true")
    expect(seven).to_contain_text("1 vote")
    assert player.site.get("/v1/me", "p1")["seat"]["vote"] == 19


def sit_down(player):
    follow_the_guide(player.page, "Jump to: Round 1")
    expect(player.page.locator(".ribbon")).to_have_text("Live")
    follow_the_guide(player.page, "Take your seat")
    expect(player.page.locator(".held")).to_have_count(8)


def bid_and_play(site, player, spectator):
    page, seat = player.page, site.seat_of("p1")
    site.play_until_turn_of("p1")
    expect(page.locator(".prompt")).to_contain_text("Your bid")
    assert player.axe_findings() == []
    page.get_by_role("group", name="Your bid").get_by_role("button", name="2").click()
    expect(spectator.page.locator(".seat").nth(seat)).to_contain_text("0/2")

    legal = site.play_until_turn_of("p1").game.legal
    offered = page.locator(".held[aria-disabled=false]")
    expect(offered).to_have_count(len(legal))
    chosen = offered.last.get_attribute("data-key")
    offered.last.click(position={"x": 10, "y": 20})
    expect(page.locator(".held")).to_have_count(7)
    expect(spectator.page.locator(f".trick li[data-key='{chosen}']")).to_be_visible()
    assert (seat, chosen, False) in site.table_of("p1").game.moves
    assert player.axe_findings() == spectator.axe_findings() == []


def drop_out_and_return(site, player, spectator, line):
    page, seat = player.page, site.seat_of("p1")
    line.cut()
    expect(page.get_by_role("alert")).to_contain_text("Reconnecting")
    expect(spectator.page.locator(".seat").nth(seat)).to_have_attribute("data-presence", "away")
    site.play_until("p1", lambda table: table.game.finished and table.game.view(seat).server_played)
    assert site.table_of("p1").game.finished[0].server_played[seat]

    line.up = True
    expect(page.get_by_role("alert")).to_have_text([])
    expect(page.locator(".seat.you").get_by_role("img", name="Played by the server")).to_be_visible()
    for watching in (page, spectator.page):
        first_deal = watching.locator(".sheet tbody tr").last.locator("td")
        expect(first_deal.nth(seat).get_by_role("img", name="Played by the server")).to_be_visible()
        expect(first_deal.get_by_role("img")).to_have_count(1)
    site.play_until_turn_of("p1")
    expect(page.locator(".prompt")).to_contain_text("Your turn")


def win(site, player, spectator):
    """The only human comes before every bot."""
    page = player.page
    page.locator("#sandbox summary").click()
    page.locator("#sandbox").get_by_role("button", name="Results").click()
    expect(spectator.page.get_by_role("heading", name="Game over")).to_be_visible()
    expect(spectator.page.locator(".board .ranking tbody tr")).to_have_count(6)
    expect(page.locator("#sandbox")).to_have_attribute("aria-busy", "false")

    player.open("weekend", shows=".podium")
    expect(page.locator(".podium li.gold")).to_contain_text("Ancora1")
    page.get_by_role("link", name="Masters", exact=True).click()
    expect(page.locator(".seat-panel")).to_contain_text("2,000 gold bars")
    page.get_by_role("link", name="Profile").click()
    expect(page.locator(".badge .medallion.gold")).to_be_visible()
    expect(page.locator(".keepsakes use")).to_have_attribute("href", "#anchor")
