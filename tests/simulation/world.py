"""The outside world: the game's servers, the players and an operator, who note what they are told."""

import heapq
import json
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import count

from chalicelib.core.calendar import bucharest
from chalicelib.core.seasons import calendar_of
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.roster.store import load_roster
from chalicelib.tournament.workflow.executions import execution_arn, status_of
from chalicelib.whist.bots.quick_bot import quick_move

PLAYERS = [f"p{number:02}" for number in range(1, 31)]
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
TRIES = 20


class World:
    def __init__(self, runtime, dice):
        self.runtime, self.system, self.dice, self.faults = runtime, runtime.system, dice, runtime.faults
        self.calendar = calendar_of(runtime.system)
        self.violations = runtime.violations
        self.counted = {}
        """Events by id that the Masters has said it counts."""
        self.said_accepted = []
        self.answers = defaultdict(dict)
        """By season and player, their last reply that got a 200: an hour, {} or None for a decline."""
        self.votes = defaultdict(dict)
        self.moves = []
        self.paid = {}
        self.under_suspicion = {}
        self.restarted = set()
        runtime.against_scoring = self._restart
        self._plans, self._serial = [], count()

    def plan(self, when, *deeds):
        """Deeds planned together race each other."""
        heapq.heappush(self._plans, (when, next(self._serial), deeds))

    def run(self):
        while self._plans and not self.violations:
            when, _, deeds = heapq.heappop(self._plans)
            self.runtime.run_until(when, sweep=False)
            self.faults.rivals += deeds
            while self.faults.rivals:
                self.faults.rivals.pop(0)()

    def insist(self, call, *arguments, **who):
        """Callers try again until they have an answer."""
        for _ in range(TRIES):
            with suppress(Exception):
                return call(*arguments, **who)
        raise AssertionError(f"no answer in {TRIES} tries to {arguments[:2]}")

    def plan_season(self, season):
        for week in (1, 2, 3, 4):
            self._plan_week(season, week)
        final_at = self.calendar.invitations_at(season, 10)
        # Results that race the standings becoming final, and one that is surely late.
        for when in (final_at - MINUTE, final_at + MINUTE, final_at + 2 * DAY):
            self.plan(when, partial(self._post, [self._prize(final_at - DAY)]), self._sweep)
        outage = self.calendar.season_end(season) + self.dice.uniform(-0.5, 5) * DAY
        self.plan(outage, partial(self._lose_schedules, self.dice.uniform(1, 24) * HOUR))
        self.plan(final_at + HOUR, partial(self._read_mail, season))
        self.plan(self.calendar.lock_at(season) + 2 * HOUR, partial(self._follow_weekend, season))

    def _event(self, kind, at, player, **fields):
        return {"id": f"e{next(self._serial)}", "type": kind, "at": at, "player_id": player, **fields}

    def _prize(self, at):
        return self._event(
            "league_prize", at, self.dice.choice(PLAYERS), coins=self.dice.randint(1, 6) * 1000
        )

    def _plan_week(self, season, week):
        dice, start = self.dice, self.calendar.week_start(season, week)
        events = [self._prize(start + dice.randrange(160) * HOUR) for _ in range(32)]
        events += [
            self._event("void", e["at"], e["player_id"], target_id=e["id"]) for e in dice.sample(events, 3)
        ]
        cheat = dice.choice(PLAYERS)
        if week in (2, 3):
            events += [self._event("flag", start + 6 * DAY, cheat)]
            lifted = self._event("unflag", start + 8 * DAY, cheat)
            self.plan(lifted["at"], partial(self._deliver, [lifted]))
        if week == 1:
            events += [self._event("player", start, p, name=p, email=f"{p}@example.com") for p in PLAYERS]
        sunday = bucharest(self.calendar.monday(season, week) + 6 * DAY, 12)
        for player in dice.sample(PLAYERS, 2):
            events += [self._event("challenge_entry", sunday, player, bars=5)]
            events += [
                self._event("challenge_game", sunday + n * HOUR, player, place=dice.randint(1, 2))
                for n in (1, 2, 3)
            ]
        dice.shuffle(events)
        self.plan(sunday + 9 * HOUR, *(partial(self._deliver, events[n::8]) for n in range(8)))
        self.plan(sunday + 13 * HOUR, self.collect_rewards)

    def _deliver(self, events):
        send = self.dice.choice((self._post, self._enqueue))
        if events[0]["type"] == "league_prize" and self.faults.strike("late message", 0.3):
            self.plan(self.system.now() + 8 * HOUR, partial(send, [events.pop(0)]))
        for _ in range(1 + self.faults.strike("doubled message", 0.2)):
            send(events)

    def _post(self, events):
        body = json.loads(json.dumps({"events": events}, default=datetime.isoformat))
        results = self.insist(self.runtime.request, "POST", "/v1/events", body, host=True).json["results"]
        for event, result in zip(events, results, strict=True):
            if result["status"] == "rejected":
                self.violations.append(f"a good event was rejected: {result}")
            elif result["reason"] is None:
                self.counted[event["id"]] = event
            self.said_accepted += [event["id"]] * (result["status"] == "accepted")

    def _enqueue(self, events):
        """SQS hands a message out until a call has returned without naming it as failed."""
        waiting = {event["id"]: json.dumps(event, default=datetime.isoformat) for event in events}
        for _ in range(TRIES):
            handed = [key for key in waiting if not self.faults.strike("lost message", 0.05)]
            records = [{"messageId": key, "body": waiting[key]} for key in handed]
            reply = self.insist(self.runtime.invoke, "intake", {"Records": records})
            failed = {failure["itemIdentifier"] for failure in reply["batchItemFailures"]}
            waiting = {key: body for key, body in waiting.items() if key in failed or key not in handed}
            if not waiting:
                self.counted |= {event["id"]: event for event in events}
                return
        self.violations.append(f"messages ended as dead letters: {list(waiting)}")

    def _sweep(self):
        with suppress(Exception):
            self.runtime.invoke("advance", {})

    def _lose_schedules(self, duration):
        self.runtime.schedules_lost_until = self.system.now() + duration
        self.system.wake_at(self.runtime.schedules_lost_until)

    def _read_mail(self, season):
        """Every few hours until the lock, some of those who may answer do so, all at once."""
        roster, now, replies = load_roster(self.system, season), self.system.now(), []
        for claim in roster.claims if roster else ():
            if claim.unanswered and self.dice.random() < (0.22 if claim.invitee else 0.4):
                answer = self.dice.choice((17, 18, 19, 19, 17, 19, None)) if claim.invitee else {}
                replies.append(partial(self._answer, season, claim.player_id, answer))
            elif claim.state == "confirmed" and self.dice.random() < 0.01:
                replies.append(partial(self._answer, season, claim.player_id, None))
        if roster and len(roster.holders) > 18:
            self.violations.append(f"season {season} had {len(roster.holders)} seats held or on offer")
        self.faults.rivals += replies
        if now < self.calendar.lock_at(season):
            self.plan(now + 7 * HOUR, partial(self._read_mail, season))

    def _answer(self, season, player, answer):
        method, body = ("DELETE", None) if answer is None else ("PUT", {"hour": answer} if answer else {})
        reply = self.insist(self.runtime.request, method, f"/v1/seasons/{season}/seat", body, player=player)
        if reply.status == 200:
            self.answers[season][player] = answer
            if load_roster(self.system, season).voting:
                self.votes[season][player] = answer

    def _follow_weekend(self, season):
        weekend, now = load_weekend(self.system, season), self.system.now()
        if now > self.calendar.lock_at(season) + 3 * DAY:
            return self.violations.append(f"season {season}'s weekend never ended")
        if weekend and weekend.settled:
            if season in self.under_suspicion:
                self._operate("release-prize", season=season, player_id=self.under_suspicion[season])
            return self.plan(now + HOUR, self.collect_rewards, self.collect_rewards)
        again = now + 25 * MINUTE
        if weekend and weekend.under_way:
            self._meddle(weekend)
        elif weekend and weekend.next_number:
            again = max(now, weekend.starts_at(weekend.next_number)) + 5 * MINUTE
        return self.plan(again, partial(self._follow_weekend, season))

    def _meddle(self, weekend):
        dice, season = self.dice, weekend.season
        for table in self.runtime.engine.tables.values():
            with suppress(Exception):
                self.runtime.exposed("engine", partial(self._make_a_move, table), lambda: None)
        if self.faults.strike("lost execution", 0.12) and status_of(self.system, weekend):
            self.system.client("stepfunctions").stop_execution(
                executionArn=execution_arn(self.system, weekend)
            )
        if dice.random() < 0.08 and not weekend.given_up:
            self._restart(season, dice.choice(weekend.under_way.tables).id)
        if dice.random() < 0.2 and season not in self.under_suspicion:
            player = self.under_suspicion[season] = dice.choice(weekend.humans)
            now = self.system.now()
            self._post([self._event("flag", now - MINUTE, player), self._event("unflag", now, player)])

    def _make_a_move(self, table):
        engine, seat = self.runtime.engine, table.game.turn
        if table.playing and not table.seats[seat].bot:
            player, move = table.seats[seat].player_id, quick_move(table.game.view(seat))
            engine.join(table.id, player)
            engine.move(table.id, player, move)
            self.moves.append((table.id, table.turn_number, seat, move))
            engine.leave(table.id, player)

    def _restart(self, season, table_id):
        if "error" not in self._operate("restart-table", season=season, table_id=table_id):
            self.restarted.add(table_id)

    def _operate(self, action, **fields):
        return self.insist(
            self.runtime.invoke, "ops", {"action": action, "reason": "simulated", "confirm": True, **fields}
        )

    def collect_rewards(self):
        cursor = ""
        while cursor is not None:
            before = set(self.paid)
            page = self.insist(self.runtime.request, "GET", f"/v1/rewards?limit=7{cursor}", host=True).json
            for reward in page["rewards"]:
                if reward["id"] in before:
                    self.violations.append(f"reward {reward['id']} was listed after its acknowledgement")
                if (
                    self.insist(
                        self.runtime.request, "POST", f"/v1/rewards/{reward['id']}/ack", host=True
                    ).status
                    == 200
                ):
                    self.paid[reward["id"]] = reward
            cursor = page["next"] and f"&cursor={page['next']}"
