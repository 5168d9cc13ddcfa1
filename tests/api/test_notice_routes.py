"""The game fetches notices over HTTP, with words for each player."""

import json
from collections import defaultdict
from datetime import timedelta

import pytest

from chalicelib.core.aws.store import Key, Put
from chalicelib.ops.health import unpaid_rewards
from chalicelib.tournament.outbox.notices import QUEUE, publish_notices
from tests.support import operator
from tests.support.roster_week import SEASON, Week, at
from tests.support.weekends import deployment, short_games


def listed(api, query=""):
    return api("GET", f"/v1/notices{query}", host=True).json["notices"]


def ack(api, notice_id):
    return api("POST", f"/v1/notices/{notice_id}/ack", host=True).status


@pytest.fixture
def week(account):
    """Three players are invited, and nothing has been published yet."""
    account.system.settings = account.system.settings.model_copy(update={"default_language": "ro"})
    profiles = {"p01": {"locale": "en", "time_zone": "Asia/Dhaka"}, "p02": {"locale": "ru_RU"}}
    return Week(account, 3, **profiles).wake(at("mon", 10), mail=False)


def test_a_notice_says_what_the_card_says_in_its_players_language_and_zone(week, api):
    notices = {notice["player_id"]: notice for notice in listed(api)}
    assert [notices[player]["language"] for player in ("p01", "p02", "p03")] == ["en", "ru", "ro"]
    week.tell("flag", "p02")
    for notice in listed(api):
        card = api("GET", f"/v1/me?lang={notice['language']}", player=notice["player_id"]).json["seat"]
        assert (notice["type"], notice["title"]) == ("invited", card["title"])
        assert notice["body"].startswith(card["text"])
        assert notice["link"] == f"{week.system.settings.web_url}/#/masters"
    assert notices["p01"]["body"].endswith("Confirm before: Thursday, 2 April, 01:00 (Dhaka)")


def test_pages_hold_each_notice_once_and_an_acknowledged_one_still_reaches_the_bus(week, api):
    first = api("GET", "/v1/notices?limit=2", host=True).json
    assert [ack(api, notice["id"]) for notice in first["notices"] * 2] == [200] * 4
    [last] = listed(api, f"?cursor={first['next']}")
    assert listed(api, "?limit=1") == [last]
    for _ in range(2):
        publish_notices(week.system)
    assert [event["detail"] for event in week.account.notices] == [
        n["detail"] for n in (*first["notices"], last)
    ]
    assert week.system.store.keys(QUEUE) == [Key(QUEUE, last["id"])]
    assert ack(api, first["notices"][0]["id"]) == 200


def test_an_invitation_is_not_listed_once_it_is_answered(week, api):
    week.confirm("p01")
    assert sorted(notice["player_id"] for notice in listed(api)) == ["p02", "p03"]


def test_only_the_host_reads_or_acknowledges(week, api):
    assert api("GET", "/v1/notices", player="p01").status == 403
    assert api("POST", f"/v1/notices/{listed(api)[0]['id']}/ack", player="p01").status == 403
    assert (ack(api, "nothing"), api("GET", "/v1/notices?cursor=%00", host=True).status) == (404, 400)
    assert len(listed(api)) == 3


def test_a_notice_that_was_queued_before_an_upgrade_is_listed_and_published(week, api):
    """Such an item has no `type` in its detail."""
    for item in week.system.store.partition(QUEUE):
        detail = {name: value for name, value in json.loads(item["detail"]).items() if name != "type"}
        stored = {"kind": item["kind"], "detail": json.dumps(detail), "until": item["until"]}
        week.system.store.write(Put(Key(QUEUE, item["sk"]), stored))
    publish_notices(week.system)
    assert [event["detail"]["id"] for event in week.account.notices] == [n["id"] for n in listed(api)]
    assert len(week.account.notices) == 3


def test_a_weekends_notices_lapse_but_a_revoked_prize_stays_and_rings_until_it_is_acknowledged():
    with short_games(), deployment() as masters:
        api, system, seen = masters.runtime.request, masters.system, defaultdict(list)
        masters.lock(2)
        for moment in ((0, 17, 50), (0, 18, 1), (2, 0, 0)):
            masters.run_to(*moment)
            for notice in listed(api):
                seen[notice["type"]].append(notice)
        assert seen["round_soon"][0]["body"] == "Round 1: Saturday, 4 April, 18:00 (Bucharest)"
        call = seen["table_opens"][0]
        assert call["link"].endswith(f"/#/table/3/{call['detail']['table_id']}")
        assert "You won the Masters!" in [notice["title"] for notice in seen["reward_ready"]]

        for reward in masters.rewards():
            api("POST", f"/v1/rewards/{reward['id']}/ack", host=True)
        operator.disqualify(system, SEASON, "p01")
        publish_notices(system)
        assert [n["player_id"] for n in listed(api) if n["type"] == "reward_ready"] == ["p02"]
        assert list(unpaid_rewards(system)) == []
        masters.clock.move_to(masters.clock.now() + timedelta(weeks=10))
        publish_notices(system)
        [revoked] = listed(api)
        assert (revoked["type"], revoked["player_id"]) == ("prize_revoked", "p01")
        assert "keep no prize" in revoked["body"]
        [trouble] = unpaid_rewards(system)
        assert revoked["id"] in trouble

        ack(api, revoked["id"])
        assert (listed(api), list(unpaid_rewards(system))) == ([], [])
        publish_notices(system)
        assert system.store.keys(QUEUE) == []
