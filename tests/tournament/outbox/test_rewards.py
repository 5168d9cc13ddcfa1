from collections import Counter
from datetime import date, timedelta

import pytest

from chalicelib.core.prizes import prize_for
from chalicelib.core.settings import Rules
from chalicelib.tournament.outbox import rewards
from chalicelib.tournament.outbox.rewards import challenge_draw, masters_prize, owe_reward, unpaid_for

DAY = date(2026, 3, 2)


def prize(system, place, player="p/1 ?#ș"):
    return masters_prize(
        3, player, prize_for(place, (), date(2026, 4, 5), Rules(), date(2026, 4, 5)), system.now()
    )


def listed(api, query=""):
    return api("GET", f"/v1/rewards{query}", host=True).json


def ack(api, reward_id):
    return api("POST", f"/v1/rewards/{reward_id}/ack", host=True).status


def test_a_prize_is_listed_once_until_acknowledged_whatever_is_owed_again(system, api):
    system.store.write(owe_reward(prize(system, 1)))
    system.store.write(owe_reward(prize(system, 2)))
    [reward] = listed(api)["rewards"]
    assert (reward["kind"], reward["season"], reward["prize"]["bars"]) == ("masters_prize", 3, 2000)
    assert [ack(api, reward["id"]), ack(api, reward["id"])] == [200, 200]
    system.store.write(owe_reward(prize(system, 3)))
    assert ack(api, reward["id"]) == 200
    assert listed(api) == {"rewards": [], "next": None}
    assert unpaid_for(system, timedelta()) == []


@pytest.mark.parametrize("acknowledging", [False, True])
def test_pages_hold_every_reward_once(system, api, acknowledging):
    owed = [challenge_draw(DAY, f"p{number}", system.now()) for number in range(21)]
    for draw in owed:
        system.store.write(owe_reward(draw))
    seen, page = [], listed(api, "?limit=7")
    while True:
        assert len(page["rewards"]) == 7
        seen += [reward["id"] for reward in page["rewards"]]
        if acknowledging:
            assert {ack(api, reward["id"]) for reward in page["rewards"]} == {200}
        if not page["next"]:
            break
        page = listed(api, f"?limit=7&cursor={page['next']}")
    assert sorted(seen) == sorted(draw.id for draw in owed)


def test_only_the_host_reads_or_acknowledges_and_only_what_exists(system, api):
    reward = prize(system, 1)
    assert [ack(api, reward.id), ack(api, "x" * 200)] == [404, 404]
    assert api("GET", "/v1/rewards?cursor=%00", host=True).status == 400
    assert api("GET", "/v1/rewards", player="p1").status == 403
    assert api("POST", f"/v1/rewards/{reward.id}/ack", player="p1").status == 403
    system.store.write(owe_reward(reward))
    assert len(listed(api)["rewards"]) == 1


def test_a_reward_left_unpaid_is_found_by_its_age(system, clock):
    old = prize(system, 1)
    clock.move_to(clock.now() + timedelta(hours=2))
    system.store.write(owe_reward(old), owe_reward(challenge_draw(DAY, "p2", system.now())))
    assert unpaid_for(system, timedelta(hours=1)) == [old]


def test_a_day_s_draws_spread_evenly_over_the_shards(clock):
    shards = Counter(owe_reward(challenge_draw(DAY, f"p{n}", clock.now())).key.pk for n in range(4000))
    assert len(shards) == rewards.SHARDS
    assert max(shards.values()) < 1100
