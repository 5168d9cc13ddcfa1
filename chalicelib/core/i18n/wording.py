"""Sentences, numbers and times in one language. Babel is slow to import, so it loads on first use."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from chalicelib.core.i18n.languages import Language

LOCALES = Path(__file__).parent / "locales"


@dataclass(frozen=True)
class Words:
    """Messages are written in English, with `%(name)s` for values; a catalogue translates them."""

    language: Language

    @property
    def translations(self) -> NullTranslations:
        return _translations(self.language)

    def gettext(self, message: str, /, **values: object) -> str:
        return self.translations.gettext(message) % values

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """The form that goes with `count`, which the message may show as `%(num)s`."""
        return self.translations.ngettext(singular, plural, count) % {"num": self.number(count), **values}

    def number(self, number: int) -> str:
        from babel.numbers import format_decimal

        return format_decimal(number, locale=self.language)

    def short_number(self, number: int) -> str:
        """25,000,000 is 25M, 25 mil., 25 млн and 2.5 কো."""
        from babel.numbers import format_compact_decimal

        return format_compact_decimal(number, locale=self.language, fraction_digits=1).replace("\xa0", " ")

    def day(self, day: date, *, weekday: bool = True) -> str:
        """Saturday, 4 April."""
        from babel.dates import format_date

        return format_date(day, "EEEE, d MMMM" if weekday else "d MMMM", locale=self.language)

    def clock(self, instant: datetime, zone: tzinfo) -> str:
        """18:00. The rules name their hours on the 24-hour clock, so every language does."""
        return f"{instant.astimezone(zone):%H:%M}"

    def moment(self, instant: datetime, zone: tzinfo) -> str:
        """Saturday, 4 April, 18:00, by the offset that the zone will have then."""
        return f"{self.day(instant.astimezone(zone).date())}, {self.clock(instant, zone)}"

    def city(self, zone: tzinfo) -> str:
        """The city that a zone is named after: Bucharest, București, Бухарест. Else its offset: GMT+3."""
        from babel.dates import get_timezone_location

        name = str(zone)
        if name.startswith("Etc/"):
            # These names have POSIX's sign, the opposite of everyone else's: Etc/GMT-3 is ahead of GMT.
            hours = (zone.utcoffset(None) or timedelta()) // timedelta(hours=1)
            return f"GMT{hours:+}" if hours else "UTC"
        return get_timezone_location(zone, locale=self.language, return_city=True) if "/" in name else name

    def listing(self, items: list[str]) -> str:
        """A, B, and C."""
        from babel.lists import format_list

        return format_list(items, locale=self.language)


@cache
def _translations(language: Language) -> NullTranslations:
    """Compiled in memory, so that there is no build step and no compiled file to go stale."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (LOCALES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source, locale=language, abort_invalid=True))
    compiled.seek(0)
    return GNUTranslations(compiled)
