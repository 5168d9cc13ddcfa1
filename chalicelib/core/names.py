"""Makes a player's name safe to put among our own words."""

import re
import unicodedata

# This matches line breaks, control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+")


def safe_name(name: str | None) -> str:
    """The result cannot break its line or turn the sentence around. It is empty if there is no name."""
    text = _UNPRINTABLE.sub(" ", name or "").strip()
    reads_right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)
    return f"\u2068{text}\u2069" if reads_right_to_left else text
