"""The outside world: the game, the players and an operator, who note what they are told."""

from collections import defaultdict
from functools import partial

from chalicelib.core.seasons import calendar_of
from chalicelib.tables.service import open_tables
from chalicelib.tournament.finals.store import load_finals, load_weekend
from chalicelib.tournament.workflow.executions import execution_arn, status_of
from tests.simulation.agenda import Agenda, insist
from tests.simulation.faults import Down
from tests.simulation.game import PLAYERS, Game
from tests.simulation.operators import Operator
from tests.simulation.progress import Progress
from tests.simulation.weather import DAY, HOUR, MINUTE, OUTAGES, SES_REFUSALS, SLOW_SPELLS

WEEKEND_OUTAGES = 3
"""At most, in a season: there has to be a last fault."""
FAIR_WEATHER = 0.25
"""The share of seasons with no outage, in which nothing may move."""
OVERLAPS = 0.25
"""The share of weekends that an operator holds until the next season's finals are being played."""


class World:
    def __init__(self, runtime, dice):
        self.runtime, self.system, self.dice, self.faults = runtime, runtime.system, dice, runtime.faults
        self.weather, self.violations, self.now = runtime.weather, runtime.violations, runtime.clock.now
        self.calendar = calendar_of(runtime.system)
        self.agenda = Agenda(runtime)
        self.plan = self.agenda.plan
        self.operator = Operator(runtime)
        self.game, self.progress = Game(runtime, self.plan, self.calendar), Progress(self)
        self.answers = defaultdict(dict)
        """By season and player, their last reply that got a 200: an hour, {} or None for a decline."""
        self.votes = defaultdict(dict)
        self._starts_seen, self._outages_left = set(), defaultdict(lambda: WEEKEND_OUTAGES)
        self.game.on_doubt = self._correct_standings
        self._planned, self._held_before = set(), {}
        runtime.against_step = self.operator.race
        runtime.sweeps.after_each = self.progress.check

    def plan_season(self, season):
        dice, calendar = self.dice, self.calendar
        self.game.plan_season(season)
        final_at, closes_at = calendar.invitations_at(season, 10), calendar.vote_closes_at(season)
        lock_at = calendar.lock_at(season)
        any_time = calendar.season_end(season) + dice.uniform(-7, 7) * DAY
        moments = (
            final_at,
            final_at - 12 * HOUR,
            closes_at,
            closes_at + 12 * HOUR,
            lock_at + 5 * HOUR,
            lock_at,
        )
        fair_weather = dice.random() < FAIR_WEATHER
        if fair_weather:
            self._outages_left[season] = 0
        if season - 1 in self._planned and dice.random() < OVERLAPS:
            self.operator.long_holds[season - 1] = lock_at + dice.uniform(6, 32) * HOUR
            self._held_before[season - 1] = dice.randint(1, 5)
        self._planned.add(season)
        for moment in () if fair_weather else (any_time, *dice.sample(moments, 3)):
            self.weather.add_around(moment, OUTAGES)
        self.weather.add_around(dice.choice(moments), ("slow store",))
        self.plan(dice.choice((final_at - HOUR, lock_at - HOUR)), self._spoil_an_address)
        self.plan(final_at + HOUR, partial(self._read_mail, season))
        self.plan(lock_at + 2 * MINUTE, partial(self._follow_weekend, season))

    def calm_down(self):
        """The last sweeps, after the last fault."""
        self.faults.calm = True
        over_at = max(self.now(), *(spell.end for spell in self.weather.spells))
        for minutes in (1, 10, 20):
            self.plan(over_at + minutes * MINUTE, self.runtime.sweeps.run)
        self.plan(over_at + 5 * MINUTE, self.game.send_late_again)
        self.plan(over_at + HOUR, self.game.collect_rewards)
        self.agenda.run()

    def _correct_standings(self, season):
        late = dict(self.game.late), dict(self.game.feed.late_rankings)
        try:
            if self.operator.do("correct-standings", season):
                self.game.count_late(season, *late)
        finally:  # An outage can hide the reply to a correction that was made.
            roster = load_finals(self.system, season).roster
            for each in roster.uninvited if roster else ():
                if not roster.claim_of(each.player_id):
                    self.answers[season].pop(each.player_id, None)
                    self.votes[season].pop(each.player_id, None)

    def _spoil_an_address(self):
        player, refusal = self.dice.choice(PLAYERS), self.dice.choice(SES_REFUSALS)
        if len(self.faults.unsendable) < 2:  # A guard may have named its own.
            self.faults.unsendable.clear()
            self.faults.unsendable[f"{player}@example.com"] = refusal

    def _read_mail(self, season):
        """Every few hours until the lock, some of those who may answer do so, all at once."""
        roster, replies = load_finals(self.system, season).roster, []
        for claim in roster.claims if roster else ():
            unaware = f"{claim.player_id}@example.com" in self.faults.unsendable  # But for the banner.
            if claim.unanswered and self.dice.random() < (
                0.08 if unaware else 0.22 if claim.invitee else 0.5
            ):
                answer = self.dice.choice((17, 18, 19, 19, 17, 19, None)) if claim.invitee else {}
                replies.append(partial(self._answer, season, claim.player_id, answer))
            elif claim.state == "confirmed" and self.dice.random() < 0.01:
                replies.append(partial(self._answer, season, claim.player_id, None))
        if roster and len(roster.holders) > 18:
            self.violations.append(f"season {season} had {len(roster.holders)} seats held or on offer")
        if roster and season not in self.operator.reinstated and self.dice.random() < 0.15:
            replies.insert(0, partial(self.operator.reinstate, season))
        self.plan(self.now(), *replies)
        if roster and roster.waiting:
            self.plan(self.now(), partial(self.operator.postpone_if_waiting, season))
        if not (roster and roster.locked):
            self.plan(self.now() + 7 * HOUR, partial(self._read_mail, season))

    def _answer(self, season, player, answer):
        method, body = ("DELETE", None) if answer is None else ("PUT", {"hour": answer} if answer else {})
        try:
            insist(self.runtime.request, "GET", "/v1/me", player=player)
            voting = load_finals(self.system, season).roster.voting
            reply = insist(self.runtime.request, method, f"/v1/seasons/{season}/seat", body, player=player)
        except Down as down:
            down.spell.shut_players_out = True
            raise
        if reply.status == 200:
            self.answers[season][player] = answer
            if load_finals(self.system, season).roster.voting:
                self.votes[season][player] = answer
        if answer is None or not voting:
            self.runtime.sweeps.stir()

    def _follow_weekend(self, season):
        weekend, now = load_weekend(self.system, season), self.now()
        if weekend and weekend.settled:
            for suspect in sorted(self.game.flagged_since(weekend.locked_at)):
                self.operator.do("release-prize", season, player_id=suspect)
            return self.plan(now + HOUR, self.game.collect_rewards, self.game.collect_rewards)
        self.progress.check_it_will_end(season)
        again = now + (20 * MINUTE if self.weather.active or not weekend else MINUTE)
        if weekend and weekend.under_way:
            self.plan(now, partial(self._meddle, season))
        elif weekend and weekend.held:
            self.operator.end_the_hold(season)
            again = max(again, self.operator.long_holds.get(season, again))
        elif weekend and weekend.next_number and weekend.next_number >= self._held_before.get(season, 6):
            self.plan(now, partial(self.operator.hold, season))
            del self._held_before[season]
        elif weekend and weekend.next_number and (due := weekend.starts_at(weekend.next_number)) > now:
            self._threaten(season, due)
            again = min(due + self.dice.uniform(0.1, 1) * MINUTE, now + 6 * HOUR)
        return self.plan(again, partial(self._follow_weekend, season))

    def _threaten(self, season, start):
        if start in self._starts_seen:
            return
        self._starts_seen.add(start)
        if self._outages_left[season] and self.dice.random() < 0.3:
            self._outages_left[season] -= 1
            kinds = (*OUTAGES, "load balancer", "DynamoDB")
            self.weather.add_around(start, kinds, self.dice.choice((3 * HOUR, 3 * DAY)))
        for action in (self.operator.hold, self.operator.disqualify):
            if self.dice.random() < 0.05:
                self.plan(start + self.dice.uniform(-1, 0.2) * MINUTE, partial(action, season))
        if self.dice.random() < 0.25:
            self.weather.add_around(start, SLOW_SPELLS, HOUR)

    def _meddle(self, season):
        dice, weekend = self.dice, load_weekend(self.system, season)
        if not weekend.under_way or self.weather.down(*OUTAGES):
            return
        self._look_for_own_table(season, dice.choice(weekend.under_way.tables))
        if self.faults.strike("lost execution", 0.05) and status_of(self.system, weekend):
            self.faults.mishaps.append(self.now())
            self.system.client("stepfunctions").stop_execution(
                executionArn=execution_arn(self.system, weekend)
            )
        if self.runtime.fleet.tasks and self.faults.strike("engine replaced", 0.08):
            dice.choice(list(self.runtime.fleet.tasks.values())).drain()
        if dice.random() < 0.05 and not weekend.given_up:
            self.operator.restart(season, dice.choice(weekend.under_way.tables).id)
        if dice.random() < 0.02:
            self.operator.disqualify(season)
        suspects, player, now = self.operator.under_suspicion, dice.choice(weekend.humans), self.now()
        free = season not in suspects and player != self.operator.accused.get(season)
        if free and dice.random() < 0.2 and len(weekend.played) < 4:
            self.game.post(
                [self.game.event("flag", now - MINUTE, player), self.game.event("unflag", now, player)]
            )
            suspects[season] = player

    def _look_for_own_table(self, season, table):
        """Home must lead a finalist to their open table, whatever another season's finals are doing."""
        weekend = load_weekend(self.system, season)
        players = [p for p in table.seats if p in weekend.humans and p not in weekend.disqualified]
        if players and not table.outcome and table.id in [each.id for each in open_tables(self.system)]:
            with self.faults.unseen():
                shown = self.runtime.calm_request("GET", "/v1/home", player=players[0]).json["your_table"]
            if not shown or shown["id"] != table.id:
                self.violations.append(f"{players[0]} was not shown their table {table.id}")
