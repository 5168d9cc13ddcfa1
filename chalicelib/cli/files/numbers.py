"""Reads numbers as people and spreadsheets write them."""

import re
import unicodedata
from decimal import Decimal

DECIMAL_POINT = "a decimal point"
DECIMAL_COMMA = "a decimal comma"
THREE_DIGIT_MARK = r"[.,](?=\d{3}\b)"


def _spelling(decimal: str, thousands: str) -> str:
    # In South Asia all groups but the last have two digits: 2,50,00,000.
    grouped = rf"(?!0)\d{{1,3}}(?P<mark>[{thousands} '’_])(?:(?:\d{{3}}(?P=mark))*|(?:\d\d(?P=mark))*)\d{{3}}"
    return rf"(?P<whole>[+-]?(?:\d+|{grouped}(?!e)))(?:[{decimal}](?P<part>\d+))?(?P<power>e[+-]?\d\d?)?"


_SPELLINGS = {DECIMAL_POINT: _spelling(".", ","), DECIMAL_COMMA: _spelling(",", ".")}


def number_readings(text: str) -> dict[str, Decimal]:
    """What the text means under each convention that could have written it."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    text = re.sub(r"^(?:\((.*)\)|(.*)-)$", r"-\1\2", text)  # Accountants write -500 as (500) or 500-.
    readings = {}
    for convention, spelling in _SPELLINGS.items():
        if len(text) <= 40 and (match := re.fullmatch(spelling, text)):
            whole = match["whole"].replace(match["mark"] or "+", "")
            part = (match["part"] or "").rstrip("0")
            readings[convention] = Decimal(f"{whole}.{part}{match['power'] or ''}")
    return readings
