"""The game's feed around a season's end: it stalls, lags and comes back, and it may send rankings."""

from functools import partial

from chalicelib.tournament.qualifying.published import head_of
from tests.simulation.agenda import insist
from tests.simulation.weather import HOUR, MINUTE

LAG = 50 * MINUTE
"""After a stall, the game takes up to this long to send what it has held back."""


class Feed:
    def __init__(self, runtime, plan, calendar):
        self.runtime, self.plan, self.calendar = runtime, plan, calendar
        self.faults, self.dice, self.now = runtime.faults, runtime.faults.dice, runtime.clock.now
        self.rankings = {}
        """By season and week, the game's own ranking that must count."""
        self.late_rankings = {}
        self.ready_at = {}
        """By season, the earliest moment at which we can have heard all that its standings wait for."""
        self._stalls, self._unfinished = [], set()
        runtime.clock.set_quiet(True)

    def plan_season(self, season, players):
        ends_at = self.calendar.season_end(season)
        # Any two seasons in a row have a stall, so that every run of the usual length tries one.
        if self.faults.strike("stalled feed", 1 if season % 2 else 0.6):
            start = ends_at + self.dice.uniform(-30, 10) * HOUR
            self._stalls.append((start, max(start + HOUR, ends_at + self.dice.uniform(0, 20) * HOUR)))
        if self.faults.strike("season of rankings", 0.4):
            for week in (1, 2, 3, 4):
                week_end = self.calendar.week_end(season, week)
                for as_of in (week_end - 12 * HOUR, week_end + self.dice.uniform(0, 12) * HOUR):
                    ranking = self._ranking(players, as_of, final=as_of >= week_end)
                    self.plan(as_of, partial(self.put_ranking, season, week, ranking))

    def holds_back(self, deed):
        """During a stall, the deed is put off until the feed is back."""
        for start, end in self._stalls:
            if start <= self.now() < end:
                self.plan(end + self.dice.random() * LAG, deed)
                return True
        return False

    def note_sending(self):
        self.ready_at.setdefault(self.calendar.season_at(self.now()) - 1, self.now())
        if self.now().weekday() in (6, 0, 1):
            self.runtime.sweeps.stir()

    def put_ranking(self, season, week, ranking):
        if self.holds_back(partial(self.put_ranking, season, week, ranking)):
            return
        self.note_sending()
        if ranking["final"] and (season, week) in self._unfinished and season in self.ready_at:
            self._unfinished.remove((season, week))
            self.ready_at[season] = self.now()
        body = ranking | {"as_of": ranking["as_of"].isoformat()}
        path = f"/v1/weeks/{self.calendar.monday(season, week)}"
        status = insist(self.runtime.request, "PUT", path, body, host=True).json["status"]
        if status == "late":
            self.late_rankings[season, week] = ranking
        elif status != "outdated":
            self.rankings[season, week] = ranking
            if not ranking["final"] and week == 4 and self.now() < self.calendar.season_end(season):
                self._unfinished.add((season, week))

    def wait_was_cut_short(self, season):
        """Call this before any correction, which moves `as_of`."""
        head = head_of(self.runtime.system, season)
        ready_at = self.ready_at.get(season)
        return head.final and (
            ready_at is None or head.as_of < ready_at + HOUR or (season, 4) in self._unfinished
        )

    def _ranking(self, players, as_of, final):
        """It has many ties, in an order of the game's own."""
        coins = sorted((self.dice.randint(1, 6) * 1000 for _ in range(22)), reverse=True)
        rows = zip(self.dice.sample(players, len(coins)), coins, strict=True)
        return {
            "as_of": as_of,
            "final": final,
            "ranking": [{"player_id": p, "coins": won} for p, won in rows],
        }
