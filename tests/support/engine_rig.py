"""One short table in an emulated account, with a hand on its clock and its AWS calls."""

import json
from contextlib import contextmanager
from datetime import timedelta

from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.unit_of_work import transact
from chalicelib.engine.clock import TableClock
from chalicelib.engine.reachability import ReachabilityCheck
from chalicelib.local.engine import VirtualEngine
from chalicelib.local.loopback import HttpReply
from chalicelib.tables import secrets, service, store
from tests.support.table_scene import seats


class SteppedEngine(VirtualEngine):
    """It has the deployed clock and checks. A step runs the checks, which have their own loops on AWS."""

    def __init__(self, system):
        super().__init__(system, clock_type=TableClock, check_type=ReachabilityCheck)
        self.bulletins.shortest_gap = RECENT_FOR

    def play_table_until(self, table_id, moment):
        due = self.runner(table_id).play()
        if not any(check.requested for check in self.checks):
            return due
        for check in self.checks:
            check.run()
        return self.runner(table_id).play()


def aws_error(code):
    return HttpReply(400, {}, json.dumps({"__type": code, "message": "injected"}).encode())


def shorten_games(monkeypatch, *sizes):
    monkeypatch.setattr("chalicelib.whist.cards.DEAL_SIZES", sizes)


def live(rig, *players):
    """An engine as it is deployed, with these players connected."""
    engine = SteppedEngine(rig.system)
    engine.step()
    for player in players:
        engine.join("t", player)
    return engine


class Rig:
    def __init__(self, account):
        self.account = account
        self.system = account.system
        self.calls = []
        self.reports = []
        self.recover()
        account.emulators.interceptors.append(self._intercept)

    def open(self, kinds="hhbb", table_id="t", token="token"):
        transact(
            self.system, service.open_table, table_id, season=3, round=1, seats=seats(kinds), task_token=token
        )

    @property
    def table(self):
        return self.log[-1]

    @property
    def log(self):
        """As an engine sees it, with the hands."""
        usual, self.fault = self.fault, lambda call, perform: perform()
        try:
            first, _ = secrets.open_with_secret(self.system, "t")
            return [first, *store.follow(self.system.store, "t", first)]
        finally:
            self.fault = usual

    @property
    def causes(self):
        return [move.cause for move in self.table.moves]

    def roll_calls(self, table_id="t"):
        return sum(
            table.last.kind == "interrupted" for table in store.follow(self.system.store, table_id, None)
        )

    def jump(self, seconds):
        self.account.clock.move_to(self.system.now() + timedelta(seconds=seconds))

    def run(self, seconds, *engines):
        """Time passes as it does for engines that are up."""
        for _ in range(seconds // 2):
            self.jump(2)
            for engine in engines:
                engine.step(look=True)

    @contextmanager
    def slowed(self, seconds, meanwhile=lambda: None):
        """Each call takes this long, half of it on the way there. What happens `meanwhile` is not slowed."""

        def travel():
            self.fault = usual
            self.jump(seconds / 2)
            meanwhile()
            self.fault = fault

        def fault(call, perform):
            travel()
            reply = usual(call, perform)
            travel()
            return reply

        usual, self.fault = self.fault, fault
        try:
            yield
        finally:
            self.fault = usual

    def refuse(self, text, code="AccessDeniedException"):
        """From now on, every call fails that has this in its operation or its request."""
        self.fault = lambda call, perform: (
            aws_error(code) if text in f"{call.operation} {call.json}" else perform()
        )

    def recover(self):
        self.fault = lambda call, perform: perform()

    def fail(self, operation, code="AccessDeniedException", *, applied=False):
        """The next such call fails."""

        def fault(call, perform):
            if call.operation != operation:
                return perform()
            self.recover()
            if applied:
                perform()
            return aws_error(code)

        self.fault = fault

    def _intercept(self, call, perform):
        def accept_report():
            self.reports.append(call.json["taskToken"])
            return HttpReply(200, {}, b"{}")

        self.calls.append(call.operation)
        return self.fault(call, accept_report if call.operation == "SendTaskSuccess" else perform)
