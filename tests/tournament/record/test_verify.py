"""Changes a real record in every way that we can list, and expects `verify` to notice."""

from itertools import combinations
from random import Random

import pytest

from chalicelib.core.seasons import rules_of
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.roster.model import Entrant
from tests.support import finals_by_hand
from tests.support.operator import abandon
from tests.support.records import SIZES, fault_in, real_record
from tests.support.weekends import deployment, short_games


@pytest.fixture
def record():
    played = real_record(SIZES)
    with short_games(SIZES):
        yield played


def places_in(node, path=()):
    """Every container and key in a JSON value."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key, (*path, key)
        yield from places_in(node[key], (*path, key))


def one_of_each_kind(record):
    """One place for each path, leaving the list positions aside."""
    kinds = {}
    for node, key, path in places_in(record):
        kinds.setdefault(tuple("*" if isinstance(part, int) else part for part in path), []).append(
            (node, key)
        )
    return {".".join(kind): Random(0).choice(found) for kind, found in kinds.items()}


def fault_with(record, node, key, value):
    before, node[key] = node.get(key) if isinstance(node, dict) else node[key], value
    try:
        return fault_in(record)
    finally:
        node[key] = before


def first_round_only(record):
    """The same weekend as if abandoned, with no results: a fault in round 1 is named before that one."""
    return record | {"state": "abandoned", "rounds": record["rounds"][:1], "results": []}


def test_the_record_as_played_is_accepted(record):
    assert fault_in(record) is None


def test_a_whole_game_is_thirty_deals():
    assert "the number of deals should be 30, not 2" in fault_in(real_record(SIZES))


def test_scores_are_checked_by_the_settings_that_the_season_began_with():
    with short_games((2,) * 5), deployment(rules=Rules(streak_bonuses=True)) as masters:
        rules_of(masters.lock(1).system, 3)  # As the season's first wake-up does.
        masters.system.settings = masters.system.settings.model_copy(update={"rules": Rules()})
        masters.run_to(0, 19)
        abandon(masters.system, 3)
        record = masters.verified_record()
        record["settings"]["streak_bonuses"] = False
        assert "deal 5: scores should be" in fault_in(record)


def test_any_single_change_to_a_card_seat_mark_or_score_is_named_by_its_deal(record):
    record = first_round_only(record)
    table = record["rounds"][0]["tables"][0]
    tried = 0
    for number, deal in enumerate(table["deals"], 1):
        for node, key, path in places_in(deal):
            value = node[key]
            if isinstance(value, list | dict | None) or key in ("bid", "by_server", "turn_up"):
                continue
            changed = {bool: not value, int: 1 + (value or 0) if type(value) is int else 0}.get(
                type(value), "AS" if value != "AS" else "KS"
            )
            fault = fault_with(record, node, key, changed)
            assert fault.startswith(f"round 1: table 's3-r1-t1': deal {number}: "), path
            tried += 1
    assert tried > 200


def test_a_changed_bid_passes_only_if_it_is_legal_and_scores_the_same(record):
    record = first_round_only(record)
    deal = record["rounds"][0]["tables"][0]["deals"][1]
    bids = [move["bid"] for move in deal["moves"][:6]]
    for move in deal["moves"][:6]:
        tricks = deal["trick_winners"].count(move["seat"])
        for bid in range(-1, 10):
            legal = 0 <= bid <= 8 and sum(bids) - move["bid"] + bid != 8
            harmless = legal and abs(bid - tricks) == abs(move["bid"] - tricks)
            assert ("deal 2" not in fault_with(record, move, "bid", bid)) == harmless


def test_other_lawful_cards_pass_only_where_there_is_no_shuffle(record):
    record = first_round_only(record)
    table = record["rounds"][0]["tables"][0]
    deal, suits = table["deals"][1], str.maketrans("SH", "HS")
    deal["hands"] = [[card.translate(suits) for card in hand] for hand in deal["hands"]]
    for move in deal["moves"][6:]:
        move["card"] = move["card"].translate(suits)
    assert "deal 2: by the shuffle" in fault_in(record)
    del table["shuffle"]
    assert "deal 2" not in fault_in(record)


def test_two_of_a_seats_cards_played_the_other_way_round_must_still_follow_suit(record):
    record = first_round_only(record)
    moves, revokes = record["rounds"][0]["tables"][0]["deals"][1]["moves"], 0
    for early, late in combinations(range(6, 54), 2):
        a, b, led = moves[early], moves[late], moves[early - early % 6]["card"][1]
        if a["seat"] == b["seat"] and early % 6 and a["card"][1] == led != b["card"][1] and late < early + 18:
            moves[early], moves[late] = b, a
            assert f"deal 2: move {early + 1}: seat {a['seat']} may not play" in fault_in(record)
            moves[early], moves[late] = a, b
            revokes += 1
    assert revokes > 10


@pytest.mark.parametrize(
    ("deal", "turn_up", "fault"),
    [(0, None, "must be turned up"), (0, "2S", "not in the deck"), (1, "AS", "leaves no card")],
)
def test_the_turn_up_must_be_one_that_the_deal_leaves(record, deal, turn_up, fault):
    assert fault in fault_with(record, record["rounds"][0]["tables"][0]["deals"][deal], "turn_up", turn_up)


def test_a_human_cannot_shed_the_servers_mark(record):
    table = record["rounds"][0]["tables"][0]
    for move in table["deals"][0]["moves"]:
        move["by_server"] = False
    assert "deal 1: server_played should be" in fault_in(record)


@pytest.mark.parametrize("number", range(5))
@pytest.mark.parametrize("field", ["seats", "places"])
def test_no_two_neighbours_at_a_table_can_change_places(record, number, field):
    players = record["rounds"][number]["tables"][-1][field]
    for n in range(len(players) - 1):
        players[n : n + 2] = players[n + 1], players[n]
        assert fault_in(record).startswith(f"round {number + 1}: table 's3-r{number + 1}-")
        players[n : n + 2] = players[n + 1], players[n]


@pytest.mark.parametrize("number", [2, 3, 4])
def test_players_may_change_tables_only_where_the_rules_leave_a_choice(record, number):
    entrants = [Entrant(**entrant) for entrant in record["entrants"]]
    history = [[table["places"] for table in played["tables"]] for played in record["rounds"][: number - 1]]
    tables = record["rounds"][number - 1]["tables"]
    one, other = tables[0]["seats"], tables[1]["seats"]
    for played in record["rounds"][number - 1 :]:
        for table in played["tables"]:
            table["deals"] = []  # Named next, if the seating passes.
    for a in one:
        for b in other[:3]:
            swapped = [{*one, b} - {a}, {*other, a} - {b}]
            for table, seats in zip(tables, swapped, strict=False):
                table["seats"] = finals_by_hand.weekend_order(seats, entrants, history)
            as_good = number > 2 and finals_by_hand.cost_of_split(
                *swapped, entrants, history
            ) == finals_by_hand.cost_of_split(one, other, entrants, history)
            assert ("the number of deals" in fault_in(record)) == as_good


def test_another_round_2_that_mixes_and_evens_the_tables_is_accepted(record):
    entrants = [Entrant(**entrant) for entrant in record["entrants"]]
    round_1 = [table["places"] for table in record["rounds"][0]["tables"]]
    for n, table in enumerate(record["rounds"][1]["tables"]):
        seats = [places[end] for places in round_1 for end in (n, 5 - n)]
        table |= {"seats": finals_by_hand.weekend_order(seats, entrants, [round_1]), "deals": []}
    assert fault_in(record) == "round 2: table 's3-r2-t1': the number of deals should be 2, not 0."


def test_a_player_who_missed_the_cut_cannot_take_a_seat(record):
    eleventh = record["results"][10]["player_id"]
    fault = fault_with(record, record["rounds"][2]["tables"][1]["seats"], 4, eleventh)
    assert fault == f"round 3: '{eleventh}' is not among those who go on to it."


def test_no_two_results_can_change_places(record):
    for place, (a, b) in enumerate(zip(record["results"], record["results"][1:], strict=False), 1):
        a["player_id"], b["player_id"] = b["player_id"], a["player_id"]
        assert fault_in(record).startswith(f"result {place}: player_id should be")
        a["player_id"], b["player_id"] = b["player_id"], a["player_id"]


def test_every_part_of_a_prize_is_checked(record):
    for result in (record["results"][0], record["results"][11]):
        for node, key, path in places_in(result["prize"]):
            value = node[key]
            if not isinstance(value, list | dict):
                words = {"kind": "americano", "keepsake": "ship"}
                changed = value + 1 if isinstance(value, int) else words.get(key, "2026-04-06")
                fault = fault_with(record, node, key, changed)
                assert fault.startswith(f"result {result['place']}: the prize's {path[0]} should be")


def test_a_bot_has_no_prize_and_a_human_has_one(record):
    record["results"][12]["prize"] = record["results"][11]["prize"]
    assert fault_in(record) == "result 13: a bot wins nothing."
    del record["results"][11]["prize"]
    assert fault_in(record) == "result 12: every human wins a prize, but `prize` is missing."


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        ("season", 4, "Season 4's finals cannot be on 2026-04-04"),
        ("hour", 17, "round 1: 2026-04-04T15:00:00+00:00 is not a time that it can have"),
        ("state", "abandoned", "cannot have 5 rounds"),
        ("state", "cancelled", "cannot have 5 rounds"),
        ("saturday", "2026-04-05", "is not a Saturday"),
        ("saturday", "2026-04-11", "round 5: 2026-04-05T17:40:00+00:00 is not a time"),
        ("first_monday", "2026-01-06", "is not a Monday"),
        ("entrants.1.player_id", "p01", "entrants: 'p01' is listed 2 times"),
        ("entrants.1.season_place", 1, "entrants: 'p02' is out of season order"),
        ("entrants.11.bot", True, "entrants: 'p12': a bot has no season place"),
        ("entrants.12.bot", False, "a human has a season place"),
        ("rounds.1.number", 3, "round 2: its number should be 2"),
        ("rounds.1.tables.1.id", "s3-r1-t1", "deal 1: by the shuffle: seat 0's hand should be"),
        ("rounds.0.tables.0.shuffle.cuts.0", "9f", "deal 1: by the shuffle: seat 0's hand should be"),
        ("rounds.0.tables.0.shuffle.cuts.5", "9f", "a bot does not cut"),
        ("rounds.1.tables.1.shuffle.secret", "0" * 64, "the secret does not match the commitment"),
        ("given_up", [{"id": "s3-r1-t1"}], "2 tables have the id 's3-r1-t1'"),
        ("rounds.0.tables.0.seats.0", "p12", "round 1: 'p12' has two seats"),
        ("rounds.0.tables.0.started_at", "2026-04-04T17:59:59+03:00", "it started before"),
        ("rounds.0.tables.0.ended_at", "2026-04-04T17:59:59+03:00", "it ended before it started"),
        (
            "rounds.0.tables.0.ended_at",
            "2026-04-04T19:20:01+03:00",
            "round 2: table 's3-r2-t1': it started before",
        ),
        ("results.0.released_on", "2026-04-04", "result 1: it was released before the weekend ended"),
        ("results.0.granted_on", "2026-04-07", "result 1: the prize's vip_dates"),
        ("results.0.place", 2, "result 1: place should be 1"),
        ("results.0.bot", True, "result 1: bot should be False"),
        ("results.0.vip_weekdays", ["mon", "tue"], "result 1: the prize's vip_dates"),
        ("results.0.vip_weekdays", ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "two different days"),
    ],
)
def test_the_weekends_frame_is_checked(record, path, value, fault):
    *parents, key = (int(part) if part.isdigit() else part for part in path.split("."))
    node = record
    for parent in parents:
        node = node[parent]
    assert fault in fault_with(record, node, key, value)


def test_nothing_can_be_left_out_or_doubled(record):
    for kind, (node, key) in one_of_each_kind(record).items():
        if kind.startswith("settings.") or kind.endswith(
            (".moved", ".shuffle", "given_up", "disqualified_in", "granted_on")
        ):
            continue  # Each has its default, since an earlier release's record lacks it.
        whole = node.copy()
        del node[key]
        assert fault_in(record), f"without {kind}"
        if isinstance(node, list):
            node[:] = [*whole, whole[key]]
            assert fault_in(record), f"with another {kind}"
            node[:] = whole
        else:
            node.update(whole)


@pytest.mark.parametrize(
    "junk", [None, -(10**30), 0.5, "\x1b[2J\n" + "x" * 999, "0001-01-01T00:00:00+23:59", [[]]]
)
def test_junk_in_any_field_gets_one_short_plain_line(record, junk):
    record = first_round_only(record) | {"results": record["results"]}
    for kind, (node, key) in one_of_each_kind(record).items():
        fault = fault_with(record, node, key, junk)
        assert fault.isprintable(), kind
        assert len(fault) < 500, kind


def test_the_first_thing_wrong_is_the_one_named(record):
    record["results"][0]["prize"]["bars"] += 1
    record["rounds"][3]["tables"][0]["deals"][0]["scores"][0] += 1
    record["rounds"][1]["tables"][2]["deals"][1]["scores"][0] += 1
    assert fault_in(record).startswith("round 2: table 's3-r2-t3': deal 2: scores should be")
