"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from decimal import Decimal

DECIMAL_POINT = "a decimal point"
DECIMAL_COMMA = "a decimal comma"


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last are lakhs and crores: 2,50,00,000.
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[{thousands} '’_])(?:(?:\d{{3}}(?P=mark))*|(?:\d\d(?P=mark))*)\d{{3}}"
    return re.compile(
        rf"(?P<whole>[+-]?(?:\d+|{grouped}))(?:[{decimal}](?P<part>\d+))?(?P<power>e[+-]?\d\d?)?"
    )


_SPELLINGS = {DECIMAL_POINT: _spelling(".", ","), DECIMAL_COMMA: _spelling(",", ".")}


def number_readings(text: str) -> dict[str, Decimal]:
    """What the text means under each habit that could have written it."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    readings = {}
    for habit, spelling in _SPELLINGS.items():
        if len(text) <= 40 and (match := spelling.fullmatch(text)):
            whole = match["whole"].replace(match["mark"] or "+", "")
            readings[habit] = Decimal(f"{whole}.{match['part'] or 0}{match['power'] or ''}")
    return readings
