"""Ways to take one guard out of the product, to show that the simulation notices."""

import json
from contextlib import contextmanager
from unittest.mock import patch

from chalicelib.local.loopback import HttpReply
from chalicelib.tournament.qualifying.contenders import read_contenders
from tests.simulation.faults import WRITES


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


def reading_the_index_at_close(runtime):
    def from_index(system, season, floors, since=0):
        return read_contenders(system, season, floors, since)

    return patch("chalicelib.tournament.qualifying.service.read_contenders", from_index)


def under_constant(fault, take_out):
    """Few reads decide anything, so at the usual rate a missing guard on them takes many seeds to show."""

    def turned_up(runtime):
        runtime.faults.constant = fault
        return take_out(runtime)

    return turned_up


GUARDS = {
    "event-receipt": without_condition("EVENT#"),
    "challenge-day-version": without_condition("PLAYER#", "DAY#"),
    "season-seal": without_condition("SEAL#"),
    "roster-version": without_condition("SEASON#", "ROSTER"),
    "weekend-version": without_condition("SEASON#", "WEEKEND"),
    "log-number": without_condition("TABLE#"),
    "mail-in-hand": without_condition("MAIL#"),
    "next-page": under_constant("short page", ignoring("LastEvaluatedKey")),
    "unprocessed-keys": under_constant("unprocessed keys", ignoring("UnprocessedKeys")),
    "conflict-retry": replacing("core.aws.store.RETRIED_REASONS", set()),
    "consistent-close": under_constant("lagging index", reading_the_index_at_close),
    "mail-retry": replacing("tournament.outbox.sending._is_free", lambda system, mail: not mail.tries),
    "stuck-execution": replacing("tournament.workflow.service._is_stuck", lambda *_: False),
    "stop-earlier-executions": replacing("tournament.workflow.executions.stop_earlier", lambda *_: None),
}
