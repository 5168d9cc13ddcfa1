"""The finals route's `projected`, and the bulletins that it is made from."""

from datetime import timedelta
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from chalicelib.api.screens.race import crossings
from chalicelib.core.aws.store import Put, document
from chalicelib.tables.bulletins import Bulletin, Scores, post
from chalicelib.tournament.finals.store import weekend_key
from chalicelib.tournament.finals.weekend.transitions import scored
from tests.support.finalists import LOCK, humans, seeds, weekend_after, with_next_started
from tests.support.weekends import deployment, short_games


def bulletin(table, deals, totals, made=None, before=None, at=LOCK):
    scores = Scores(deals=deals, totals=totals, contracts_made=made or [0] * len(totals))
    earlier = scores.replace(totals=tuple(before or totals))
    return Bulletin(table_id=table.id, at=at, watching=0, scores=scores, scored_at=at, scores_before=earlier)


def test_the_projection_is_the_real_order_whenever_the_tables_end_as_they_stand(system, clock, api):
    def finals(weekend):
        system.store.write(Put(weekend_key(3), document(weekend)))
        return api("GET", "/v1/seasons/3/finals").json

    @settings(max_examples=40)
    @given(humans, st.integers(0, 4), seeds)
    def check(count, rounds, seed):
        rng, now = Random(seed), with_next_started(weekend_after(rounds, count))
        ended, scores = now, {}
        for table in now.under_way.tables:
            # So few values that most examples need tie-breaks.
            totals, made, old = ([rng.randrange(3) for _ in table.seats] for _ in range(3))
            scores |= zip(table.seats, totals, strict=True)
            ended = scored(ended, table.id, totals, made, LOCK)
            news = [bulletin(table, 7, old), bulletin(table, 8, totals, made)]
            if rng.random() < 0.3:  # It has ended, and no engine has said so.
                now, news = scored(now, table.id, totals, made, LOCK), news[:1] * 2
            for engine, each in zip(rng.sample("ab", 2), news, strict=True):
                post(system, 3, rounds + 1, engine, each)
        projected, real = finals(now)["projected"], finals(ended)
        assert real["projected"] == []
        if now.under_way:
            assert [{key: row[key] for key in real["order"][0]} for row in projected] == real["order"]
            assert {row["player_id"]: row["score"] for row in projected if row["table_id"]} == scores

    clock.move_to(LOCK)
    check()


def test_a_disqualified_leader_is_projected_out_and_marked(system, clock, api):
    weekend = with_next_started(weekend_after(1))
    leader = weekend.placings[0].contender.player_id
    entrants = [
        each.replace(disqualified_in=2) if each.player_id == leader else each for each in weekend.entrants
    ]
    system.store.write(Put(weekend_key(3), document(weekend.replace(entrants=tuple(entrants)))))
    clock.move_to(LOCK)
    marked = [row for row in api("GET", "/v1/seasons/3/finals").json["projected"] if row["disqualified"]]
    assert [(row["player_id"], row["place"], row["out_after"]) for row in marked] == [(leader, 18, 2)]


def test_whoever_a_deal_has_just_moved_over_the_line_is_marked_for_a_while():
    weekend = with_next_started(weekend_after(3))
    current = weekend.under_way
    first, second = current.tables

    def out(totals):
        ended = scored(scored(weekend, first.id, totals, [0] * 4, LOCK), second.id, [0] * 4, [0] * 4, LOCK)
        return {row.contender.player_id for row in ended.placings if row.out_after == 4}

    before, after = [9, 6, 3, 0], [9, 16, 23, 30]
    news = {first.id: bulletin(first, 5, after, before=before)}
    expected = dict.fromkeys(out(before) - out(after), "in") | dict.fromkeys(out(after) - out(before), "out")
    assert set(expected.values()) == {"in", "out"}
    assert crossings(weekend, current, news, LOCK + timedelta(seconds=89)) == expected
    assert crossings(weekend, current, news, LOCK + timedelta(seconds=90)) == {}


def test_the_engines_tell_of_scores_and_crowds_and_a_crowd_costs_no_more_reads():
    with short_games((8, 8, 8)), deployment() as masters:
        engine = masters.runtime.engine
        engine.bulletins.watching = {"s3-r1-t1": 40}
        masters.lock(18).run_to(0, 18, 5)
        table = engine.tables["s3-r1-t1"]
        post(masters.system, 3, 1, "other", Bulletin.of(table, 2, masters.clock.now()))
        long_ago = masters.clock.now() - timedelta(minutes=1)
        post(masters.system, 3, 1, "dead", Bulletin.of(table, 500, long_ago))

        finals = masters.get("finals").json
        listed = finals["rounds"][0]["tables"]
        assert [each["watching"] for each in listed] == [42, 0, 0]
        assert listed[0]["deals_played"] == len(table.game.finished) > 0
        scores = {row["player_id"]: row["score"] for row in finals["projected"]}
        assert tuple(scores[seat.player_id] for seat in table.seats) == table.game.totals

        queries = []
        masters.watch("Query", queries.append)
        for _ in range(10):
            masters.clock.move_to(masters.clock.now() + timedelta(seconds=0.4))
            masters.get("finals")
        assert len(queries) <= 1
