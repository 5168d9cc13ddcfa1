"""The seat panel as a pure function: whatever the roster's state, it says and offers only what is true."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chalicelib.api.screens.home import banner, medallion
from chalicelib.api.screens.reader import Reader
from chalicelib.api.screens.seat import seat_panel
from chalicelib.core.calendar import Calendar, bucharest
from chalicelib.core.errors import Refusal
from chalicelib.core.i18n.languages import LANGUAGES, zone_named
from chalicelib.core.i18n.wording import Words
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.roster import answers, deadlines
from chalicelib.tournament.finals.scheduling import cancel
from chalicelib.tournament.finals.situation import Situation
from tests.support.finalists import finals_with
from tests.support.phone import INVITATIONS, LOCK, PLAYERS, ROUND_1, VOTE_CLOSES

CALENDAR = Calendar(date(2026, 1, 5))


def reader(language="en", zone=None):
    return Reader(Words(language), zone_named(zone))


def invited(at=INVITATIONS):
    return deadlines.start_clocks(
        deadlines.invite(3, PLAYERS[:18], CALENDAR, Rules(), at), dict.fromkeys(PLAYERS, at)
    )


def situation(roster, player, now, **more):
    roster, place = deadlines.enforce_deadlines(roster, now), PLAYERS.index(player) + 1
    return Situation(
        player, now, finals_with(roster), CALENDAR.invitations_at(4, 10), season_place=place, **more
    )


def pressed(roster, player, choice):
    if choice.method == "DELETE":
        return answers.decline(roster, player)
    return answers.confirm(roster, player, choice.body.get("hour"))


@pytest.mark.parametrize(
    ("zone", "local", "label"),
    [
        ("America/New_York", "2026-04-04T11:00:00-04:00", "18:00 Bucharest time (11:00 your time)"),
        ("Asia/Dhaka", "2026-04-04T21:00:00+06:00", "18:00 Bucharest time (21:00 your time)"),
        ("Europe/Athens", "2026-04-04T18:00:00+03:00", "18:00 Bucharest time"),
        (
            "Asia/Tokyo",
            "2026-04-05T00:00:00+09:00",
            "18:00 Bucharest time (Sunday, 5 April, 00:00 your time)",
        ),
    ],
)
def test_a_future_time_has_the_offset_of_its_own_day(zone, local, label):
    moment = reader(zone=zone).moment(ROUND_1).model_dump(mode="json")
    assert (moment["at"], moment["local"]) == ("2026-04-04T18:00:00+03:00", local)
    assert moment["label"] == f"Saturday, 4 April, {label}"


STEPS = st.tuples(st.sampled_from(PLAYERS[15:]), st.integers(0, 30), st.integers(0, 3))


@settings(max_examples=50)
@given(st.lists(STEPS, min_size=4, max_size=14), st.sampled_from(LANGUAGES))
def test_every_button_shown_works_and_no_answer_that_would_work_is_hidden(steps, language):
    roster, now = invited(), INVITATIONS
    for player, hours, pick in steps:
        now += timedelta(hours=hours)
        roster = deadlines.enforce_deadlines(roster, now)
        roster = deadlines.offer_free_seats(roster, list(enumerate(PLAYERS, 1))[roster.reached :], now)
        roster = deadlines.start_clocks(roster, dict.fromkeys(PLAYERS, now))
        panel = seat_panel(situation(roster, player, now), None, reader(language))
        assert panel.next is None or panel.next.at > now
        outcomes = [pressed(roster, player, choice) for choice in panel.choices]
        for answer in (answers.decline, partial(answers.confirm, hour=17)):
            with suppress(Refusal):
                assert answer(roster, player) in [roster, *outcomes]
        roster = outcomes[pick % len(outcomes)] if outcomes else roster


def test_only_a_decline_that_is_for_good_warns_first():
    roster = answers.confirm(invited(), "p01", 18)
    last_second = VOTE_CLOSES - timedelta(seconds=1)
    before, after = (
        seat_panel(situation(roster, "p01", at), None, reader()) for at in (last_second, VOTE_CLOSES)
    )
    assert (before.choices[-1].action, before.choices[-1].warning) == ("decline", None)
    assert [choice.warning for choice in after.choices] == ["Give up your seat? You cannot get it back."]
    assert after.deadline == LOCK


def test_a_deadline_passes_on_the_screen_even_if_no_wake_up_came():
    late = situation(invited(), "p01", VOTE_CLOSES)
    assert (late.state, banner(late, reader())) == ("expired", None)


def test_a_flagged_invitee_is_told_why_and_is_not_asked_to_confirm():
    flagged = situation(invited(), "p01", INVITATIONS, flagged=True)
    assert banner(flagged, reader()).title == "Your account is under review"
    assert medallion(flagged, reader().words, live=False).code is None
    assert medallion(replace(flagged, flagged=False), reader().words, live=False).code == "invitation"


def test_invitations_too_late_for_the_weekend_promise_no_date():
    morning = bucharest(date(2026, 4, 4), 9)
    panel = seat_panel(situation(invited(morning), "p01", morning), None, reader())
    assert (panel.phase, panel.title) == ("on_hold", "The finals are waiting for a new date")
    assert (panel.next, panel.starts, panel.options, panel.choices) == (None, None, [], [])


def test_a_seat_holder_gets_a_banner_when_the_finals_are_cancelled():
    roster = cancel(finals_with(answers.confirm(invited(), "p01", 18)), INVITATIONS).roster
    shown = banner(situation(roster, "p01", VOTE_CLOSES), reader())
    assert (shown.code, shown.next) == ("cancelled", None)
