"""One short table in an emulated account, with a hand on its clock and its AWS calls."""

import json
from datetime import timedelta

from chalicelib.local.loopback import HttpReply
from chalicelib.tables import service, store
from chalicelib.whist.cards import shuffle_deal
from tests.support.table_scene import seats


def aws_error(code):
    return HttpReply(400, {}, json.dumps({"__type": code, "message": "injected"}).encode())


def shorten_games(monkeypatch, *sizes):
    monkeypatch.setattr(
        service, "shuffle_game", lambda players, rng: [shuffle_deal(players, size, rng) for size in sizes]
    )


class Rig:
    def __init__(self, account):
        self.account = account
        self.system = account.system
        self.calls = []
        self.reports = []
        self.fault = lambda call, perform: perform()
        account.emulators.interceptors.append(self._intercept)

    def open(self, kinds="hhbb", table_id="t", token="token"):
        service.open_table(self.system, table_id, season=3, round=1, seats=seats(kinds), task_token=token)

    @property
    def table(self):
        return self.log[-1]

    @property
    def log(self):
        return list(store.follow(self.system.store, "t", None))

    def jump(self, seconds):
        self.account.clock.move_to(self.system.now() + timedelta(seconds=seconds))

    def run(self, seconds, *engines):
        """Time passes as it does for engines that are up."""
        for _ in range(seconds // 2):
            self.jump(2)
            for engine in engines:
                engine.step(look=True)

    def fail(self, operation, code="AccessDeniedException", *, applied=False):
        """The next such call fails."""

        def fault(call, perform):
            if call.operation != operation:
                return perform()
            self.fault = lambda call, perform: perform()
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
