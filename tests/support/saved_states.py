"""Lets slow tests start from a state that an earlier test in the same process has reached for real."""

from moto.scheduler.models import scheduler_backends

from chalicelib.local.account import NAME
from chalicelib.local.emulators import ACCOUNT, REGION
from chalicelib.tournament.qualifying import tallies
from tests.support.stored_standings import intercepting

READS = ("Get", "BatchGet", "Query", "Scan", "Describe", "List", "Receive")
_saved = {}


def reach_once(account, name, reach):
    """The first caller runs `reach`. Later callers get the writes that it made to AWS, and its clock.

    A name must always start from the same state, and must end before the roster locks, because a running
    execution of the state machine cannot be saved.
    """
    schedules = scheduler_backends[ACCOUNT][REGION].schedule_groups[NAME].schedules
    name = name, tallies.SHARDS
    if name not in _saved:
        writes = []

        def keep_writes(call, perform):
            assert call.operation != "StartExecution"
            if hasattr(call.request.body, "read"):
                call.request.body = call.request.body.read()
            reply = perform()
            if reply.status < 300 and not call.operation.startswith(READS):
                writes.append(call)
            return reply

        with intercepting(account, keep_writes):
            reach()
        _saved[name] = writes, set(schedules), account.clock.now()
        return
    writes, unfired, now = _saved[name]
    for call in writes:
        account.emulators.repeat(call)
    for fired in schedules.keys() - unfired:
        del schedules[fired]
    account.clock.move_to(now)
    account.system.cache.clear()
