"""What a demo never does, so that the roles are held to it too: the queue, SES's events and operators."""

import json
from datetime import timedelta

from chalicelib.api.routes.index import ALL_ROUTES
from chalicelib.core.calendar import bucharest
from chalicelib.core.seasons import calendar_of
from chalicelib.core.unit_of_work import update_document
from chalicelib.local.gateway import role
from chalicelib.ops.actions import ACTIONS
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.rehearsals import load_rehearsals
from chalicelib.tournament.finals.store import load_finals, load_weekend, weekend_key
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.outbox.mail import TAG, mail_id
from tests.support.rehearsals import with_sockets

MINUTE = timedelta(minutes=1)


def make_rare_calls(runtime):
    """Goes on from the end of season 3's weekend, through season 4 and a weekend that goes badly."""
    runtime.actors.clear()
    calendar = calendar_of(runtime.system)
    runtime.run_until(calendar.week_end(4, 1) + 5 * MINUTE)
    send_every_kind_of_event(runtime, "midseason")
    read_every_route(runtime)
    runtime.run_until(calendar.season_end(4) + 5 * MINUTE)
    send_every_kind_of_event(runtime, "closing")
    seal_behind_a_bad_message(runtime, calendar.invitations_at(4, 10))
    runtime.run_until(calendar.invitations_at(4, 11))
    mend_the_roster(runtime)
    runtime.run_until(bucharest(calendar.saturday(4), 13))
    mend_the_weekend(runtime)
    read_every_route(runtime)
    rehearse(runtime)


def operate(runtime, action, **fields):
    report = action.startswith(("status", "export"))
    reply = runtime.invoke(
        "ops", {"action": action, **fields} | ({} if report else {"reason": "a test", "confirm": True})
    )
    assert report or reply.get("outcome") == "done", (action, reply)
    assert "error" not in reply, (action, reply)


def look_at_everything(runtime, table):
    player = load_finals(runtime.system, 4).roster.entrants[0].player_id
    ids = {"player_id": player, "event_id": "ops-closing-2", "table_id": table, "name": "Ana"}
    runtime.system.cache.clear()
    for name, action in ACTIONS.items():
        if not action.writes:
            needed = {key: ids[key] for key, field in action.model_fields.items() if field.is_required()}
            assert "error" not in runtime.invoke("look", {"action": name, **needed}), name


def send_every_kind_of_event(runtime, batch):
    """By both ways in, dated in a week that has closed, and then a void of most."""
    at = (runtime.clock.now() - timedelta(hours=3)).isoformat()
    kinds = [
        {"type": "player", "name": "Ana", "email": "ana@example.com"},
        {"type": "league_prize", "coins": 500},
        {"type": "challenge_entry", "bars": 5},
        *[{"type": "challenge_game", "place": 1}] * 3,
        {"type": "challenge_win"},
        {"type": "flag"},
        {"type": "unflag"},
        *[{"type": "league_prize", "coins": 1}] * 4,  # Voiding these uses up the times that a tally keeps.
    ]
    for way in ("queue", "api", "ops"):
        player = f"{way}-{batch}"
        events = [
            *kinds,
            *({"type": "void", "target_id": f"{player}-{n}"} for n in range(len(kinds)) if way != "ops"),
        ]
        events += [{"type": "erase", "player_id": f"{player}-gone"}, {"type": "league_prize", "coins": 700}]
        body = {
            "events": [
                {"id": f"{player}-{n}", "at": at, "player_id": player, **e} for n, e in enumerate(events)
            ]
        }
        if way == "queue":
            reply = runtime.invoke("intake", {"Records": [{"messageId": "1", "body": json.dumps(body)}]})
            assert reply == {"batchItemFailures": []}
        else:
            results = runtime.request("POST", "/v1/events", body, host=True).json["results"]
            assert {result["status"] for result in results} == {"accepted"}
    for number in (1, 3, 7):
        operate(runtime, "void", event_id=f"ops-{batch}-{number}")
    operate(runtime, "flag", player_id=f"ops-{batch}")
    operate(runtime, "run-due")


def seal_behind_a_bad_message(runtime, due_at):
    sqs, url = runtime.system.client("sqs"), runtime.system.settings.events_queue_url
    sqs.send_message(QueueUrl=url, MessageBody="junk")
    runtime.run_until(due_at)
    reply = runtime.invoke("intake", {"Records": [{"messageId": "1", "body": "junk"}]})
    assert reply == {"batchItemFailures": []}
    sqs.purge_queue(QueueUrl=url)
    operate(runtime, "declare-up", until=(due_at + 2 * MINUTE).isoformat())


def read_every_route(runtime):
    table = load_weekend(runtime.system, 3).rounds[0].tables[0].id
    player = load_finals(runtime.system, 3).roster.entrants[0].player_id
    for operation in (each for routes in ALL_ROUTES for each in routes.operations if each.method == "GET"):
        path = operation.path.format(n=3, week=1, id=table if "tables" in operation.path else player)
        path += f"?ids={player}" * (path == "/v1/players")
        reply = runtime.request(
            "GET", path, **({"host": True} if operation.who == "host" else {"player": player})
        )
        assert reply.status == 200, (path, reply.json)
    for reward in runtime.request("GET", "/v1/rewards", host=True).json["rewards"][:2]:
        assert runtime.request("POST", f"/v1/rewards/{reward['id']}/ack", host=True).status == 200
    for notice in runtime.request("GET", "/v1/notices", host=True).json["notices"][:2]:
        assert runtime.request("POST", f"/v1/notices/{notice['id']}/ack", host=True).status == 200


def mend_the_roster(runtime):
    first, second, third, *_ = (claim.player_id for claim in load_finals(runtime.system, 4).roster.claims)
    for player in (first, third):
        assert runtime.request("PUT", "/v1/seasons/4/seat", {"hour": 18}, player=player).status == 200
    late = {"id": "late", "type": "league_prize", "player_id": first, "coins": 1}
    late["at"] = calendar_of(runtime.system).season_start(4).isoformat()
    runtime.request("POST", "/v1/events", {"events": [late]}, host=True)
    assert runtime.invoke("look", {"action": "status"})["stuck"]
    operate(runtime, "correct-standings", season=4)
    practice = runtime.request("POST", "/v1/practice", player=first).json["table_id"]
    with role("engine"):
        runtime.engine.join(practice, first)
    operate(runtime, "withdraw", season=4, player_id=second)
    operate(runtime, "reinstate", season=4, player_id=second)
    operate(runtime, "extend-deadline", season=4, to=(runtime.clock.now() + timedelta(days=3)).isoformat())
    finalist = load_finals(runtime.system, 3).roster.entrants[0].player_id
    recent = mail_id("invitation", 4, first, str(calendar_of(runtime.system).saturday(4)))
    long_ago = mail_id("result", 3, finalist)
    for bounced in (recent, long_ago):
        runtime.invoke("mail_events", {"detail": {"eventType": "Bounce", "mail": {"tags": {TAG: [bounced]}}}})
    operate(runtime, "resend-mail", mail_id=long_ago)
    operate(runtime, "export-standings", season=4)
    runtime.run_until(runtime.clock.now() + timedelta(days=3, hours=1))
    assert runtime.request("DELETE", "/v1/seasons/4/seat", player=third).status == 200


def mend_the_weekend(runtime):
    system = runtime.system
    operate(runtime, "postpone", season=4, saturday=str(calendar_of(system).saturday(4) + timedelta(weeks=1)))
    runtime.run_until(system.now())
    # An operator's change whose function died before it could follow it through.
    update_document(system, weekend_key(4), Weekend, lambda stored: stored.with_next_attempt(system.now()))
    runtime.run_until(system.now())
    runtime.run_until(load_weekend(system, 4).starts_at(1) + MINUTE)
    table = open_tables(system)[0].id
    look_at_everything(runtime, table)
    operate(runtime, "status")
    operate(runtime, "pause-table", table_id=table)
    operate(runtime, "resume-table", table_id=table)
    operate(runtime, "disqualify", season=4, player_id=load_weekend(system, 4).humans[0])
    operate(runtime, "restart-table", season=4, table_id=table)
    runtime.run_until(system.now() + MINUTE)
    runtime.be_down_until(system.now() + 10 * MINUTE)
    while not load_weekend(system, 4).played:
        runtime.run_until(system.now() + 15 * MINUTE)
    operate(runtime, "abandon", season=4)
    operate(runtime, "export-results", season=4)
    operate(runtime, "disqualify", season=3, player_id=load_weekend(system, 3).humans[0])
    operate(runtime, "cancel", season=5)


def rehearse(runtime):
    """To the end of its clean-up."""
    with with_sockets(runtime):
        operate(runtime, "rehearse", players=load_weekend(runtime.system, 3).humans[:1])
        runtime.run_until(runtime.clock.now() + 80 * MINUTE)
    [rehearsal] = load_rehearsals(runtime.system).recent
    assert (rehearsal.verdict, rehearsal.cleared) == ("passed", True), rehearsal
