"""Nothing waits without a cause that the simulation knows of. Checked after every sweep."""

from datetime import timedelta

from chalicelib.tables.service import load_table
from chalicelib.tournament.advance import open_seasons
from chalicelib.tournament.finals.store import load_finals, load_weekend
from tests.simulation.weather import DAY, HOUR, MINUTE, OUTAGES

LONGEST_PAUSE = 10 * MINUTE
"""At a table. Its wait for players is 3 minutes, and an engine's death can bring another."""
SLACK = 45 * MINUTE
"""For mail that single faults have held up."""


class Progress:
    def __init__(self, world):
        self.system, self.weather, self.faults = world.system, world.weather, world.faults
        self.calendar, self.now, self.violations = world.calendar, world.now, world.violations
        self._finalists, self._operator = world.runtime.finalists, world.operator
        self._fleet, self._delays = world.runtime.fleet, {}

    def check(self):
        for season in open_seasons(self.system)[:-1]:
            weekend = load_weekend(self.system, season)
            found = self._of_weekend(weekend) if weekend else self._of_roster(season)
            self.violations += (f"season {season}: {wrong}" for wrong in found)
        self.violations += self._of_tables()

    def check_it_will_end(self, season):
        """An outage can move what is left to the next weekend, and no further."""
        lock_at, now = self.calendar.lock_at(season), self.now()
        roster = load_finals(self.system, season).roster
        faults = [spell.end for spell in self.weather.struck_between(lock_at, now)]
        if now > max([roster.locks_at if roster else lock_at, self._operator.acted_at, *faults]) + 9 * DAY:
            self.violations.append(f"season {season} did not finish after the last fault")

    def _of_roster(self, season):
        roster, now = load_finals(self.system, season).roster, self.now()
        if not roster or roster.postponed:
            return
        closes_at = self.calendar.vote_closes_at(season) + self._lost_since(self.calendar.season_end(season))
        if roster.waiting and closes_at + SLACK < roster.locks_at:
            yield "the vote waits for an operator, though there was time for it"
        elif roster.voting and not roster.waiting and now > closes_at + SLACK:
            yield "the vote was held open for longer than we were down"
        for offer in (claim for claim in roster.claims if claim.state == "offered"):
            if now > offer.since + 12 * HOUR + self._lost_since(offer.since) + SLACK:
                yield f"{offer.player_id}'s offer held up the reserves for longer than we were down"

    def _lost_since(self, moment):
        """The most that outages can have cost: each one's length, and the hour that the seal waits."""
        spells = self.weather.struck_between(moment, self.now(), OUTAGES)
        return sum((spell.end - spell.start + HOUR for spell in spells), timedelta())

    def _of_weekend(self, weekend):
        now, (known, since) = self.now(), self._delays.get(weekend.season, (None, None))
        if not weekend.delay or weekend.delay == known or weekend.delay.cause == "operator":
            return
        self._delays[weekend.season] = weekend.delay, now
        lately = max(now - 20 * MINUTE, since or now - DAY)
        if not (self.weather.struck_between(lately, now) or any(at >= lately for at in self.faults.mishaps)):
            yield f"a round was put off at {now}, with no fault of ours to cause it"
        if (
            weekend.held
            and weekend.season not in self._operator.long_holds
            and now < self.calendar.lock_at(weekend.season + 1) - 14 * DAY
        ):
            yield "the weekend waits for an operator, though there is a free weekend for it"

    def _of_tables(self):
        now = self.now()
        for table in (load_table(self.system, table_id) for table_id in self._finalists.called):
            # An engine that cannot read the list may never have heard of a table.
            kinds = OUTAGES if table.moves else (*OUTAGES, "throttled list")
            stuck = not (table.done or table.paused) and now > table.moved_at + LONGEST_PAUSE
            # Each new engine gives a missing player the whole wait, so one of them must outlast that.
            stuck &= self._fleet.one_served_throughout(now - LONGEST_PAUSE / 2, now)
            if stuck and not self.weather.struck_between(now - LONGEST_PAUSE, now, kinds):
                yield f"table {table.id} has a healthy engine, and no move since {table.moved_at}"
