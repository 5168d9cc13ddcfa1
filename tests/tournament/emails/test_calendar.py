"""A player's calendar keeps no entry for play that they will not take part in."""

from tests.support import operator
from tests.support.inboxes import Inboxes
from tests.support.roster_week import SEASON, Week, at
from tests.support.weekends import deployment, short_games


def test_a_cancellation_withdraws_each_day_in_a_file_of_its_own(account):
    inboxes, week = Inboxes(account), Week(account, 1).wake(at("mon", 10))
    week.confirm("p01")
    week.wake(at("wed", 22))
    assert inboxes.calendar("p01") == [at("sat", 18), at("sun", 18)]
    operator.cancel(week.system, SEASON)
    files = list(week.wake().last_mail_to("p01").iter_attachments())
    assert [file.get_content().count("\nUID:") for file in files] == [1, 1]
    assert inboxes.calendar("p01") == []


def test_a_player_put_out_by_a_rescheduled_round_3_loses_sundays_entry():
    with short_games(), deployment() as masters:
        inboxes = Inboxes(masters.runtime.account)
        masters.lock(10).run_to(0, 21)
        operator.reschedule(masters.system, SEASON, masters.at(1, 12).isoformat())
        masters.run_to(1, 11)
        placings = masters.run_to(1, 14).placings
        calendars = {row.out_after: inboxes.calendar(row.contender.player_id) for row in placings[:10]}
        assert calendars == {None: [masters.at(1, 19, 20)], 3: []}
