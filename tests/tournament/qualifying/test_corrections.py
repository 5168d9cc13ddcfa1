"""An operator corrects final standings, and the roster follows."""

from unittest.mock import patch

import pytest

from chalicelib.core.errors import NotNow
from chalicelib.core.unit_of_work import update_document
from chalicelib.ops.actions import ACTIONS
from chalicelib.ops.changing import preview
from chalicelib.ops.health import troubles
from chalicelib.ops.status import Status
from chalicelib.tournament import intake
from chalicelib.tournament.advance import advance
from chalicelib.tournament.qualifying import contenders, ranking, service
from chalicelib.tournament.qualifying.own_standing import standing_of
from chalicelib.tournament.qualifying.published import Head, head_key
from tests.support.events import challenge, day, event, offline, prize, void, win
from tests.support.game_rankings import put_ranking
from tests.support.operator import operate, reinstate, withdraw
from tests.support.roster_week import at, invited, players, text_of
from tests.support.stored_standings import (
    all_rows,
    bucket_keys,
    calls_of,
    everything_in_table,
    nameless,
    send,
)


@pytest.fixture
def week(account):
    """Players p01 to p24 have 20 points each, in that order, and the first 18 were invited at 10:00."""
    week = invited(account)
    week.clock.move_to(at("mon", 11))
    return week


def correct(week):
    reply = operate(week.system, "correct-standings", season=3)
    week.wake()
    return reply


def invitees(week):
    return [claim.player_id for claim in week.roster.holders]


def late(system):
    return troubles(system)["LateResults"]


def test_rows_that_stayed_in_the_game_s_outbox_invite_the_right_player(week, system, api):
    week.confirm("p01", "p18", hour=19)
    assert send(system, prize("p24", 5, day(3), id="stuck")) == ["late"]
    change = "the top 18 change. Enters: player p24. Leaves: player p18."
    assert late(system) == [f"Season 3: event stuck came late. With `correct-standings`, {change}"]

    stored = everything_in_table(system)
    shown = preview(system, ACTIONS["correct-standings"](season=3, reason="A test"))
    assert shown["effect"].endswith(change)
    assert shown["consequences"] == [
        "The invitation mail goes to player p24.",
        "The correction mail goes to player p18.",
    ]
    assert everything_in_table(system) == stored

    assert correct(week)["outcome"] == "done"
    assert invitees(week) == ["p24", *players(1, 17)]
    assert (week.seat("p01").state, week.roster.votes[19]) == ("confirmed", 1)
    assert (week.seat("p18").state, week.seat("p18").reserves_ahead) == ("reserve", 0)
    assert "corrected in your favour" in text_of(week.last_mail_to("p24"))
    told = text_of(week.last_mail_to("p18"))
    assert all(words in told for words in ("no longer in the top 18", "place 19", "first in line"))
    assert "no longer in the top 18" in api("GET", "/v1/me", player="p18").json["seat"]["text"]
    assert (late(system), intake.receipt_of(system, "stuck").late) == ([], False)
    assert standing_of(system, "p24", 3).coins == 5
    assert correct(week)["outcome"] == "nothing to change"
    assert len(week.mailed("invitation")) == len(set(week.mailed("invitation")))

    week.wake(at("wed", 22))
    assert "p18" in week.mailed("offer")


def test_a_preview_and_a_refused_correction_leave_nothing_in_the_bucket(large_game, week, system):
    send(system, *(win(player, day(5)) for player in players(21, 24)))
    stored = bucket_keys(system)
    preview(system, ACTIONS["correct-standings"](season=3, reason="A test"))
    assert bucket_keys(system) == stored
    week.clock.move_to(at("wed", 22))
    with pytest.raises(NotNow, match="vote has closed"):
        correct(week)
    assert bucket_keys(system) == stored


def test_a_listing_of_the_final_standings_stays_whole_through_a_correction(large_game, week, system, api):
    first = api("GET", "/v1/seasons/3/standings?limit=6").json
    send(system, prize("p24", 5, day(3)))
    correct(week)
    rest = api("GET", f"/v1/seasons/3/standings?cursor={first['next']}").json
    assert ([row["player_id"] for row in rest["standings"]], rest["final"]) == (players(7, 24), False)


def test_the_corrected_standings_are_those_of_all_the_events(system, clock):
    kept, wrong = prize("a", 300, day(3)), prize("b", 400, day(3))
    won, undone = win("c", day(4)), prize("d", 999, day(9))
    before = [kept, wrong, won, event("flag", "e", day(1)), prize("e", 50, day(16))]
    after = [void(wrong), prize("b", 200, day(3)), void(won), *challenge("c", day(27), [1, 1, 1]), undone]
    after += [void(undone), *(prize(f"q{n}", 1 + n, day(10)) for n in range(60))]
    clock.move_to(at("mon", 9))
    send(system, *before)
    clock.move_to(at("mon", 10))
    advance(system)
    assert set(send(system, *after)) == {"late"}
    cleared = void(before[3])
    send(system, cleared)
    with patch("chalicelib.ops.standings_changes.CorrectStandings.follow_up"):  # The function died here.
        operate(system, "correct-standings", season=3)
    expected = nameless(offline([*before, *after, cleared]).standings)
    assert all_rows(system, 3) == expected

    straggler = prize("a", 1, day(3))
    assert send(system, straggler) == ["late"]
    with pytest.raises(NotNow, match="still being stored"):
        operate(system, "correct-standings", season=3)
    advance(system)
    assert f"event {straggler['id']} came late" in late(system)[0]
    operate(system, "correct-standings", season=3)
    assert all_rows(system, 3) == nameless(offline([*before, *after, cleared, straggler]).standings)


def test_a_ring_found_on_monday_leaves_and_a_wrong_flag_is_taken_back(week, system):
    flags = [event("flag", player, day(0, 0)) for player in ("p02", "p03")]
    send(system, *flags)
    correct(week)
    assert invitees(week) == ["p01", *players(4, 20)]
    assert (week.mailed("correction"), week.seat("p02").state) == (["p02", "p03"], "none")

    week.clock.move_to(at("mon", 15))
    send(system, void(flags[0]))
    week.sent.clear()
    correct(week)
    assert invitees(week) == ["p01", "p02", *players(4, 19)]
    assert sorted(week.sent) == [("correction", "p20"), ("invitation", "p02")]


def test_a_late_ranking_counts_in_a_correction(week, system, api):
    assert [put_ranking(api, {"p23": 9}) for _ in range(2)] == ["late", "late"]
    assert "a change to the game's ranking of week 1 came late" in late(system)[0]
    correct(week)
    assert (invitees(week)[0], late(system), put_ranking(api, {"p23": 9})) == ("p23", [], "duplicate")


def test_a_late_invitee_has_12_hours_and_nobody_else_s_deadline_moves(week, system):
    send(system, prize("p24", 5, day(3)))
    week.wake(at("wed", 21))
    correct(week)
    assert (week.seat("p01").deadline, week.seat("p24").deadline) == (at("wed", 22), at("thu", 9))
    week.wake(at("thu", 8))
    assert week.confirm("p24").state == "confirmed"


def test_withdrawn_players_stay_out_and_there_are_never_more_than_18_seats(week, system):
    withdraw(system, 3, "p18")
    reinstate(system, 3, "p23")
    send(system, prize("p24", 5, day(3)))
    correct(week)
    assert invitees(week) == ["p24", *players(1, 17)]
    assert (week.seat("p18").state, week.seat("p23").reserves_ahead) == ("removed", 0)
    week.wake(at("wed", 22))
    assert "p18" not in week.mailed("offer")


def test_another_process_sees_the_correction_within_seconds(week, system):
    send(system, prize("p24", 5, day(3)))
    assert standing_of(system, "p24", 3).place == 24
    with patch.object(system.cache.recent, "drop"):
        correct(week)
    week.clock.move_to(at("mon", 11, 0.1))
    assert standing_of(system, "p24", 3).place == 1


def test_they_are_corrected_only_from_when_they_are_final_until_the_vote_closes(week, system):
    with pytest.raises(NotNow, match="not final"):
        operate(system, "correct-standings", season=4)
    week.clock.move_to(at("wed", 22))
    send(system, prize("p24", 5, day(3), id="stuck"))
    with pytest.raises(NotNow, match="vote has closed"):
        correct(week)
    assert service.final_place(system, 3, "p24") == 24
    assert late(system) == ["Season 3: event stuck came late. The vote is over, so nothing changes."]
    week.wake(at("thu", 22))
    assert late(system) == []


def test_an_operator_can_void_a_late_result_before_correcting(week, system):
    send(system, prize("p24", 5, day(3), id="forged"))
    assert "only when you run `correct-standings`" in operate(system, "void", event_id="forged")["effect"]
    assert operate(system, "void", event_id="forged")["outcome"] == "nothing to change"
    assert correct(week)["effect"].endswith("the top 18 stay as they are.")
    assert late(system) == []


def test_the_alarm_leaves_the_ranking_of_very_many_late_events_to_a_preview(week, system, monkeypatch):
    monkeypatch.setattr("chalicelib.ops.standings_checks.MOST_LATE_RANKED", 2)
    send(system, *(prize("p24", 5, day(3)) for _ in range(4)))
    assert late(system) == ["Season 3: over 2 events came late. Preview `correct-standings`."]
    assert "of which there are 4" in correct(week)["effect"]


def stuck_without_reading_every_tally(account):
    with calls_of(account) as calls:
        stuck = Status().read(account.system)["stuck"]
    queries = [call.json for call in calls if call.operation == "Query" and b"TALLY#" in call.request.body]
    assert [query for query in queries if "Limit" not in query] == []
    return stuck


def test_status_does_not_read_every_tally_for_final_standings_without_contenders(account, week, system, api):
    """An earlier release stored them so."""
    update_document(system, head_key(3), Head, lambda head: head.replace(contenders=None))
    put_ranking(api, {"p23": 9})
    alarm = "Season 3: a change to the game's ranking of week 1 came late. Preview `correct-standings`."
    assert alarm in stuck_without_reading_every_tally(account)
    correct(week)
    assert invitees(week)[0] == "p23"


def test_status_does_not_read_every_tally_when_late_voids_would_lower_a_floor(account, clock, monkeypatch):
    monkeypatch.setattr(contenders, "ABOVE_FLOOR", 20)
    for module in contenders, ranking:
        monkeypatch.setattr(module, "WEEK_LISTED", 20)
    system, prizes = account.system, [prize(f"p{n}", 1000 - n, day(3)) for n in range(22)]
    clock.move_to(at("mon", 9))
    send(system, *prizes)
    clock.move_to(at("mon", 10))
    advance(system)
    send(system, voided := void(prizes[0]))
    alarm = f"Season 3: event {voided['id']} came late. Preview `correct-standings`."
    assert alarm in stuck_without_reading_every_tally(account)
    operate(system, "correct-standings", season=3)
    assert all_rows(system) == nameless(offline(prizes[1:]).standings)
