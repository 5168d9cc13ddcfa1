"""The emails in real Chromium, at phone width. With MAIL_SHEETS set, each language's sheet is saved there."""

import os
from html import escape
from pathlib import Path

import pytest

from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.tournament.players.profiles import Profile
from tests.support.emails import every_email

WIDTH = 360
OVERFLOWS = """frames => frames.filter(({contentDocument: page}) =>
    [...page.querySelectorAll("html, td, div, a, h1")].some(box => box.scrollWidth > box.clientWidth + 1)
).map(frame => frame.title)"""


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 5 * WIDTH, "height": 600})


def show(page, emails):
    frames = (
        f'<iframe title="{kind}" width={WIDTH} srcdoc="{escape(email.html)}"></iframe>'
        for kind, email in emails.items()
    )
    page.set_content("<style>* {margin:0; border:0; vertical-align:top}</style>" + "".join(frames))
    page.locator("iframe").evaluate_all(
        "all => all.forEach(f => f.height = f.contentDocument.body.scrollHeight)"
    )
    return page.locator("iframe").evaluate_all(OVERFLOWS)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_email_fits_a_phone(page, language):
    assert show(page, every_email(language)) == []
    if folder := os.environ.get("MAIL_SHEETS"):
        page.screenshot(path=Path(folder) / f"{language}.png", full_page=True)


def test_a_name_full_of_markup_and_line_breaks_stays_text(page):
    markup = "<script>alert(1)</script><img src=x>&amp;{{7*7}}%(name)s" + "W" * 60
    email = every_email("en", Profile(name=f"{markup}\r\nBcc: x\u2028\u202ey\x00"))["invitation"]
    greeting = f"Hello, {markup} Bcc: x y!"
    assert email.text.splitlines()[0] == greeting
    assert show(page, {"invitation": email}) == []
    assert page.frame_locator("iframe").locator("p").first.inner_text() == greeting
    assert page.frame_locator("iframe").locator("script, img").count() == 0
