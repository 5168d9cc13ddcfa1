"""Whichever colours a game chooses, its pages and emails stay readable."""

import re

from hypothesis import example, given
from hypothesis import strategies as st

from chalicelib.core.brand import Brand, luminance
from chalicelib.core.branded_pages import WEB

colours = st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}")


def contrast(first, second):
    dark, light = sorted((luminance(first), luminance(second)))
    return (light + 0.05) / (dark + 0.05)


def test_contrast_is_measured_as_wcag_does():
    assert [round(contrast(grey, "#ffffff"), 2) for grey in ("#000000", "#767676")] == [21, 4.54]


@given(colours, colours)
@example("#ffffff", "#000000")
@example("#000000", "#ffffff")
@example("#ff0000", "#ff0000")
def test_text_has_enough_contrast_on_any_brand(primary, accent):
    palette = Brand(primary_colour=primary, accent_colour=accent).palette
    texts_and_backgrounds = [
        *((text, palette["navy"]) for text in (palette["brass"], palette["brass-light"], "#b9c8da")),
        (palette["brass"], palette["navy-panel"]),
        (palette["brass-light"], palette["navy-light"]),
        (palette["brass-dark"], "#f1e7cf"),
        ("#2b1c02", palette["brass"]),
    ]
    assert min(contrast(*pair) for pair in texts_and_backgrounds) >= 4.5


def test_readable_colours_are_used_exactly():
    palette = Brand(primary_colour="#4a1230", accent_colour="#ffb26b").palette
    assert (palette["navy"], palette["brass"]) == ("#4a1230", "#ffb26b")


def test_the_default_palette_is_the_web_clients():
    assert dict(re.findall(r"--([\w-]+): (#\w+);", (WEB / "css/brand.css").read_text())) == Brand().palette
