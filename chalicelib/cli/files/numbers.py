"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from decimal import Decimal

DECIMAL_POINT = "a decimal point"
DECIMAL_COMMA = "a decimal comma"


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two before the last are lakhs and crores: 2,50,00,000.
    grouped = rf"(?!0)\d{{1,3}}(?P<mark>[{thousands} '’_])(?:(?:\d{{3}}(?P=mark))*|(?:\d\d(?P=mark))*)\d{{3}}"
    return re.compile(
        rf"(?P<whole>[+-]?(?:\d+|{grouped}))(?:[{decimal}](?P<part>\d+))?(?P<power>e[+-]?\d\d?)?"
    )


_ACCOUNTANTS_MINUS = re.compile(r"^(?:\((.*)\)|(.*)-)$")
_SPELLINGS = {DECIMAL_POINT: _spelling(".", ","), DECIMAL_COMMA: _spelling(",", ".")}


def number_readings(text: str) -> dict[str, Decimal]:
    """What the text means under each habit that could have written it."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    text = _ACCOUNTANTS_MINUS.sub(r"-\1\2", text)
    readings = {}
    for habit, spelling in _SPELLINGS.items():
        if len(text) <= 40 and (match := spelling.fullmatch(text)):
            whole = match["whole"].replace(match["mark"] or "+", "")
            part = (match["part"] or "").rstrip("0")
            readings[habit] = Decimal(f"{whole}.{part}{match['power'] or ''}")
    return readings
