"""Reinstating, disqualifying, holding, changes ahead of the invitations, erasures and a season's prizes."""

import json
from datetime import timedelta
from operator import itemgetter

import pytest

from chalicelib.core.errors import BadInput, NotYours
from chalicelib.core.settings import Rules
from chalicelib.tables.service import load_table
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from tests.support.inboxes import Inboxes
from tests.support.weekends import deployment, short_games


@pytest.fixture
def do(masters):
    def do(action, **fields):
        event = {"action": action, "season": 3, "reason": "a test", "confirm": True, **fields}
        reply = masters.runtime.invoke("ops", event)
        masters.runtime.run_until(masters.clock.now())
        return reply.get("outcome") or reply["error"]["code"]

    return do


@pytest.fixture
def inboxes(masters):
    return Inboxes(masters.runtime.account)


def card(masters, player):
    return masters.runtime.request("GET", "/v1/me", player=player).json["seat"]


def answer(masters, player, body):
    return masters.runtime.request("PUT", "/v1/seasons/3/seat", body, player=player).status


def ranked(masters, count):
    """So many are ranked in the order of their ids."""
    players = [f"p{number:02}" for number in range(1, count + 1)]
    masters.clock.move_to(masters.at(-6, 20))
    masters.sign_up(players)
    masters.send(*({"id": f"won-{each}", "type": "challenge_win", "player_id": each} for each in players))
    return players


def test_a_wrongly_flagged_player_becomes_the_first_reserve_and_follows_every_human(masters, do, inboxes):
    players = ranked(masters, 21)
    masters.send({"id": "wrong", "type": "flag", "player_id": "p03"})
    masters.run_to(-5, 10, 30)
    assert [do("reinstate", player_id=who) for who in ("p03", "typo")] == ["flagged", "no_such_player"]
    masters.send({"id": "void", "type": "void", "player_id": "p03", "target_id": "wrong"})
    assert [do("reinstate", player_id="p03") for _ in range(2)] == ["done", "nothing to change"]
    assert [card(masters, who)["reserves_ahead"] for who in ("p03", "p20")] == [0, 1]
    for player in players[3:19]:
        answer(masters, player, {"hour": 18})
    masters.run_to(-3, 22)
    assert (answer(masters, "p03", {}), answer(masters, "p20", {}), answer(masters, "p21", {})) == (
        200,
        200,
        403,
    )
    assert inboxes.kinds["p03"] == ["reinstatement", "offer"]
    masters.run_to(2)
    assert itemgetter("player_id", "season_place")(masters.verified_record()["entrants"][-1]) == ("p03", 21)
    assert do("reinstate", player_id="p01") == "locked"


def test_a_withdrawn_invitee_is_told_why_and_can_be_invited_again(masters, do, inboxes):
    masters.invite(2)
    do("withdraw", player_id="p01")
    assert "organisers have taken you off" in inboxes.texts["p01"][-1]
    do("reinstate", player_id="p01")
    assert (inboxes.kinds["p01"], answer(masters, "p01", {"hour": 17})) == (
        ["invitation", "removal", "invitation"],
        200,
    )


def test_an_erased_player_gets_no_invitation_seat_or_offer(masters, inboxes):
    players = ranked(masters, 21)
    masters.send(*({"id": f"gone-{each}", "type": "erase", "player_id": each} for each in ("p01", "p19")))
    masters.run_to(-5, 11)
    assert [answer(masters, player, {"hour": 18}) for player in players[:18]] == [409] + [200] * 17
    masters.run_to(-2, 9)
    masters.send({"id": "gone-p02", "type": "erase", "player_id": "p02"})
    masters.run_to(-2, 9, 1)
    seats = masters.get("roster").json["seats"]
    assert [seat["player_id"] for seat in seats] == [*players[2:18], "p20", "p21"]
    assert masters.get("standings").json["standings"][0]["player_id"] == "p01"
    assert not [
        line for line in masters.runtime.invoke("ops", {"action": "status"})["stuck"] if "Mail" in line
    ]


def test_a_cheat_found_at_the_table_is_played_out_and_goes_out_at_the_first_cut(masters, do, inboxes):
    table = masters.lock(18).run_to(0, 18, 1).under_way.table_of("p01")
    masters.runtime.engine.join(table.id, "p01")
    assert [do("disqualify", player_id="p01") for _ in range(2)] == ["done", "nothing to change"]
    assert load_table(masters.system, table.id).presence[table.seats.index("p01")].empty
    later = masters.run_to(0, 19, 21).under_way.table_of("p01")
    with pytest.raises(NotYours):
        masters.runtime.engine.join(later.id, "p01")
    masters.run_to(2)
    record = masters.verified_record()
    assert record["results"][-1] == {"place": 18, "player_id": "p01", "bot": False, "disqualified": True}
    assert (len(masters.rewards()), inboxes.kinds["p01"][-1]) == (17, "removal")
    del record["entrants"][0]["disqualified_in"]
    with pytest.raises(BadInput):
        verify(parse_record(json.dumps(record).encode()))


def test_a_round_not_yet_started_is_cut_and_seated_again(masters, do, inboxes):
    order = [row.contender.player_id for row in masters.lock(18).run_to(0, 23).placings]
    assert inboxes.calendar(order[10]) == []
    do("disqualify", player_id=order[0])
    assert {seat for table in masters.weekend.round(3).tables for seat in table.seats} == set(order[1:11])
    assert (inboxes.kinds[order[10]][-1], inboxes.calendar(order[10])) == ("start", [masters.at(1, 18)])
    masters.run_to(2)
    assert masters.verified_record()["results"][-1]["player_id"] == order[0]


def test_one_who_is_let_in_at_the_last_moment_is_given_time_to_come(masters, do, inboxes):
    order = [row.contender.player_id for row in masters.lock(11).run_to(1, 17, 59).placings]
    do("disqualify", player_id=order[0])
    assert inboxes.calendar(order[10]) == [masters.weekend.starts_at(3)] == [masters.at(1, 18, 14)]


@pytest.mark.parametrize("paid", ["before", "after", "never"])
def test_a_champion_disqualified_afterwards_loses_all_and_nobody_moves_up(masters, do, paid):
    def pay():
        assert masters.runtime.request("POST", f"/v1/rewards/{reward}/ack", host=True).status == 200

    masters.lock(2).run_to(2)
    champion, second = (result["player_id"] for result in masters.verified_record()["results"][:2])
    reward = next(each["id"] for each in masters.rewards() if each["player_id"] == champion)
    notices = masters.notices()
    pay() if paid == "before" else None
    assert [do("disqualify", player_id=champion) for _ in range(2)] == ["done", "nothing to change"]
    pay() if paid == "after" else None
    masters.run_to(2, 1)
    assert [each["player_id"] for each in masters.rewards()] == [second]
    revoked = [notice["reward_id"] for notice in notices if notice["kind"] == "prize_revoked"]
    assert revoked == ([] if paid == "never" else [reward])
    cards = [masters.runtime.request("GET", f"/v1/players/{who}").json for who in (champion, second)]
    assert [(each["anchor"], len(each["keepsakes"])) for each in cards] == [(None, 0), ("silver", 1)]
    assert masters.verified_record()["results"][0]["prize_state"] == "voided"


@pytest.mark.parametrize(("to", "final_day"), [((0, 17), 1), ((1, 15), 1), ((3, 20), 8)])
def test_a_held_weekend_plays_nothing_until_it_is_rescheduled(masters, do, inboxes, to, final_day):
    masters.lock(2)
    assert [do("hold"), do("hold")] == ["done", "nothing to change"]
    assert (card(masters, "p01")["play"], inboxes.kinds["p01"][-1]) == ([], "hold")
    masters.runtime.run_until(masters.at(*to) - timedelta(minutes=15))
    assert not any(each.begun for each in masters.weekend.rounds)
    assert do("reschedule", to=(masters.at(*to) - timedelta(minutes=1)).isoformat()) == "bad_time"
    assert do("reschedule", to=masters.at(*to).isoformat()) == "done"
    assert inboxes.calendar("p01")[0] == masters.at(*to)
    assert 3 in [day["round"] for day in card(masters, "p01")["play"]]
    weekend = masters.run_to(9)
    assert (weekend.starts_at(1), weekend.starts_at(5)) == (masters.at(*to), masters.at(final_day, 20, 40))
    assert masters.verified_record()["state"] == "completed"


def test_a_hold_is_told_only_once_the_round_under_way_has_ended(masters, do, inboxes):
    masters.lock(2).run_to(0, 18, 1)
    do("hold")
    assert "hold" not in inboxes.kinds["p01"]
    assert "waiting" not in card(masters, "p01")["title"]
    masters.run_to(0, 19)
    assert (inboxes.kinds["p01"][-1], "waiting" in card(masters, "p01")["title"]) == ("hold", True)


def test_finals_cancelled_ahead_invite_nobody(masters, do, inboxes):
    assert [do("cancel"), do("cancel"), do("postpone", saturday="2026-04-11")] == [
        "done",
        "nothing to change",
        "cancelled",
    ]
    assert do("cancel", season=4) == "no_such_season"
    assert (masters.get("finals").json["state"], masters.get("roster").json["cancelled"]) == (
        "cancelled",
        True,
    )
    assert card(masters, "p01")["title"] == "The finals of season 3 are cancelled"
    ranked(masters, 2)
    masters.run_to(2)
    assert (dict(inboxes.kinds), masters.verified_record()["state"]) == ({}, "cancelled")
    assert masters.get("standings").json["final"]


def test_finals_postponed_ahead_invite_for_the_new_weekend(masters, do, inboxes):
    assert [do("postpone", saturday=day) for day in ("2026-05-02", "2026-04-18")] == ["bad_saturday", "done"]
    assert card(masters, "p01")["notes"] == ["The finals of season 3 are postponed to Saturday, 18 April."]
    masters.invite(2)
    assert "Saturday, 18 April, 17:00" in inboxes.texts["p01"][0]
    assert masters.run_to(14, 18).starts_at(1) == masters.at(14, 18)


def test_a_season_keeps_the_prizes_that_it_began_with():
    with short_games(), deployment(rules=Rules(prizes={"1": {"bars": 3000, "vip_days": 2}})) as masters:
        masters.lock(1).send({"id": "flag", "type": "flag", "player_id": "p01"})
        masters.run_to(2)
        masters.system.settings = masters.system.settings.model_copy(update={"rules": Rules()})
        masters.system.cache.clear()
        release = {
            "action": "release-prize",
            "season": 3,
            "player_id": "p01",
            "reason": "clean",
            "confirm": True,
        }
        masters.runtime.invoke("ops", release)
        prize = masters.verified_record()["results"][0]["prize"]
        assert (prize["bars"], prize["coins"], len(prize["vip_dates"])) == (3000, 25_000_000, 2)
        assert card(masters, "p01")["result"]["prize"]["bars"] == 3000
        masters.clock.move_to(masters.at(30))
        assert masters.runtime.request("GET", "/v1/prizes").json["prizes"][0]["bars"] == 2000
