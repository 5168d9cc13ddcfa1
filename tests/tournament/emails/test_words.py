import re
from zoneinfo import ZoneInfo, available_timezones

import pytest

from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.emails.ical import Appointment, ical
from chalicelib.tournament.players.profiles import Profile
from tests.support.emails import WEB_URL, every_email
from tests.support.roster_week import at


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_email_links_to_the_masters_screen_and_nowhere_else(language):
    for email in every_email(language).values():
        for body in (email.text, email.html):
            assert re.findall(r'https?://[^\s"]+', body) == [f"{WEB_URL}/#/masters"]


def test_a_time_is_given_in_bucharest_and_in_the_reader_s_zone():
    assert (
        "- Saturday, 4 April, 18:00 (Bucharest)\n  Saturday, 4 April, 11:00 (New York)"
        in every_email("en")["start"].text
    )
    in_dhaka = every_email("en", Profile(time_zone="Asia/Dhaka"))["invitation"].text
    assert "- Wednesday, 1 April, 22:00 (Bucharest)\n  Thursday, 2 April, 01:00 (Dhaka)" in in_dhaka


def test_a_reader_with_no_name_and_an_unknown_zone_is_still_told():
    text = every_email("en", Profile(time_zone="Mars/Olympus"))["invitation"].text
    assert text.startswith("Hello!\n")
    assert "Confirm before\n- Wednesday, 1 April, 22:00 (Bucharest)\n\n" in text


def test_prizes_use_each_language_s_plurals_and_short_numbers():
    assert all(words in every_email("ru")["winner"].text for words in ("25 млн монет", "7 VIP-дней"))
    assert "1 VIP-день" in every_email("ru")["released"].text
    assert "2.000 de lingouri" in every_email("ro")["winner"].text
    assert "2.5 কো" in every_email("bn")["winner"].text


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_calendar_file_keeps_its_ids_when_the_finals_move(language):
    def values(kind, name):
        calendar = every_email(language)[kind].calendars[0].text
        assert max(len(line.encode()) for line in calendar.split("\r\n")) <= 75
        return re.findall(rf"^{name}:(.*)\r$", calendar.replace("\r\n ", ""), re.MULTILINE)

    assert values("start", "DTSTART") == ["20260404T150000Z", "20260405T150000Z"]
    assert values("start", "DTEND") == ["20260404T174000Z", "20260405T190000Z"]
    assert values("new start", "DTSTART") == ["20260411T150000Z", "20260412T150000Z"]
    assert values("new start", "UID") == values("start", "UID")
    assert int(values("new start", "SEQUENCE")[0]) > int(values("start", "SEQUENCE")[0])


def test_a_long_calendar_line_folds_between_characters():
    title = "মাস্টার্স, " * 20
    calendar = ical(
        [Appointment("u", title, at("sat", 18), at("sat", 19))],
        revision=0,
        link="l",
        now=at("mon", 1),
        organiser="a@example.com",
    )
    assert max(len(line.encode()) for line in calendar.split("\r\n")) <= 75
    assert "SUMMARY:" + title.replace(",", "\\,") in calendar.replace("\r\n ", "")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_zone_can_be_named_so_that_none_holds_up_a_mail(language):
    words = Words(language)
    assert all(words.city(ZoneInfo(name)) for name in available_timezones())
