"""Wake-ups that are lost, doubled or failing."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from chalicelib.tournament.advance import advance, agenda, open_seasons
from tests.support.operator import restart_table
from tests.support.weekends import deployment, short_games


@pytest.fixture
def masters():
    with short_games(), deployment() as masters:
        masters.sign_up(["p01"])
        masters.send({"id": "won", "type": "league_prize", "player_id": "p01", "coins": 5})
        yield masters


def test_one_wake_up_after_every_schedule_was_lost_does_all_that_was_due(masters):
    masters.clock.move_to(masters.at(-4, 12))
    advance(masters.system)
    assert [step.what for step in agenda(masters.system, 3) if step.done][-3:] == [
        "close week 4",
        "make the standings final",
        "invite the top 18",
    ]
    assert len(masters.runtime.account.sent_mail()) == 1


def test_wake_ups_at_once_close_a_week_and_invite_once(masters):
    masters.clock.move_to(masters.at(-5, 10))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(advance, [masters.system] * 4))
    assert [(row["place"], row["points"]) for row in masters.get("standings").json["standings"]] == [(1, 100)]
    assert len(masters.runtime.account.sent_mail()) == 1


def test_a_failing_job_holds_up_no_other_and_is_not_hidden(masters):
    masters.clock.move_to(masters.at(-5, 10))
    with (
        patch("chalicelib.tournament.advance.scale_engine", side_effect=OSError),
        pytest.raises(ExceptionGroup),
    ):
        advance(masters.system)
    assert len(masters.runtime.account.sent_mail()) == 1


def test_a_finished_season_is_not_visited_again(masters):
    masters.run_to(0, 11)
    assert list(open_seasons(masters.system)) == [3, 4]
    masters.run_to(0, 13)
    assert list(open_seasons(masters.system)) == [4]


def test_a_replaced_execution_is_stopped_even_if_the_weekend_is_settled_first(masters):
    masters.run_to(-5, 11)
    masters.runtime.request("PUT", "/v1/seasons/3/seat", {"hour": 18}, player="p01")
    table = masters.run_to(0, 18, 1).under_way.tables[0].id
    masters.runtime.strict = False
    with patch("chalicelib.tournament.workflow.executions.stop_earlier", side_effect=OSError):
        restart_table(masters.system, 3, table)
        assert masters.run_to(2).settled
    assert masters.executions() == ["RUNNING", "SUCCEEDED"]
    masters.run_to(2, 1)
    assert masters.executions() == ["ABORTED", "SUCCEEDED"]
