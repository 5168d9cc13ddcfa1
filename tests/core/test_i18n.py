import re
from datetime import date
from io import BytesIO

import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.calendar import BUCHAREST, bucharest
from chalicelib.core.i18n.languages import LANGUAGES, choose_language, zone_named
from chalicelib.core.i18n.wording import LOCALES, Words
from scripts.messages import CATALOGUES, source_messages, updated


@pytest.mark.parametrize(
    ("wishes", "language"),
    [
        ((), "en"),
        ((None, ""), "en"),
        (("ro_MD",), "ro"),
        (("ru_RU.UTF-8",), "ru"),
        (("BN-bd",), "bn"),
        (("de", "ru"), "ru"),
        (("ro", "ru"), "ro"),
        (("de-DE, de;q=0.9, ru;q=0.5, ro;q=0.8",), "ro"),
        (("ru,ro",), "ru"),
        (("ru;q=0, *",), "en"),
        (("ru;q=high, bn",), "bn"),
        (("rom",), "en"),
    ],
)
def test_the_first_wish_that_can_be_met_gives_the_language(wishes, language):
    assert choose_language(*wishes) == language


@given(st.text())
def test_any_text_gives_some_language(text):
    assert choose_language(text) in LANGUAGES


@pytest.mark.parametrize(
    "name", [None, "", "Mars/Base", "Europe", "../x", "/x", "a\x00", "zone.tab", "x" * 300]
)
def test_bucharest_stands_in_for_an_unknown_zone(name):
    assert zone_named(name) is BUCHAREST


@pytest.mark.parametrize(
    ("language", "invitation", "live", "coins"),
    [
        ("en", "Invitation!", "Live", "25M"),
        ("ro", "Invitație!", "În direct", "25 mil."),
        ("ru", "Приглашение!", "Идёт", "25 млн"),
        ("bn", "আমন্ত্রণ!", "লাইভ", "2.5 কো"),
    ],
)
def test_the_words_that_the_rules_fix_are_exact(language, invitation, live, coins):
    words = Words(language)
    assert (words.gettext("Invitation!"), words.gettext("Live")) == (invitation, live)
    assert words.short_number(25_000_000) == coins


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("en", ["1 VIP day", "2 VIP days", "5 VIP days", "21 VIP days", "100,000 VIP days"]),
        ("ro", ["1 zi VIP", "2 zile VIP", "5 zile VIP", "21 de zile VIP", "100.000 de zile VIP"]),
        ("ru", ["1 VIP-день", "2 VIP-дня", "5 VIP-дней", "21 VIP-день", "100\xa0000 VIP-дней"]),
        ("bn", [f"{number}টি VIP দিন" for number in (1, 2, 5, 21, "1,00,000")]),
    ],
)
def test_each_language_has_its_own_plurals_and_grouping(language, forms):
    ngettext = Words(language).ngettext
    assert [ngettext("%(num)s VIP day", "%(num)s VIP days", n) for n in (1, 2, 5, 21, 100_000)] == forms


def test_a_moment_is_written_with_the_day_that_it_is_in_the_zone():
    late = bucharest(date(2026, 4, 1), 22)
    assert Words("ro").moment(late, BUCHAREST) == "miercuri, 1 aprilie, 22:00"
    assert Words("ru").moment(late, zone_named("Asia/Dhaka")) == "четверг, 2 апреля, 01:00"


@pytest.mark.parametrize(
    ("zone", "label"),
    [("Etc/GMT-3", "GMT+3"), ("Etc/GMT+11", "GMT-11"), ("Etc/UTC", "UTC"), ("Europe/Moscow", "Москва")],
)
def test_a_zone_is_labelled_by_its_city_or_else_its_true_offset(zone, label):
    assert Words("ru").city(zone_named(zone)) == label


def test_a_value_is_never_read_as_a_format():
    assert Words("ru").gettext("Season %(season)s", season="%(x)s %") == "Сезон %(x)s %"


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_a_catalogue_translates_exactly_what_the_screens_and_emails_say(path):
    assert updated(path, source_messages()) == path.read_bytes(), "Run `python -m scripts.messages`."
    catalogue = read_po(BytesIO(path.read_bytes()))
    messages = [message for message in catalogue if message.id]
    assert "Model-translated" in catalogue.header_comment
    for message in messages:
        source, forms = (
            (message.id[0], message.string) if message.pluralizable else (message.id, [message.string])
        )
        assert not message.fuzzy
        assert len(forms) == (catalogue.num_plurals if message.pluralizable else 1)
        for form in forms:
            assert form
            assert sorted(re.findall(r"%\S?\w*\)?s?", form)) == sorted(re.findall(r"%\(\w+\)s", source))


def test_extracting_adds_what_is_new_drops_what_is_gone_and_keeps_the_rest():
    messages = Catalog()
    for message in ("Live", "A new sentence"):
        messages.add(message)
    catalogue = read_po(BytesIO(updated(LOCALES / "ru.po", messages)))
    assert {each.id: each.string for each in catalogue if each.id} == {"Live": "Идёт", "A new sentence": ""}
