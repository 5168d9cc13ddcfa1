"""A mail is written when it is sent, and not at all once it is untrue."""

from datetime import timedelta

import pytest

from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.outbox import mail
from tests.support import operator
from tests.support.operator import release_prize, void_prize
from tests.support.roster_week import SEASON, Week, at, inbox, text_of
from tests.support.weekends import deployment, short_games


@pytest.fixture
def unsent(account):
    """Three invitations are decided, and their mail has not gone yet."""
    return Week(account, 3).wake(at("mon", 10), mail=False)


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


def subjects(masters, player):
    sent = [m["Subject"] for m in inbox(masters.runtime.account) if m["To"] == f"{player}@example.com"]
    return [subject for subject in sent if "result" in subject]


def test_a_mail_goes_to_today_s_address_in_today_s_language(unsent):
    unsent.tell("player", "p01", email="new@example.com", locale="ru-RU", name="Наташа")
    unsent.tell("erase", "p02")
    unsent.confirm("p03")
    deliver(unsent.system)
    [message] = inbox(unsent.account)
    assert (message["To"], message["Subject"]) == ("new@example.com", "Вы приглашены в финал Мастерса")
    assert "Наташа" in text_of(message)
    assert "Наташа" in message.get_body("html").get_content()


def test_a_reminder_is_dropped_after_an_answer_and_after_the_deadline(unsent):
    unsent.wake().wake(at("wed", 10), mail=False).confirm("p01")
    assert [owed.kind for owed in mail.queued(unsent.system)] == ["reminder"] * 3
    unsent.clock.move_to(at("wed", 22))
    deliver(unsent.system)
    assert unsent.mailed("reminder") == []


def test_a_start_time_carries_its_calendar_and_is_dropped_by_a_cancellation(unsent):
    unsent.confirm("p01", "p02", "p03", hour=19)
    [attachment] = unsent.wake(at("wed", 22)).last_mail_to("p01").iter_attachments()
    assert (attachment.get_content_type(), attachment.get_filename()) == ("text/calendar", "masters.ics")
    assert b"\r\nDTSTART:20260404T160000Z\r\n" in attachment.get_payload(decode=True)

    transact(unsent.system, mail.resend, mail.mail_id("start", SEASON, "p01", "2026-04-04"))
    operator.cancel(unsent.system, SEASON)
    assert unsent.wake().mailed("start") == unsent.mailed("cancellation") == ["p01", "p02", "p03"]


def test_a_start_time_tells_only_of_play_still_to_come(unsent):
    unsent.wake().confirm("p01")
    text = text_of(unsent.wake(at("sat", 20)).last_mail_to("p01"))
    assert ("Saturday, 4 April" in text, "Sunday, 5 April, 18:00" in text) == (False, True)
    transact(unsent.system, mail.resend, mail.mail_id("start", SEASON, "p01", "2026-04-04"))
    assert unsent.wake(at("sun", 18)).mailed("start") == ["p01"]


def test_a_postponement_after_saturday_s_cut_is_told_to_those_still_in(masters):
    masters.lock(12).run_to(0, 23)
    earlier = len(inbox(masters.runtime.account))
    operator.postpone(masters.system, SEASON, masters.saturday + timedelta(weeks=1))
    deliver(masters.system)
    sent = inbox(masters.runtime.account)[earlier:]
    still_in = [row.contender.player_id for row in masters.weekend.placings[:10]]
    assert sorted(message["To"][:3] for message in sent) == sorted(still_in)
    assert "Round 3\n- Sunday, 12 April, 18:00" in text_of(sent[0])
    assert "Round 1" not in text_of(sent[0])


def test_a_result_tells_of_a_prize_only_once_it_is_the_player_s(masters):
    masters.lock(3)
    masters.send(
        *({"id": f"flag-{player}", "type": "flag", "player_id": player} for player in ("p02", "p03"))
    )
    masters.run_to(2)
    release_prize(masters.system, SEASON, "p02")
    void_prize(masters.system, SEASON, "p03")
    for player in ("p02", "p03"):
        transact(masters.system, mail.resend, mail.mail_id("result", SEASON, player))
    deliver(masters.system)
    held, paid = "Your Masters result", "Your Masters result and prize"
    assert [subjects(masters, player) for player in ("p01", "p02", "p03")] == [
        [paid],
        [held, paid],
        [held, held],
    ]
