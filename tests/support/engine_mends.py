"""Ways to take out one of the engine's safeguards, to show that the simulation notices."""

from chalicelib.engine.reachability import ReachabilityCheck
from chalicelib.engine.table_runner import TableRunner
from chalicelib.tables.clocks import STALL
from chalicelib.tables.entries import Called


def without_holding_back(patch):
    """An engine that has lost time calls the roll, whatever the log says."""
    play = TableRunner.play

    def calling_the_roll(runner):
        now, number = runner.clock.now(), runner.table.number

        def roll_call(table):
            just_called = table.number > number and table.last.kind == "interrupted"
            return None if just_called else Called(kind="interrupted", at=runner._now(table))

        if now - getattr(runner, "served_at", now) > STALL:
            runner._append(roll_call)
        runner.served_at = now
        return play(runner)

    patch.setattr(TableRunner, "play", calling_the_roll)


def without_reachability_checks(patch):
    patch.setattr(ReachabilityCheck, "_answers", lambda check, began: True)
