"""Practice tables, from the request to their deletion."""

import json
from datetime import timedelta

import pytest
from websockets.sync.client import connect

from chalicelib.local.sandbox import opened
from chalicelib.ops.health import stalled_tables
from chalicelib.tables.practice import practice_tables
from chalicelib.tables.secrets import SECRETS
from chalicelib.tables.service import load_table, open_tables
from chalicelib.tournament.practice import GAMES_A_DAY
from tests.support.operator import cancel, postpone
from tests.support.rehearsals import with_sockets
from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        yield masters


def ask(masters, player):
    """The table's id, or the refusal's status and code."""
    reply = masters.runtime.request("POST", "/v1/practice", player=player)
    return reply.json["table_id"] if reply.status == 200 else (reply.status, reply.json["error"]["code"])


def wait(masters, minutes):
    masters.runtime.run_until(masters.clock.now() + timedelta(minutes=minutes))


def is_offered(masters, player):
    return masters.runtime.request("GET", "/v1/me", player=player).json["seat"]["may_practise"]


def practised(masters):
    seats = masters.runtime.invoke("look", {"action": "roster"})["seats"]
    return [seat["practised"] for seat in seats]


def test_a_game_starts_an_engine_is_seen_by_nobody_and_leaves_only_a_note(masters):
    system, runtime = masters.invite(2).system, masters.runtime
    assert (ask(masters, "stranger"), is_offered(masters, "stranger")) == ((403, "not_a_finalist"), False)
    assert (is_offered(masters, "p01"), masters.engine_tasks()) == (True, 0)
    invitation = opened(runtime.account.sent_mail()[0])
    assert all(f"{system.settings.web_url}/#/practice" in invitation[form] for form in ("text", "html"))
    table_id = ask(masters, "p01")
    assert ask(masters, "p01") == table_id != ask(masters, "p02")
    wait(masters, 4)
    assert (masters.engine_tasks(), load_table(system, table_id).moves) == (1, ())

    with with_sockets(runtime):
        with connect(f"{system.settings.engine_url}/v1/tables/{table_id}/watch", proxy=None) as spectator:
            assert json.loads(spectator.recv())["code"] == "no_such_table"
        with connect(f"{system.settings.engine_url}/v1/tables/{table_id}/play", proxy=None) as other:
            other.send(json.dumps({"type": "hello", "token": runtime.account.issuer.player_token("p02")}))
            assert json.loads(other.recv())["code"] == "not_seated"
    runtime.engine.join(table_id, "p01")
    wait(masters, 5)
    deals = load_table(system, table_id).game.finished
    assert [(len(deal.hands[0]), bool(deal.turn_up)) for deal in deals] == [(3, True), (5, True), (8, False)]
    assert runtime.request("GET", "/v1/home", player="p01").json["live_tables"] == []
    assert (open_tables(system), list(stalled_tables(system)), system.store.keys("BULLETINS#3#0")) == (
        [],
        [],
        [],
    )
    assert practised(masters) == ["Mon 2026-03-30 10:00", "never"]

    wait(masters, 11)
    wait(masters, 11)
    wait(masters, 1)
    assert (practice_tables(system), masters.engine_tasks()) == ([], 0)
    assert system.store.keys(f"TABLE#{table_id}") == system.store.keys(SECRETS) == []
    export = runtime.request("GET", "/v1/players/p01/export", host=True).json
    assert export["practice"][0]["games_that_day"] == 1
    assert ask(masters, "p01") != table_id


def test_an_abandoned_table_closes_and_the_daily_limit_ends_at_midnight(masters):
    masters.invite(1)
    tables = set()
    for _ in range(GAMES_A_DAY):
        tables.add(ask(masters, "p01"))
        wait(masters, 10)
    assert (len(tables), ask(masters, "p01")) == (GAMES_A_DAY, (409, "practice_limit"))
    masters.run_to(-4)
    assert ask(masters, "p01").startswith("practice-")


def test_a_table_stays_open_for_a_player_who_sits_down_at_its_last_moment(masters):
    masters.invite(1)
    table_id = ask(masters, "p01")
    wait(masters, 9.9)
    masters.runtime.engine.join(table_id, "p01")
    wait(masters, 0.2)
    assert load_table(masters.system, table_id).playing


def test_practice_goes_on_through_a_postponement_and_ends_with_a_cancellation(masters):
    masters.invite(1).run_to(0, 17, 50)
    assert ask(masters, "p01") == (409, "round_is_near")
    postpone(masters.system, 3, masters.saturday + timedelta(weeks=1))
    assert ask(masters, "p01").startswith("practice-")
    cancel(masters.system, 3)
    assert (ask(masters, "p01"), is_offered(masters, "p01")) == ((403, "not_a_finalist"), False)


def test_there_is_no_practice_around_a_round_of_ones_own(masters):
    masters.invite(18).run_to(0, 17, 40)
    table_id = ask(masters, "p01")
    masters.run_to(0, 17, 45)
    assert load_table(masters.system, table_id).closed
    assert (ask(masters, "p01"), is_offered(masters, "p01")) == ((409, "round_is_near"), False)
    masters.run_to(0, 18, 1)
    assert ask(masters, "p01") == (409, "round_is_near")
    masters.run_to(0, 18, 30)
    assert ask(masters, "p01").startswith("practice-")

    first, *_, last = (row.contender.player_id for row in masters.run_to(1, 18, 1).placings)
    assert ask(masters, first) == (409, "round_is_near")
    assert ask(masters, last).startswith("practice-")
    masters.run_to(1, 23)
    assert ask(masters, first) == (403, "not_a_finalist")
