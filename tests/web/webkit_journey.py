"""The main journey in WebKitGTK, which has Safari's engine. CI does not run it: see docs/development.md."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.served import serving_a_season


class Player:
    def __init__(self, driver):
        self.driver = driver
        # An element can be replaced between finding it and using it, so such failures are tried again.
        self.wait = WebDriverWait(driver, 60, 0.2, ignored_exceptions=[WebDriverException])

    def _find(self, selector, text):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in found if text in each.get_property("textContent")), None)

    def sees(self, selector, text=""):
        return self.wait.until(lambda _: self._find(selector, text), f"There is no {selector} with {text!r}.")

    def presses(self, selector, text=""):
        def clicked(_):
            if element := self._find(selector, text):
                element.click()
            return element

        self.wait.until(clicked, f"There is no {selector} with {text!r} to press.")

    def picture(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.driver.save_screenshot(Path(folder) / f"{name}.png")


@pytest.fixture
def player():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser")))
    options.add_argument("--automation")
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"))
    with webdriver.WebKitGTK(options=options, service=service) as driver:
        driver.set_window_size(500, 1000)
        yield Player(driver)


def test_from_the_invitation_to_the_keepsake(player):
    with serving_a_season() as site:
        player.driver.get(site.url)
        player.presses("button.guide", "Start here")
        player.presses("button.guide", "Jump to: Invitations")
        player.sees(".banner", "You are invited")
        player.presses("button.guide", "Open your invitation")
        player.presses(".hour", "19:00")
        player.sees(".hour[aria-pressed=true]", "1 vote")
        player.picture("vote")

        player.presses("button.guide", "Jump to: Round 1")
        player.presses("button.guide", "Take your seat")
        player.sees(".held")
        seat = site.seat_of("p1")
        site.play_until_turn_of("p1")
        player.presses(".bid[aria-disabled=false]")
        player.wait.until(lambda _: site.table_of("p1").game.view(seat).bids[seat] is not None)

        site.play_until_turn_of("p1")
        card = player.sees(".held[aria-disabled=false]")
        chosen = card.get_attribute("data-key")
        card.send_keys(Keys.ENTER)
        player.wait.until(lambda _: (seat, chosen, False) in site.table_of("p1").game.moves)
        site.play_until_turn_of("p1")
        player.driver.execute_script("arguments[0].scrollIntoView(false)", player.sees(".last-trick .wins"))
        player.picture("table")

        site.jump("round_2")
        player.sees(".afterwards", "After round 1")
        site.jump("round_5")
        player.sees("#call", "Grand final")
        player.presses("#call a", "Take your seat")
        player.sees(".strip h1", "Grand final")
        player.sees(".held")
        site.jump("results")
        player.sees(".afterwards", "You won the Masters!")  # The only human comes before every bot.
        player.driver.execute_script("arguments[0].scrollIntoView(false)", player.sees(".afterwards .goods"))
        player.picture("game-over")
        player.presses(".middle a", "See the order")
        player.sees(".podium li.gold", "Ancora1")
        player.presses("nav.places a", "Masters")
        player.sees(".seat-panel", "2,000 gold bars")
        player.presses("nav.places a", "Profile")
        player.sees(".badge .medallion.gold")
