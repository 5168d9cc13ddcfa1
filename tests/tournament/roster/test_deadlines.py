import pytest

from chalicelib.core.errors import NotNow, NotYours
from chalicelib.tournament.finals import service
from chalicelib.tournament.finals.roster import deadlines as rules
from chalicelib.tournament.outbox import notices
from chalicelib.tournament.outbox.notices import Offered
from tests.support.roster_week import HOUR, SEASON, SECOND, Week, at, players


def test_the_top_18_are_invited_once_on_monday_at_ten(season):
    assert season.wake(at("mon", 10) - SECOND).roster is None
    season.wake(at("mon", 10)).wake()
    assert season.holding("invited") == season.mailed("invitation") == players(1, 18)
    assert season.seat("p01").deadline == at("wed", 22)
    assert (season.seat("p21").state, season.seat("p21").reserves_ahead) == ("reserve", 2)
    assert season.seat("stranger").state == "none"


@pytest.mark.parametrize(
    ("votes", "hour"),
    [((), 18), ((17,), 17), ((19, 19, 17, 18), 19), ((17, 19), 18), ((17, 17, 19, 19, 18), 18)],
)
def test_most_votes_win_and_any_tie_gives_18(week, votes, hour):
    for player, vote in zip(players(1, 18), votes, strict=False):
        week.confirm(player, hour=vote)
    assert week.roster.hour is None
    assert rules.enforce_deadlines(week.roster, at("wed", 22)).hour == hour


def test_until_the_vote_closes_an_invitee_may_change_their_mind(week):
    week.confirm("p01", hour=17)
    assert week.decline("p01").actions == ("confirm", "vote")
    assert week.wake().roster.votes == {17: 0, 18: 0, 19: 0}
    assert week.holding("offered") == []
    week.clock.move_to(at("wed", 22) - SECOND)
    week.confirm("p01", hour=17)
    assert week.confirm("p01", hour=19).vote == 19
    assert week.wake(at("wed", 22), mail=False).roster.hour == 19


def test_a_deadline_holds_by_the_clock_when_its_wake_up_is_late(week):
    week.confirm("p02", hour=17)
    week.clock.move_to(at("wed", 22))
    with pytest.raises(NotNow, match="run out"):
        week.confirm("p01")
    with pytest.raises(NotNow, match="vote has closed"):
        week.confirm("p02", hour=19)
    assert week.seat("p01").state == "expired"


def test_only_those_who_have_not_answered_are_reminded_and_once(week):
    week.confirm(*players(1, 15))
    week.decline("p16")
    assert week.wake(at("wed", 10) - SECOND).mailed("reminder") == []
    assert week.wake(at("wed", 10)).wake(at("wed", 11)).mailed("reminder") == ["p17", "p18"]


def test_free_seats_are_offered_side_by_side_for_twelve_hours(offering):
    assert offering.holding("offered") == offering.mailed("offer") == ["p19", "p20"]
    assert offering.mailed("start") == players(1, 16)
    offering.clock.move_to(at("thu", 10) - SECOND)
    assert offering.confirm("p19", hour=17).vote is None
    offering.clock.move_to(at("thu", 10))
    with pytest.raises(NotNow):
        offering.confirm("p20")
    assert offering.wake().holding("offered") == ["p21"]
    assert offering.seat("p21").deadline == at("thu", 22)
    assert offering.mailed("start") == [*players(1, 16), "p19"]


def test_a_decline_frees_the_seat_in_the_same_write_and_for_good(offering):
    offering.confirm("p19")
    assert offering.decline("p19").actions == ()
    offering.decline("p01")
    assert offering.holding("offered") == ["p20", "p21", "p22"]
    for player in ("p01", "p19"):
        with pytest.raises(NotNow, match="declined"):
            offering.confirm(player)
    assert offering.roster.votes[18] == 16


def test_a_reserve_cannot_take_a_seat_before_their_turn(offering):
    with pytest.raises(NotYours):
        offering.confirm("p21")


def test_an_offer_ends_at_the_lock_and_bots_take_what_is_empty(week):
    week.confirm(*players(1, 18))
    week.wake(at("sat", 9)).decline("p03")
    assert week.wake().seat("p19").deadline == at("sat", 12)
    week.clock.move_to(at("sat", 12))
    for reply in (lambda: week.confirm("p19"), lambda: week.decline("p01")):
        with pytest.raises(NotNow, match="locked"):
            reply()
    roster = week.wake().roster
    assert [entrant.season_place for entrant in roster.entrants] == [1, 2, *range(4, 19), None]
    assert (roster.entrants[-1].player_id, roster.entrants[-1].bot) == ("bot:1", True)
    assert all(step.done for step in week.roster_steps)


def test_with_no_human_seated_the_weekend_is_cancelled(week):
    week.decline("p01")
    assert week.wake(at("sat", 12)).roster.cancelled
    assert week.mailed("cancellation") == players(2, 18)


@pytest.mark.parametrize("ranked", [0, 1, 7])
def test_a_short_ranking_is_filled_with_bots(account, ranked):
    week = Week(account, ranked).wake(at("mon", 10))
    for player in players(1, ranked):
        week.confirm(player)
    roster = week.wake(at("wed", 22)).wake(at("sat", 12)).roster
    assert (roster.locked, roster.cancelled) == (True, ranked == 0)
    assert len({entrant.player_id for entrant in roster.entrants}) == 18
    assert sum(not entrant.bot for entrant in roster.entrants) == ranked


def test_a_flag_before_the_vote_closes_only_suspends(week):
    week.confirm("p01", hour=17)
    week.tell("flag", "p01")
    week.tell("flag", "p02")
    with pytest.raises(NotYours, match="flagged"):
        week.confirm("p02")
    assert week.wake(at("wed", 10)).roster.votes[17] == 0
    assert week.seat("p02").actions == ("decline",)
    assert "p02" not in week.mailed("reminder")
    week.tell("unflag", "p01")
    assert week.wake(at("wed", 22), mail=False).roster.hour == 17
    assert week.holding("confirmed") == ["p01"]


def test_a_player_flagged_as_the_vote_closes_has_neither_vote_nor_seat(week):
    week.confirm("p01", hour=17)
    week.confirm("p02", hour=19)
    week.tell("flag", "p01")
    week.clock.move_to(at("wed", 23))
    week.tell("unflag", "p01")
    week.tell("flag", "p02")
    assert week.wake().roster.hour == 19
    assert week.holding("removed") == ["p01", "p02"]
    assert week.mailed("start") == []


def test_a_flag_lifted_between_two_wake_ups_still_takes_the_seat(offering):
    offering.tell("flag", "p21")
    for kind, hour in (("flag", 1), ("unflag", 2)):
        offering.clock.move_to(at("thu", hour))
        offering.tell(kind, "p01")
        offering.tell(kind, "p19")
        offering.tell(kind, "p22")
    assert offering.wake(at("thu", 3)).holding("removed") == ["p01", "p19"]
    assert offering.holding("offered") == ["p20", "p22", "p23"]
    assert offering.seat("p21").state == "none"


def test_a_flag_from_the_lock_on_leaves_the_seat_even_if_the_lock_is_late(offering):
    offering.clock.move_to(at("sat", 12) + HOUR)
    offering.tell("flag", "p01", at("sat", 12))
    offering.tell("flag", "p02", at("sat", 12) - SECOND)
    assert offering.wake().holding("confirmed") == ["p01", *players(3, 16)]


def test_a_long_reserve_list_is_read_from_the_cursor_and_never_stored(offering, monkeypatch):
    order, read = [f"p{place:02}" for place in range(1, 50_001)], []

    def final_order(system, season, start, count):
        read.append(start)
        return order[start : start + count]

    monkeypatch.setattr(service, "final_order", final_order)
    offering.wake(at("thu", 9))
    offering.decline("p19")
    assert read == [20]

    roster, now = offering.roster, offering.clock.now()
    for _ in range(100):
        declined = [claim.replace(state="declined") for claim in roster.holders]
        reserves = ((place, order[place - 1]) for place in range(roster.reached + 1, 50_001))
        roster = rules.offer_free_seats(roster.with_claims(*declined), reserves, now)
    assert roster.reached == 21 + 100 * 18
    assert len(roster.model_dump_json()) < 40_000
    assert roster.claim_of("p01").state == "declined"


def test_a_quiet_wake_up_writes_nothing(offering):
    calls = []
    offering.wake()
    offering.account.emulators.interceptors.append(lambda call, do: calls.append(call.operation) or do())
    service.advance(offering.system, SEASON)
    assert calls == ["BatchGetItem", "GetItem", "BatchGetItem"]


def test_an_invitation_and_an_offer_each_owe_a_notice(season):
    season.wake(at("mon", 10), mail=False)
    assert [item["kind"] for item in season.system.store.query(notices.QUEUE)] == ["invited"] * 18
    season.wake().confirm(*players(1, 17))
    season.wake(at("wed", 22), mail=False)
    owed = [item for item in season.system.store.query(notices.QUEUE) if "published_at" not in item]
    assert sorted(item["kind"] for item in owed) == ["offered", *["seat_changed"] * 18]
    [offered] = (item for item in owed if item["kind"] == "offered")
    assert Offered.model_validate_json(offered["detail"]) == Offered(
        id=offered["sk"], player_id="p19", season=3, deadline=at("thu", 10)
    )
