"""Sends the game's own ranking of a week of season 3."""

from tests.support.events import day

WEEK_1 = "/v1/weeks/2026-03-02"
WEEK_1_ENDS = day(7, 0)


def body(coins, as_of, final):
    ranking = [{"player_id": player, "coins": won} for player, won in coins.items()]
    return {"as_of": as_of.isoformat(), "final": final, "ranking": ranking}


def put_ranking(api, coins, as_of=WEEK_1_ENDS, final=True):
    reply = api("PUT", WEEK_1, body(coins, as_of, final), host=True)
    assert reply.status == 200, reply.json
    return reply.json["status"]
