"""The game's own name, logo and colours, for the pages, the emails and the calendar entries."""

from typing import Annotated

from pydantic import ConfigDict, Field

from chalicelib.core.values import Value

IMAGE_ORIGIN = r"(https://([a-z0-9-]+\.)+[a-z0-9-]+|http://(127\.0\.0\.1|localhost))(:\d{1,5})?"
"""Plain HTTP is allowed only on this machine, for `masters serve`."""
IMAGE_URL = rf"^{IMAGE_ORIGIN}/[A-Za-z0-9._~:/?@!$&()*+,;=%-]*$"
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]

LIGHTEST_PRIMARY = 0.05
DARKEST_ACCENT = 0.42
"""Text in the accent colour stands on the primary one. These two luminances give a contrast above 4.5."""
PRIMARY_SHADES = {
    "navy": "#0b1f38",
    "navy-page": "#08172a",
    "navy-panel": "#10263f",
    "navy-line": "#26425f",
    "navy-light": "#1b4d80",
    "navy-horizon": "#2f7d9b",
}
ACCENT_SHADES = {"brass": "#e9b949", "brass-light": "#f9dc85", "brass-dark": "#7d5410"}
"""The default colours, named as in web/css/brand.css."""


class Brand(Value):
    """The `[brand]` table of a stage's file."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("Whist Masters", pattern=r"^\S[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$", max_length=40)
    logo_url: str | None = Field(None, pattern=IMAGE_URL, max_length=200)
    primary_colour: Colour | None = None
    accent_colour: Colour | None = None

    @property
    def palette(self) -> dict[str, str]:
        """Return every shade by name. Text stays readable on them, whichever two colours the game chose.

        Contrast depends only on luminance. So each shade is the game's colour, made as light or as dark as
        the default shade that it replaces. The two colours themselves change only if they are past a limit.
        """
        palette = PRIMARY_SHADES | ACCENT_SHADES
        if primary := self.primary_colour:
            palette |= {name: _shade(primary, luminance(usual)) for name, usual in PRIMARY_SHADES.items()}
            palette["navy"] = _shade(primary, min(luminance(primary), LIGHTEST_PRIMARY))
        if accent := self.accent_colour:
            palette |= {name: _shade(accent, luminance(usual)) for name, usual in ACCENT_SHADES.items()}
            palette["brass"] = _shade(accent, max(luminance(accent), DARKEST_ACCENT))
        return palette


def origin_of(url: str) -> str:
    return "/".join(url.split("/")[:3])


def luminance(colour: str) -> float:
    """The relative luminance that WCAG defines: 0 for black, and 1 for white."""
    red, green, blue = _linear(colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _shade(colour: str, wanted: float) -> str:
    """Make the colour darker or lighter until it has the wanted luminance."""
    light, reached = _linear(colour), luminance(colour)
    if reached:
        # Scaling all three channels keeps the hue. It can go on until one of them is full.
        scale = min(wanted / reached, 1 / max(light))
        light, reached = [channel * scale for channel in light], reached * scale
    if reached < wanted < 1:
        white = (wanted - reached) / (1 - reached)
        light = [channel + white * (1 - channel) for channel in light]
    encoded = (12.92 * value if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055 for value in light)
    return "#" + bytes(round(255 * value) for value in encoded).hex()


def _linear(colour: str) -> list[float]:
    """Return the amounts of red, green and blue light in an sRGB colour."""
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    return [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
