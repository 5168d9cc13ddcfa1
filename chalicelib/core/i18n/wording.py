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
    """Translates messages. They are written in English, with `%(name)s` where a value goes."""

    language: Language

    @property
    def translations(self) -> NullTranslations:
        return _translations(self.language)

    def gettext(self, message: str, /, **values: object) -> str:
        return self.translations.gettext(message) % values

    def ngettext(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """Choose the plural form for `count`. The message may show that number as `%(num)s`."""
        return self.translations.ngettext(singular, plural, count) % {"num": self.number(count), **values}

    def number(self, number: int) -> str:
        from babel.numbers import format_decimal

        return format_decimal(number, locale=self.language)

    def short_number(self, number: int) -> str:
        """For example, 25,000,000 becomes 25M, 25 mil., 25 млн or 2.5 কো."""
        from babel.numbers import format_compact_decimal

        return format_compact_decimal(number, locale=self.language, fraction_digits=1).replace("\xa0", " ")

    def day(self, day: date, *, weekday: bool = True) -> str:
        """For example: Saturday, 4 April."""
        from babel.dates import format_date

        return format_date(day, "EEEE, d MMMM" if weekday else "d MMMM", locale=self.language)

    def clock(self, instant: datetime, zone: tzinfo) -> str:
        """For example: 18:00. Every language uses the 24-hour clock, because the rules do."""
        return f"{instant.astimezone(zone):%H:%M}"

    def moment(self, instant: datetime, zone: tzinfo) -> str:
        """For example: Saturday, 4 April, 18:00. It uses the offset that the zone will have then."""
        return f"{self.day(instant.astimezone(zone).date())}, {self.clock(instant, zone)}"

    def city(self, zone: tzinfo) -> str:
        """Return the zone's city, such as București. A zone with no city gives its offset, such as GMT+3."""
        from babel.dates import get_timezone_location

        name = str(zone)
        if name.startswith("Etc/"):
            # These names have POSIX's sign, the opposite of everyone else's: Etc/GMT-3 is ahead of GMT.
            hours = (zone.utcoffset(None) or timedelta()) // timedelta(hours=1)
            return f"GMT{hours:+}" if hours else "UTC"
        return get_timezone_location(zone, locale=self.language, return_city=True) if "/" in name else name

    def listing(self, items: list[str]) -> str:
        """For example: A, B, and C."""
        from babel.lists import format_list

        return format_list(items, locale=self.language)


@cache
def _translations(language: Language) -> NullTranslations:
    """Compile the catalogue in memory, so that there is no build step and no file to go stale."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (LOCALES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source, locale=language, abort_invalid=True))
    compiled.seek(0)
    return GNUTranslations(compiled)
