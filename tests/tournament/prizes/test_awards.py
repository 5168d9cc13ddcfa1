from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from chalicelib.core.aws.store import save
from chalicelib.core.calendar import bucharest
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament import intake
from chalicelib.tournament.finals.awards import load_award
from chalicelib.tournament.finals.store import weekend_key
from chalicelib.tournament.finals.weekend.amendments import abandoned
from chalicelib.tournament.outbox.mail import queued
from chalicelib.tournament.outbox.rewards import acknowledge, page_of_unpaid
from chalicelib.tournament.prizes.anchors import anchor_of
from chalicelib.tournament.prizes.keepsakes import keepsakes_of
from chalicelib.tournament.prizes.podiums import add_podium, past_winners
from chalicelib.tournament.prizes.service import award_prize
from tests.support.finalists import LOCK, finals_with, weekend_after
from tests.support.operator import release_prize, void_prize

HOUR = timedelta(hours=1)


@pytest.fixture(params=["ministack", "moto"])
def dynamodb(request):
    return request.param


@pytest.fixture
def weekend(system, clock):
    """Played to its end by four humans, and not yet paid."""
    played = weekend_after(5, count=4)
    clock.move_to(played.ended_at)
    system.store.write(save(weekend_key(3), played, None))
    return played


def award_prizes(system, weekend):
    for player_id in weekend.prize_winners:
        transact(system, award_prize, finals_with(weekend=weekend), player_id)
    add_podium(system, weekend)


def order_of(weekend):
    return [row.contender.player_id for row in weekend.placings]


def unpaid(system):
    return {reward.player_id: reward for reward in page_of_unpaid(system, 100)[0]}


def tell(system, player_id, *events):
    raws = [
        {"id": f"{player_id}-{n}", "type": kind, "at": at.isoformat(), "player_id": player_id, **dict(more)}
        for n, (kind, at, *more) in enumerate(events)
    ]
    assert {result.status for result in intake.take(system, raws)} == {"accepted"}


def with_winner_held(system, weekend):
    winner = order_of(weekend)[0]
    tell(system, winner, ("flag", LOCK + HOUR))
    award_prizes(system, weekend)
    return winner


def anchor(system, player_id):
    return anchor_of(system, keepsakes_of(system, player_id))


def test_many_awarding_at_once_give_each_human_one_prize_and_one_mail(system, weekend):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: award_prizes(system, weekend), range(4)))
    assert [unpaid(system)[player].prize.bars for player in order_of(weekend)[:4]] == [2000, 1200, 800, 400]
    assert len(page_of_unpaid(system, 100)[0]) == len(queued(system)) == 4
    assert len(past_winners(system)) == 1


def test_a_corrected_ranking_pays_nobody_twice(system, weekend):
    award_prizes(system, weekend)
    for reward in unpaid(system).values():
        acknowledge(system, reward.id)
    [table] = weekend.round(5).tables
    turned = table.replace(outcome=table.outcome.replace(places=table.outcome.places[::-1]))
    award_prizes(system, weekend.with_round(weekend.round(5).with_table(table.id, turned)))
    assert unpaid(system) == {}


def test_a_prize_is_held_for_a_flag_at_any_time_since_the_lock(system, weekend):
    standing, lifted, before_the_lock, voided = order_of(weekend)[:4]
    tell(system, standing, ("flag", LOCK - 100 * HOUR))
    tell(system, lifted, ("flag", LOCK + HOUR), ("unflag", LOCK + 2 * HOUR))
    tell(system, before_the_lock, ("flag", LOCK - 100 * HOUR), ("unflag", LOCK - 99 * HOUR))
    tell(system, voided, ("flag", LOCK + HOUR), ("void", LOCK + 2 * HOUR, ("target_id", f"{voided}-0")))
    award_prizes(system, weekend)
    assert set(unpaid(system)) == {before_the_lock, voided}
    assert [load_award(system, 3, player).state for player in (standing, lifted)] == ["held", "held"]
    assert len(queued(system)) == 4


def test_a_released_prize_is_paid_once_with_vip_days_from_the_monday_after(system, clock, weekend):
    winner = with_winner_held(system, weekend)
    assert (anchor(system, winner), winner in unpaid(system)) == ("gold", False)
    for day in (15, 22):
        clock.move_to(bucharest(date(2026, 4, day)))
        release_prize(system, 3, winner)
        assert unpaid(system)[winner].prize.vip_dates[0] == date(2026, 4, 20)
    assert (anchor(system, winner), len(queued(system))) == ("gold", 5)
    with pytest.raises(NotNow, match="not held"):
        void_prize(system, 3, winner)


def test_a_voided_prize_is_never_paid_and_nobody_moves_up(system, weekend):
    winner = with_winner_held(system, weekend)
    void_prize(system, 3, winner)
    void_prize(system, 3, winner)
    award_prizes(system, weekend)
    with pytest.raises(NotNow, match="voided"):
        release_prize(system, 3, winner)
    assert (winner in unpaid(system), anchor(system, winner)) == (False, None)
    assert [award.metal for award in past_winners(system)[0].medallists] == ["silver", "bronze"]


def test_only_a_finalists_awarded_prize_can_be_ruled_on(system, weekend):
    with pytest.raises(NotNow, match="not been awarded yet"):
        release_prize(system, 3, order_of(weekend)[0])
    for season, player in [(3, "bot:99"), (3, "nobody"), (4, "p99")]:
        with pytest.raises(NotFound):
            void_prize(system, season, player)


def test_anchors_last_until_the_next_masters_that_is_played_to_its_end(system, weekend):
    def only(player, played, season):
        """The same weekend in a later season, with another name for its one human."""
        return type(played).model_validate_json(
            played.replace(season=season).model_dump_json().replace("p99", player)
        )

    award_prizes(system, weekend)
    podium = order_of(weekend)[:4]
    assert [anchor(system, player) for player in podium] == ["gold", "silver", "bronze", None]
    award_prizes(system, only("ana", abandoned(weekend_after(2, count=1), LOCK), 4))
    assert [anchor(system, player) for player in (*podium[:3], "ana")] == ["gold", "silver", "bronze", "gold"]
    award_prizes(system, only(podium[2], weekend_after(5, count=1), 5))
    assert [anchor(system, player) for player in (*podium[:3], "ana")] == [None, None, "gold", None]
    assert [(award.season, award.place) for award in keepsakes_of(system, podium[2])] == [(5, 1), (3, 3)]
    assert [past.season for past in past_winners(system, before=5, limit=1)] == [4]
