"""The humans at the tables. They connect, play, idle, drop and come back, or never turn up."""

from collections import defaultdict
from contextlib import suppress

from chalicelib.core.errors import Refusal
from chalicelib.tables.service import open_tables
from chalicelib.whist.bots.quick_bot import quick_move
from tests.simulation.weather import API_DOWN, SECOND

HABITS = ("prompt",) * 28 + ("dropping",) * 4 + ("idle",) * 3 + ("absent",) * 2


class Finalists:
    def __init__(self, runtime):
        self.runtime, self.dice, self.now = runtime, runtime.faults.dice, runtime.clock.now
        self.threads, self.weather = runtime.threads, runtime.weather
        self.moves = []
        """Each that was acknowledged: its table, turn, seat and the move."""
        self.connected_at = defaultdict(list)
        """By table and seat, moments at which its player was connected."""
        self.called = {}
        """By id, the listing of each table that is open."""

    def come_to_new_tables(self):
        before = self.called
        self.called = {table.id: before.get(table.id, table) for table in open_tables(self.runtime.system)}
        for table in (table for table in self.called.values() if table.id not in before):
            for seat in (index for index, seat in enumerate(table.seats) if not seat.bot):
                if (habit := self.dice.choice(HABITS)) != "absent":
                    self.threads.start(Visit(self, table, seat, habit).run)


class Visit:
    def __init__(self, finalists, listed, seat, habit):
        self.all, self.listed, self.seat, self.habit = finalists, listed, seat, habit
        self.dice, self.now, self.weather = finalists.dice, finalists.now, finalists.weather
        self.wait, self.task, self.runner = finalists.threads.wait, None, None
        self.spoilt_turn = 0
        """The latest of which the player did not see the start, or in which a move of theirs was lost."""

    def over(self):
        return self.all.called.get(self.listed.id) is not self.listed or (
            self.runner and self.runner.table.done
        )

    def cut_off(self):
        return not self.task.serving or self.weather.down("load balancer") or self.over()

    def run(self):
        self.wait(self.over, self.now() + self.dice.uniform(0, 15) * SECOND)
        while not self.over():
            # Only the API can say where the table is.
            spell = self.weather.down("load balancer", "DynamoDB", *(() if self.runner else API_DOWN))
            away = self.dice.uniform(1, 3)
            if not spell and (tasks := self.all.runtime.fleet.behind_the_balancer()):
                self.task = self.dice.choice(tasks)
                with suppress(Exception):
                    away = self._stay() or away
            self.wait(self.over, (spell.end if spell else self.now()) + away * SECOND)

    def _stay(self):
        """For as long as one connection lasts. Says for how many seconds the player drops it, if they do."""
        runner = self.runner = self.task.call(self.task.engine.runner, self.listed.id)
        connection = self.task.call(runner.join, runner.seat_of(self.listed.seats[self.seat].player_id))
        self.spoilt_turn, played, away = runner.table.turn_number, 0, None
        while not away:
            self.all.connected_at[self.listed.id, self.seat].append(self.now())
            self.wait(lambda played=played: self.cut_off() or self._has_a_choice(played))
            if self.cut_off():
                break
            if self.habit == "dropping" and self.dice.random() < 0.5:
                self.all.runtime.faults.counts["dropped player"] += 1
                away = self.dice.choice((2, 10, 30))
            elif self.habit == "idle":
                played = runner.table.turn_number
            else:
                self._move(connection, runner.table)
        self.all.connected_at[self.listed.id, self.seat].append(self.now())
        self.task.call(runner.leave, self.seat, connection)
        return away

    def _has_a_choice(self, played):
        table = self.runner.table
        on_turn = table.playing and table.game.turn == self.seat and table.turn_number > played
        return on_turn and len(table.game.deal.hands[self.seat]) > 1

    def _move(self, connection, table):
        turn, move = table.turn_number, quick_move(table.game.view(self.seat))
        thought = self.dice.choice((0.5, 0.5, 1, 1, 2, 2, 3, 17))
        self.wait(self.cut_off, self.now() + thought * SECOND)
        if self.cut_off():
            return
        try:
            self.task.call(self.runner.move, self.seat, connection, turn, move)
            self.all.moves.append((table.id, turn, self.seat, move))
        except Refusal as refusal:
            if refusal.code == "replaced":
                raise
            made = self.runner.table.moves[turn - 1 : turn]
            if made and made[0].cause == "timeout" and turn > self.spoilt_turn:
                self.all.runtime.violations.append(
                    f"move {turn} at {table.id} timed out in {thought} seconds"
                )
            self.spoilt_turn = self.runner.table.turn_number  # Their next may have begun while they thought.
        except Exception:
            self.spoilt_turn = turn
            if spell := self.weather.down("DynamoDB"):
                self.wait(self.cut_off, spell.end)
