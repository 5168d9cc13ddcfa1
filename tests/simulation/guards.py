"""Ways to take one guard out of the product, to show that the simulation notices."""

import json
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

from chalicelib.core.seasons import calendar_of, running_season
from chalicelib.engine.core import Engine
from chalicelib.local.loopback import HttpReply
from chalicelib.tournament.intake.receipts import receipt_in, receipt_key
from chalicelib.tournament.intake.recording import Recorder
from chalicelib.tournament.outbox import sending, ses
from chalicelib.tournament.outbox.mail import Mail
from chalicelib.tournament.qualifying.tallies import read_tallies
from tests.simulation.faults import WRITES
from tests.simulation.feed import Feed
from tests.simulation.game import PLAYERS
from tests.simulation.weather import HOUR, MINUTE, Spell
from tests.simulation.world import World
from tests.support.engine_mends import without_holding_back, without_reachability_checks


@contextmanager
def intercepting(runtime, interceptor, *, outermost):
    chain = runtime.account.emulators.interceptors
    chain.insert(len(chain) if outermost else 0, interceptor)
    yield


def without_condition(pk, sk=""):
    """Writes to keys that start like this lose their condition."""

    def strip(call, perform):
        if call.operation in WRITES:
            request = call.json
            for write in [next(iter(each.values())) for each in request.get("TransactItems", ())] or [
                request
            ]:
                key = write.get("Key") or write["Item"]
                if (
                    key["pk"]["S"].startswith(pk)
                    and key["sk"]["S"].startswith(sk)
                    and write.get("ConditionExpression")
                ):
                    write["ConditionExpression"] += " OR attribute_exists(pk) OR attribute_not_exists(pk)"
            call.request.body = json.dumps(request).encode()
        return perform()

    return lambda runtime: intercepting(runtime, strip, outermost=False)


def ignoring(field):
    """The product never sees this part of DynamoDB's replies."""

    def hide(call, perform):
        reply = perform()
        if call.service != "dynamodb" or not call.role:
            return reply
        kept = {name: value for name, value in json.loads(reply.body).items() if name != field}
        return HttpReply(reply.status, {}, json.dumps(kept).encode())

    return lambda runtime: intercepting(runtime, hide, outermost=True)


def replacing(target, replacement):
    return lambda runtime: patch(f"chalicelib.{target}", replacement)


@contextmanager
def taking_every_event_as_new(runtime):
    """A receipt is read as well as written on condition, and either alone stops most repeats."""
    decide = Recorder.decide

    def unread(batch, work, event):
        key = receipt_key(event.id)
        if receipt_in(work.get(key)).event:
            work._items[key] = None
        return decide(batch, work, event)

    with without_condition("EVENT#")(runtime), patch.object(Recorder, "decide", unread):
        yield


def reading_the_index_at_close(runtime):
    def from_index(system, season, floors, changed=(1, None)):
        return read_tallies(system, season, floors, changed=changed)

    return patch("chalicelib.tournament.qualifying.refresh.read_tallies", from_index)


def under_constant(fault, take_out):
    """Few reads decide anything, so at the usual rate a missing guard on them takes many seeds to show."""

    def turned_up(runtime):
        runtime.faults.constant = fault
        return take_out(runtime)

    return turned_up


def together(*changes):
    """Makes all these changes to a run, in this order."""

    @contextmanager
    def changed(runtime):
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(change(runtime))
            yield

    return changed


def racing_for_challenge_days(runtime):
    """Few callers write a player's Challenge day at once, so every write to one gets a rival."""

    def aim(call, perform):
        aimed = call.operation in WRITES and b'"DAY#' in call.request.body
        runtime.faults.constant = "race" if aimed else None
        return perform()

    return intercepting(runtime, aim, outermost=True)


def sweeping_before_each_result(runtime):
    """After a season's end, each result takes two minutes to be written, and a sweep runs in between."""

    def overtake(call, perform):
        if call.role == "app" and call.operation in WRITES and b'"SEAL#' in call.request.body:
            runtime.clock.move_to(runtime.clock.now() + 2 * MINUTE)
            runtime.sweeps.run()
        return perform()

    return intercepting(runtime, overtake, outermost=True)


def no_rankings_or_corrections(patches):
    """Both make the system read tallies again, which would hide a wrong read at the season's end."""
    patches.setattr(Feed, "put_ranking", lambda *_: None)
    patches.setattr(World, "_correct_standings", lambda *_: None)


def during(kind, start, end, take_out, severity=0.5):
    """Adds the outage that a guard is for. Its times are hours from the season's end, a Monday at 00:00."""

    def with_the_outage(runtime):
        monday = calendar_of(runtime.system).season_end(running_season(runtime.system))
        runtime.weather.spells.append(Spell(kind, monday + start * HOUR, monday + end * HOUR, severity))
        return take_out(runtime)

    return with_the_outage


def in_mid_round(kind, take_out):
    """Adds half an hour of this, from just after the first table's first move."""

    def with_the_outage(runtime):
        def begin():
            runtime.threads.wait(lambda: runtime.finalists.moves)
            now = runtime.clock.now()
            runtime.weather.spells.append(Spell(kind, now, now + HOUR / 2))

        runtime.threads.start(begin)
        return take_out(runtime)

    return with_the_outage


def patched_by(*take_outs):
    @contextmanager
    def without(runtime):
        with pytest.MonkeyPatch.context() as patches:
            for take_out in take_outs:
                take_out(patches)
            yield

    return without


def playing_at_any_time(patches):
    for module in ("delays", "service"):
        patches.setattr(f"chalicelib.tournament.workflow.{module}.find_delay", lambda *_: None)


def trusting_every_refusal(patches):
    patches.setattr(sending, "FEW_PLAYERS", 100)
    patches.setattr(ses, "takes_mail", lambda system: True)


def one_table_at_a_time(patches):
    """So that one table's roll call is the next table's stall."""
    play_table = Engine.play_table

    def in_turn(engine, table_id):
        with engine._lock:
            return play_table(engine, table_id)

    patches.setattr(Engine, "play_table", in_turn)


def list_before_tables(patches):
    play_table = Engine.play_table
    patches.setattr(Engine, "play_table", lambda engine, id_: engine.read_list() or play_table(engine, id_))


def waiting_for_every_mail(runtime):
    runtime.faults.unsendable |= {f"{player}@example.com": "LimitExceededException" for player in PLAYERS[:2]}
    return patch.object(
        Mail, "done_at", property(lambda mail: None if mail.state == "owed" else mail.tried_at)
    )


WEDNESDAY, SATURDAY, NEXT_MONDAY = 48, 120, 168
GUARDS = {
    "time-given-back": during(
        "DynamoDB",
        10.1,
        WEDNESDAY + 22.1,
        replacing("tournament.finals.roster.deadlines.give_time_back", lambda roster, outage: roster),
    ),
    "refusal-is-ours": during("SES", 9, WEDNESDAY + 23, patched_by(trusting_every_refusal), severity=0),
    "new-time-of-play": during("everything", SATURDAY + 11, NEXT_MONDAY + 3, patched_by(playing_at_any_time)),
    "seal-waits": during(
        "DynamoDB", -0.5, 10.1, replacing("tournament.qualifying.service._may_seal", lambda *_: True)
    ),
    "wait-for-game": replacing("tournament.qualifying.waiting._wait_for_game", lambda *_: None),
    "stall-holds-back": during(
        "slow store", SATURDAY + 16, NEXT_MONDAY, patched_by(without_holding_back, one_table_at_a_time)
    ),
    "slow-engine-holds-back": during(
        "slow engine", SATURDAY + 16, NEXT_MONDAY, patched_by(without_holding_back)
    ),
    "list-read-apart": in_mid_round("throttled list", patched_by(list_before_tables)),
    "unsendable-mail": waiting_for_every_mail,
    "absent-seat-waits": in_mid_round("load balancer", patched_by(without_reachability_checks)),
    "event-receipt": taking_every_event_as_new,
    "challenge-day-version": together(racing_for_challenge_days, without_condition("PLAYER#", "DAY#")),
    "season-seal": together(
        patched_by(no_rankings_or_corrections), sweeping_before_each_result, without_condition("SEAL#")
    ),
    "roster-version": without_condition("SEASON#", "ROSTER"),
    "weekend-version": without_condition("SEASON#", "WEEKEND"),
    "log-number": in_mid_round("slow store", without_condition("TABLE#")),
    "mail-in-hand": without_condition("MAIL#"),
    "next-page": under_constant("short page", ignoring("LastEvaluatedKey")),
    "unprocessed-keys": under_constant("unprocessed keys", ignoring("UnprocessedKeys")),
    "conflict-retry": replacing("core.aws.store.RETRIED_REASONS", set()),
    "consistent-close": together(
        patched_by(no_rankings_or_corrections), under_constant("lagging index", reading_the_index_at_close)
    ),
    "mail-retry": during(
        "SES", 9, 13, replacing("tournament.outbox.sending._is_free", lambda system, mail: not mail.tries)
    ),
    "stuck-execution": replacing("tournament.workflow.service._is_stuck", lambda *_: False),
    "stop-earlier-executions": replacing("tournament.workflow.executions.stop_earlier", lambda *_: None),
}
