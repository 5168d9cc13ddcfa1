"""The operator: needed where the rules call for one, and otherwise acting at the worst moment."""

from collections import defaultdict

from chalicelib.tournament.finals.store import load_finals, load_weekend
from tests.simulation.agenda import insist
from tests.simulation.weather import DAY, MINUTE


class Operator:
    def __init__(self, runtime):
        self.runtime, self.system, self.faults = runtime, runtime.system, runtime.faults
        self.dice, self.now = runtime.faults.dice, runtime.clock.now
        self.acted_at = self.now()
        self.restarted = set()
        self.postponed_at, self.reinstated, self.accused, self.under_suspicion = {}, {}, {}, {}
        """These are by season."""
        self.disqualified = defaultdict(set)
        self.long_holds = {}
        """By season, the time until which its weekend stays on hold: into the next season's finals."""
        self._held = set()

    def do(self, action, season, **fields):
        """Whether it was obeyed."""
        event = {"action": action, "season": season, "reason": "simulated", "confirm": True, **fields}
        obeyed = "error" not in insist(self.runtime.invoke, "ops", event)
        self.faults.counts[f"operator's {action}"] += obeyed
        self.acted_at = self.now()
        return obeyed

    def race(self, step):
        """Between two calls of a step of the state machine."""
        if step["step"] == "start":
            self.hold(step["season"])
        elif step["step"] == "score" and self.dice.random() < 0.5:
            self.restart(step["season"], step["table_id"])
        elif step["step"] != "open":
            self.disqualify(step["season"])

    def postpone_if_waiting(self, season):
        roster, now = load_finals(self.system, season).roster, self.now()
        if roster.waiting and self.do("postpone", season, saturday=str(roster.saturday + 7 * DAY)):
            self.postponed_at[season] = now

    def reinstate(self, season):
        roster = load_finals(self.system, season).roster
        lost = [claim.player_id for claim in roster.claims if not claim.holds_seat]
        if lost and not roster.voting:
            self.do("reinstate", season, player_id=self.reinstated.setdefault(season, self.dice.choice(lost)))

    def hold(self, season):
        if season not in self._held:
            self._held.add(season)
            self.do("hold", season)

    def end_the_hold(self, season):
        weekend = load_weekend(self.system, season)
        if self.now() < self.long_holds.get(season, self.now()):
            self.acted_at = self.now()
        elif weekend.held and weekend.delay.cause == "operator" and season not in self.long_holds:
            to = self.now().replace(microsecond=0) + self.dice.choice((16, 20, 90, 900)) * MINUTE
            self.do("reschedule", season, to=to.isoformat())
        elif weekend.held:
            self.do("abandon" if weekend.played else "cancel", season)

    def disqualify(self, season):
        humans = [
            p for p in load_weekend(self.system, season).humans if p != self.under_suspicion.get(season)
        ]
        player = self.accused.setdefault(season, self.dice.choice(humans))
        if not self.disqualified[season] and self.do("disqualify", season, player_id=player):
            self.disqualified[season].add(player)

    def restart(self, season, table_id):
        if self.do("restart-table", season, table_id=table_id):
            self.restarted.add(table_id)
