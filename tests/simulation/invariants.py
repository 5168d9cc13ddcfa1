"""The promise, checked against what the outside world was told. Each function yields what is wrong."""

from collections import Counter

from chalicelib.core.errors import Refusal
from chalicelib.tables.service import open_tables
from chalicelib.tournament.advance import open_seasons
from chalicelib.tournament.finals.awards import awards_of
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.outbox.mail import mail_id
from chalicelib.tournament.record.models import Record
from chalicelib.tournament.record.verify import verify
from tests.simulation import model
from tests.simulation.fairness import played_when_told, whole_time_to_answer
from tests.simulation.faults import TRANSIENT
from tests.simulation.harmlessness import no_prize_in_the_past, published_times_hold, tables_keep_moving


def violations(world, seasons):
    for season in seasons:
        reply = world.runtime.calm_request("GET", f"/v1/seasons/{season}/record")
        if reply.status != 200:
            yield f"season {season} has no record"
            continue
        for check in (
            right_standings,
            right_18,
            whole_time_to_answer,
            played_when_told,
            right_places,
            one_prize_each,
            published_times_hold,
            tables_keep_moving,
            no_prize_in_the_past,
        ):
            yield from (f"season {season}: {wrong}" for wrong in check(world, season, reply.json))
    yield from each_draw_once(world)
    yield from no_needless_mail(world)
    yield from nothing_left_running(world, seasons)


def expected_standings(world, season):
    return model.standings(world.game.counted.values(), world.game.feed.rankings, world.calendar, season)


def right_standings(world, season, record):
    rows = world.runtime.calm_request("GET", f"/v1/seasons/{season}/standings").json["standings"]
    found = [(r["player_id"], r["points"], r["best_week"], r["challenge_days"], r["coins"]) for r in rows]
    if found != (expected := expected_standings(world, season)):
        yield f"the standings differ from the model's at {sorted(set(found) ^ set(expected))[:4]}"


def right_18(world, season, record):
    order = [row[0] for row in expected_standings(world, season)]
    roster, answers = load_finals(world.system, season).roster, world.answers[season]
    asked = [claim.player_id for claim in roster.claims]
    asked = sorted([*asked, *(each.player_id for each in roster.first_reserves)], key=order.index)
    if asked != order[: len(asked)] or len(asked) < 18:
        yield "invitations and offers did not follow the standings"
    seated = [entrant["player_id"] for entrant in record["entrants"] if not entrant["bot"]]
    if seated != [player for player in order if answers.get(player) is not None]:
        yield f"those seated, {seated}, are not those told that they had a seat"
    if record["hour"] != model.voted_hour(filter(None, world.votes[season].values())):
        yield "the hour is not the one voted for"


def right_places(world, season, record):
    try:
        verify(Record.model_validate(record))
    except Refusal as refusal:
        yield f"the record breaks a rule: {refusal.message}"
    tables = {table["id"]: table for played in record["rounds"] for table in played["tables"]}
    for table_id, turn_number, seat, move in world.runtime.finalists.moves:
        if table_id in tables:
            stored = [each for deal in tables[table_id]["deals"] for each in deal["moves"]][turn_number - 1]
            if (stored["seat"], stored.get("card", stored.get("bid")), stored["by_server"]) != (
                seat,
                move,
                False,
            ):
                yield f"acknowledged move {turn_number} at {table_id} was lost"
    for table_id in sorted(world.operator.restarted & tables.keys()):
        yield f"table {table_id} counted, though an operator was told that it was restarted"
    if len(tables) != 11 and record["state"] == "completed":
        yield f"{len(tables)} tables were played"


def one_prize_each(world, season, record):
    humans = [result for result in record["results"] if not result["bot"]]
    out = {r["player_id"] for r in humans if r.get("disqualified") or r.get("prize_state") == "voided"}
    # Cancelled finals have no results, so nobody can have lost a prize in them.
    disqualified = world.operator.disqualified[season] if humans else set()
    if not disqualified <= out <= {world.operator.accused.get(season)}:
        yield f"those who lost their prize, {out}, are not those disqualified"
    if record["results"] and [result["place"] for result in record["results"]] != list(range(1, 19)):
        yield "there is not one winner, and one player in each place"
    won = [(result["player_id"], result["prize"]) for result in humans if result["player_id"] not in out]
    rewards = (each for each in world.game.paid.values() if each.get("season") == season)
    paid = [(each["player_id"], each["prize"]) for each in rewards]
    awards = awards_of(world.system, season, dict(won))
    released = {player for player, award in awards.items() if award.released_on}
    # The record does not show that a release gave a prize new VIP dates.
    won = [
        (player, awards[player].prize.model_dump(mode="json") if player in released else prize)
        for player, prize in won
    ]
    if len(paid) != len(won) or dict(paid) != dict(won):
        yield f"{len(paid)} prizes were paid, which are not the {len(won)} of the record"
    # A weekend that an outage has moved can meet the flags of the next season too.
    flagged = world.game.flagged_since(world.calendar.lock_at(season))
    if not {world.operator.under_suspicion.get(season)} - {None} <= released <= flagged:
        yield "the prizes that were held are not those of the flagged finalists"
    mailed = {mail.id for mail in (*world.faults.mails, *world.faults.refused)}
    for player, _ in won:
        if not mailed & {mail_id("result", season, player, occasion) for occasion in ("", "released")}:
            yield f"{player} was never told of their prize"


def each_draw_once(world):
    won = model.challenge_wins(model.unvoided(world.game.counted.values()))
    drawn = [(each["player_id"], each["day"]) for each in world.game.paid.values() if "day" in each]
    if sorted(drawn) != sorted((player, str(day)) for player, day in won):
        yield f"{len(drawn)} draws were paid for {len(won)} Challenge days won"
    if twice := [key for key, times in Counter(world.game.said_accepted).items() if times > 1]:
        yield f"events were accepted twice: {twice[:4]}"


def no_needless_mail(world):
    """SES has no idempotency token, so a second copy is excused by a first whose fate was lost."""
    surely_sent = set()
    for sent, invocation, *_ in world.faults.mails:
        if sent in surely_sent:
            yield f"mail {sent} went out twice"
        if set(invocation.suffered) <= TRANSIENT:
            surely_sent.add(sent)


def nothing_left_running(world, seasons):
    system, settings = world.system, world.system.settings
    running = system.client("stepfunctions").list_executions(
        stateMachineArn=settings.state_machine_arn, statusFilter="RUNNING"
    )
    engine = system.client("ecs").describe_services(
        cluster=settings.engine_cluster, services=[settings.engine_service]
    )
    yield from (f"execution {each['name']} is still running" for each in running["executions"])
    yield from (f"table {table.id} is still open" for table in open_tables(system))
    if engine["services"][0]["desiredCount"]:
        yield "the engine is still running"
    if seasons[-1] in open_seasons(system):
        yield "a finished season is still open"
