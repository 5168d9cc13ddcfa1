"""Lays a letter out as text and as HTML."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from chalicelib.core.brand import Brand
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.languages import zone_named
from chalicelib.core.i18n.wording import Words
from chalicelib.core.names import safe_name
from chalicelib.core.settings import Settings
from chalicelib.tournament.finals.headlines import season_name
from chalicelib.tournament.finals.news.letter import Letter
from chalicelib.tournament.outbox.ses import CalendarFile, Message
from chalicelib.tournament.players.profiles import Profile

if TYPE_CHECKING:
    from jinja2 import Environment


def link_to(settings: Settings, screen: str = "masters") -> str:
    """Return the stage's app link, or else the address of that screen in the web client."""
    return settings.app_link or f"{settings.web_url.rstrip('/')}/#/{screen}"


def typeset(
    letter: Letter,
    season: int,
    reader: Profile,
    words: Words,
    brand: Brand,
    link: str,
    calendars: Sequence[CalendarFile] = (),
    practice_link: str | None = None,
) -> Message:
    name = safe_name(reader.name)
    zones = {str(zone): zone for zone in (BUCHAREST, zone_named(reader.time_zone))}.values()
    page = {
        "letter": letter,
        "brand": brand,
        "colours": brand.palette,
        "language": words.language,
        "season": season_name(season, words),
        "greeting": words.gettext("Hello, %(name)s!", name=name) if name else words.gettext("Hello!"),
        "in_each_zone": lambda at: [(words.moment(at, zone), words.city(zone)) for zone in zones],
        "button": letter.button or words.gettext("Open the Masters"),
        "link": link,
        "practice": words.gettext("Try the table first: practise against bots"),
        "practice_link": practice_link,
        "footer": words.gettext("The link only opens the Masters screen. It changes nothing by itself."),
    }
    text, html = (_templates().get_template(f"letter.{form}").render(page) for form in ("txt", "html"))
    return Message(reader.email, letter.subject, text, html, calendars)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
