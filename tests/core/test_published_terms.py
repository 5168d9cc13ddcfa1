"""Players know the tournament by its published terms, so the server and the web client use no others."""

import json
import re

import pytest
from babel.messages.pofile import read_po

from chalicelib.core.i18n.wording import LOCALES

WEB_LOCALES = LOCALES.parents[2] / "web" / "locales"
# An English term, and the stem that its translation must hold in Russian and in Bengali.
TERMS = [
    (r"Masters points?", r"очк\w+ Мастерса", "মাস্টার্স পয়েন্ট"),
    (r"weekly rankings?", r"недельн\w+ рейтинг", "সাপ্তাহিক শীর্ষ তালিকা"),
    (r"Challenge", "Испытани", "চ্যালেঞ্জ"),
    (r"Palace", "Двор[ец]", "প্রাসাদ"),
    (r"fair-play flag|flagged account", r"отмет\w+ о нечестной игре", "অন্যায্য খেলার চিহ্ন"),
    (r"reserves?", "запасн", "বিকল্প"),
    (r"roster", "состав", "তালিকা"),
    (r"rounds?", r"\bтур(?!нир)", "রাউন্ড"),
    (r"Grand final", "Гранд-финал", "গ্র্যান্ড ফিনালে"),
    (r"deals?", "раздач", "হাত"),
    (r"contracts?", "контракт", "চুক্তি"),
    (r"gold bars?", "слит[ок]", "সোনার বার"),
    (r"coins?", "монет", "কয়েন"),
    (r"VIP days?", "VIP-д", "VIP দিন"),
    (r"keepsakes?", r"памятн\w+ знак", "স্মারক"),
    (r"anchors?", "якор", "নোঙর"),
]
UNPUBLISHED = {"ru": "челлендж|раунд|резерв|флаг", "bn": "রিজার্ভ|ফ্ল্যাগ|প্যালেস|ভিআইপি|গ্র্যান্ড ফাইনাল"}


def translations(language):
    """Each English message with each form of its translation."""
    with (LOCALES / f"{language}.po").open("rb") as source:
        for message in filter(lambda message: message.id, read_po(source)):
            if message.pluralizable:
                yield from ((message.id[0], form) for form in message.string)
            else:
                yield message.id, message.string
    english, words = (json.loads((WEB_LOCALES / f"{code}.json").read_bytes()) for code in ("en", language))
    for key, entry in words.items():
        if isinstance(entry, dict):
            yield from ((english[key]["other"], form) for form in entry.values())
        else:
            yield english[key], entry


@pytest.mark.parametrize("language", ["ru", "bn"])
def test_every_message_uses_the_published_terms(language):
    wrong = []
    for english, translated in translations(language):
        prose = re.sub(r"%\(\w+\)s|\{\w+\}", "", english)
        wrong += [
            (translated, f"should say {stem}")
            for term, russian, bengali in TERMS
            if re.search(rf"\b({term})\b", prose, re.IGNORECASE)
            and not re.search(stem := russian if language == "ru" else bengali, translated, re.IGNORECASE)
        ]
        if found := re.search(UNPUBLISHED[language], translated, re.IGNORECASE):
            wrong.append((translated, f"should not say {found[0]}"))
    assert wrong == []
