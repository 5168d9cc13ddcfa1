from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from random import Random
from zoneinfo import ZoneInfo

import pytest

from chalicelib.core.errors import BadInput

EVENING = datetime(2026, 3, 2, 17, 30, tzinfo=UTC)


@pytest.fixture
def read(read):
    """Unless a test says otherwise, its times are Bucharest's."""
    return partial(read, time_zone=ZoneInfo("Europe/Bucharest"))


def prizes(*, at=("2026-03-02 19:30",), coins=("1",), separator=","):
    rows = [(time, sum_) for time in at for sum_ in coins]
    lines = [f'e{n}|league_prize|"{time}"|p1|"{sum_}"' for n, (time, sum_) in enumerate(rows)]
    return "\n".join(["id|type|at|player_id|coins", *lines]).replace("|", separator)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-02T17:30:00Z",
        "2026-03-02t17:30:00z",
        "2026-03-02 23:00:00+0530",
        "2026-03-02 17:30:00.000+00",
        "2026-03-02 17:30:00 UTC",
        "2026-03-02 12:30:00 -0500",
        "2026-03-02T19:30:00+02:00[Europe/Bucharest]",
        "2026-03-02 19:30",
        "2026/3/2 7:30 PM",
        "02.03.2026, 19:30:00",
        "2.3.26 19:30 EET",
        "2 March 2026 at 19:30",
        "02-Mar-26 19:30",
        "March 2nd, 2026 7:30 p.m.",
        "Mon, 02 Mar 2026 17:30:00 GMT",
        "Mon Mar 02 2026 19:30:00 GMT+0200 (Eastern European Standard Time)",
        "luni, 2 martie 2026, 19:30",
        "2 марта 2026 г. 19:30",
        "২ মার্চ ২০২৬ ১৯:৩০",
        "20260302193000",
        "20260302T173000Z",
        "1772472600",
        "1772472600.0",
        "1772472600000",
        "1772472600000000",
        "1772472600000000000",
        "46083.8125",
    ],
)
def test_a_time_may_be_spelled_many_ways(read, spelling):
    assert read(prizes(at=[spelling]))[0].at == EVENING


def test_a_time_with_no_offset_follows_bucharest_into_summer(read):
    assert read(prizes(at=["2026-07-01 12:00 AM"]))[0].at == datetime(2026, 6, 30, 21, tzinfo=UTC)


def test_a_date_alone_is_midnight_and_says_so(read, capsys):
    assert read(prizes(at=["2026-03-02"]))[0].at == datetime(2026, 3, 1, 22, tzinfo=UTC)
    assert "the start of that day" in capsys.readouterr().err


def test_a_date_alone_is_refused_where_it_could_be_either_of_two_days_in_bucharest(refusal):
    assert "needs a time of day" in refusal(prizes(at=["2026-03-08"]), time_zone=ZoneInfo("UTC"))


@pytest.mark.parametrize(
    "spelling", ["2026-03-02T19:30:00", "02.03.2026 19:30", "2026-03-02", "46083.8125", "20260302193000"]
)
def test_every_spelling_with_no_offset_needs_a_zone(refusal, spelling):
    message = refusal(prizes(at=["2026-03-02T10:00Z", spelling]), time_zone=None)
    assert f"row 3: at '{spelling}': has no offset" in message
    assert "--time-zone UTC" in message
    assert "--time-zone Europe/Bucharest" in message


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["2026-03-29 03:30"], "never came in Europe/Bucharest"),
        (["2026-10-25 03:30"], "came twice in Europe/Bucharest"),
        (["02/03/2026 19:30"], "could be 2026-03-02 or 2026-02-03, and no other row says which"),
        (["02/03/2026", "13/03/2026", "03/14/2026"], "row 3 has the day first but row 4 has the month first"),
        (["02/03/2026 19:30", "13.03.2026 19:30"], "no other row says which"),
        (["02.03.2026 7:30 PM"], "no other row says which"),
        (["02/03/0026 19:30"], "is not a date"),
        (["2026-02-30 19:30"], "day is out of range"),
        (["2026-03-02 19:30 CST"], "is not a date"),
        (["2026-03-02 19:30 PM"], "not on a 12-hour clock"),
        (["1.77247E+12"], "is not a date"),
        (["yesterday"], "is not a date"),
        (["1" * 5000], "too long"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_time_is_never_guessed(refusal, times, cause):
    message = refusal(prizes(at=times))
    assert "row 2: at" in message
    assert cause in message


@pytest.mark.parametrize(
    "times",
    [
        ("02/03/2026 19:30", "13/03/2026"),
        ("3/2/26 19:30", "3/13/26 1:00 PM"),
        ("03.02.2026 19:30", "03.13.2026 19:30"),
    ],
)
def test_a_later_row_settles_the_order_of_day_and_month(read, times):
    assert read(prizes(at=times))[0].at == EVENING


@pytest.mark.parametrize("mark", "/-.")
def test_a_date_flag_is_obeyed_or_refused(read, refusal, mark):
    def file(text):
        return prizes(at=[text.replace("/", mark)])

    assert read(file("02/03/2026 19:30"), day_first=True)[0].at == EVENING
    assert read(file("03/02/2026 19:30"), day_first=False)[0].at == EVENING
    assert "does not have the month first" in refusal(file("13/03/2026 19:30"), day_first=False)
    assert "does not have the day first" in refusal(file("03/13/2026 19:30"), day_first=True)


@pytest.mark.parametrize("converted", ["2026-04-03 19:30", "46115.8125", "03-Apr-26 19:30"])
def test_dates_that_a_spreadsheet_half_converted_are_refused_in_its_csv_too(refusal, converted):
    message = refusal(prizes(at=[converted, "14/03/2026 19:30"]))
    assert "row 2: a spreadsheet may have swapped the day and month of 2026-04-03" in message


def test_rows_typed_under_an_export_may_spell_dates_in_their_own_way(read):
    assert read(prizes(at=["2026-03-02 19:30", "2026-03-13 10:00", "14.03.2026 19:30"]))[0].at == EVENING


def win(day):
    return f"id,type,at,player_id,day\ne1,challenge_win,2026-03-03 00:10,p1,{day}"


@pytest.mark.parametrize(
    "day", ["2026-03-02", "02.03.2026", "2026-03-02 00:00:00", "2026-03-01T22:00Z", "46083"]
)
def test_a_day_is_spelled_as_any_date(read, day):
    assert read(win(day))[0].day == date(2026, 3, 2)


def test_a_day_has_no_hour(refusal):
    assert "should be a date alone" in refusal(win("2026-03-02T23:30:00Z"))


@pytest.mark.parametrize(
    "spelling",
    [
        "2,500,000",
        "2.500.000",
        "2 500 000",
        "2\xa0500\u202f000,00",
        "2'500'000",
        "25,00,000",
        "২৫,০০,০০০",
        "2500000.0",
        "2,500,000.00",
        "2.5E+06",
        "+2500000",
    ],
)
def test_a_number_may_be_spelled_many_ways(read, spelling):
    assert read(prizes(coins=[spelling]))[0].coins == 2_500_000


@pytest.mark.parametrize(
    ("coins", "separator", "meant"),
    [
        (["20,000"], ",", 20000),
        (["20.000"], ";", 20000),
        (["20.000", "1.250.000"], ",", 20000),
        (["20,000", "1,250,000"], ";", 20000),
        (["1.254E+06"], ";", 1254000),
        (["20.000", "1250.000"], ",", 20),
        (["20,000", "1250,000"], ";", 20),
    ],
)
def test_the_file_settles_whether_a_mark_is_for_thousands(read, coins, separator, meant):
    assert read(prizes(coins=coins, separator=separator))[0].coins == meant


@pytest.mark.parametrize(
    ("coins", "separator", "cause"),
    [
        (["20.000"], ",", "could be 20 or 20000, and no other row says which"),
        (["20,000"], ";", "could be 20000 or 20, and no other row says which"),
        (["20,000", "1,250,000", "1250,000"], ",", "row 3 has a decimal point but row 4 has a decimal comma"),
        (["20.000", "1,250,000"], ",", "no other row says which"),
        (["12.5"], ",", "is not a whole number"),
        (["1,2,3"], ",", "is not a number"),
        (["#REF!"], ",", "is not a number"),
        (["(500)"], ",", "greater than 0"),
    ],
)
def test_a_number_is_never_guessed(refusal, coins, separator, cause):
    message = refusal(prizes(coins=coins, separator=separator))
    assert "row 2: coins" in message
    assert cause in message


def test_a_garbled_time_or_number_is_read_or_refused_and_never_crashes(read):
    random, read_whole = Random(1), 0

    def garbled(*spellings):
        text = list(random.choice(spellings))
        text[random.randrange(len(text))] = random.choice(["", *"019.,/-:+ eTZ，．／３৩²"])
        return "".join(text)

    for _ in range(150):
        at = garbled("02/03/2026 7:30 PM", "02.03.26", "2026-03-02T19:30+02", "2 Mar 2026", "46083.8125")
        for file in (prizes(at=[at]), prizes(coins=[garbled("20,000", "1.254E+06", "(1 250,00)")])):
            with suppress(BadInput):
                read_whole += len(read(file))
    assert 0 < read_whole < 300
