"""The game's servers: they send events, collect rewards, and note what they are told."""

import json
from datetime import datetime
from functools import partial
from itertools import count

from chalicelib.core.calendar import bucharest
from chalicelib.tournament.qualifying.published import head_of
from tests.simulation.agenda import insist
from tests.simulation.events_queue import EventsQueue
from tests.simulation.feed import Feed
from tests.simulation.weather import DAY, HOUR, MINUTE

PLAYERS = [f"p{number:02}" for number in range(1, 29)]


class Game:
    def __init__(self, runtime, plan, calendar):
        self.runtime, self.plan, self.calendar = runtime, plan, calendar
        self.dice, self.faults, self.violations = runtime.faults.dice, runtime.faults, runtime.violations
        self.counted = {}
        """Events by id that must count: the Masters has said so, or they were queued in time."""
        self.late = {}
        """Events by id that were answered `late`. A correction must count them."""
        self.feed = Feed(runtime, plan, calendar)
        self.said_accepted = []
        self.paid = {}
        self.on_doubt = lambda season: None
        """Asks an operator to correct a season's standings."""
        self._queue, self._serial = EventsQueue(runtime, plan), count()

    def plan_season(self, season):
        for week in (1, 2, 3, 4):
            self._plan_week(season, week)
        self.feed.plan_season(season, PLAYERS)
        self.plan(
            self.calendar.season_end(season) + self.dice.uniform(0, 3) * HOUR, partial(self._play_on, season)
        )
        final_at = self.calendar.invitations_at(season, 10)
        last_night = self.calendar.season_end(season) - 20 * MINUTE
        for when in (last_night, final_at - self.dice.uniform(0, 30) * MINUTE):
            self.plan(when, partial(self._enqueue, [self._prize(last_night)]))
        # Results that race the standings becoming final, and one that is nearly always late.
        for when in (final_at - MINUTE, final_at, final_at + 2 * DAY):
            prizes = [self._prize(final_at - DAY)]
            self.plan(when, partial(self.post, prizes, may_be_late=True), self.runtime.sweeps.stir)

    def _play_on(self, season):
        """The next season's results begin to come. They are our word from the game."""
        if not head_of(self.runtime.system, season).final:
            self.post([self._prize(self.runtime.clock.now())])
            self.plan(self.runtime.clock.now() + 4 * HOUR, partial(self._play_on, season))
        elif self.feed.wait_was_cut_short(season):
            self.violations.append(f"season {season}'s standings became final while the game was silent")
        elif self.dice.random() < 0.6 or season % 2:
            self.plan(
                self.runtime.clock.now() + self.dice.uniform(0, 20) * HOUR, partial(self.on_doubt, season)
            )

    def count_late(self, season, events, rankings):
        self.counted |= {id_: e for id_, e in events.items() if self.calendar.season_at(e["at"]) == season}
        self.feed.rankings |= {key: ranking for key, ranking in rankings.items() if key[0] == season}

    def send_late_again(self):
        """A correction whose reply was lost may have counted them, and the answers to a repeat say so."""
        for event in list(self.late.values()):
            self.post([event], may_be_late=event["id"] not in self.counted)
        for (season, week), ranking in list(self.feed.late_rankings.items()):
            self.feed.put_ranking(season, week, ranking)

    def event(self, kind, at, player, **fields):
        return {"id": f"e{next(self._serial)}", "type": kind, "at": at, "player_id": player, **fields}

    def _prize(self, at, player=None):
        return self.event(
            "league_prize", at, player or self.dice.choice(PLAYERS), coins=self.dice.randint(1, 6) * 1000
        )

    def _plan_week(self, season, week):
        dice, start = self.dice, self.calendar.week_start(season, week)
        events = [self._prize(start + dice.randrange(160) * HOUR) for _ in range(6)]
        events += [self._prize(start + dice.randrange(160) * HOUR, p) for p in PLAYERS[week - 1 :: 4]]
        events += [
            self.event("void", e["at"], e["player_id"], target_id=e["id"]) for e in dice.sample(events, 1)
        ]
        cheat = dice.choice(PLAYERS)
        if week in (2, 3):
            events += [self.event("flag", start + 6 * DAY, cheat)]
            lifted = self.event("unflag", start + 8 * DAY, cheat)
            self.plan(lifted["at"], self._delivery(lifted["at"], [lifted]))
        if week == 1:
            events += [self.event("player", start, p, name=p, email=f"{p}@example.com") for p in PLAYERS]
        sunday = bucharest(self.calendar.monday(season, week) + 6 * DAY, 12)
        for player in dice.sample(PLAYERS, 1):
            events += [self.event("challenge_entry", sunday, player, bars=5)]
            events += [
                self.event("challenge_game", sunday + n * HOUR, player, place=dice.randint(1, 2))
                for n in (1, 2, 3)
            ]
        dice.shuffle(events)
        self.plan(sunday + 9 * HOUR, *(self._delivery(sunday + 9 * HOUR, events[n::4]) for n in range(4)))
        self.plan(sunday + 13 * HOUR, self.collect_rewards)

    def _delivery(self, when, events):
        """One may be held back for hours, and the rest may be sent twice."""
        send = self.dice.choice((self.post, self._enqueue))
        if events[0]["type"] == "league_prize" and events[1:] and self.faults.strike("late message", 0.3):
            self.plan(when + 8 * HOUR, partial(send, [events.pop(0)]))
        if self.faults.strike("doubled message", 0.2):
            self.plan(when, partial(send, events))
        if self.dice.random() < 0.2:
            self.plan(when, self.runtime.sweeps.stir)
        return partial(send, events)

    def flagged_since(self, moment):
        return {e["player_id"] for e in self.counted.values() if e["type"] == "flag" and e["at"] >= moment}

    def post(self, events, may_be_late=False):
        if self.feed.holds_back(partial(self.post, events, may_be_late=True)):
            return
        self.feed.note_sending()
        results = insist(self.runtime.request, "POST", "/v1/events", json.loads(_body(events)), host=True)
        for event, result in zip(events, results.json["results"], strict=True):
            if result["reason"] is None:
                self.counted[event["id"]] = event
            elif result["status"] == "rejected" or not may_be_late:
                self.violations.append(f"a good event was not counted: {result}")
            else:
                self.late[event["id"]] = event
            self.said_accepted += [event["id"]] * (result["status"] == "accepted")

    def _enqueue(self, events):
        if self.feed.holds_back(partial(self.post, events, may_be_late=True)):
            return
        if events[0]["type"] == "league_prize":
            season = self.calendar.season_at(events[0]["at"])
            if self.runtime.clock.now() >= self.calendar.invitations_at(season, 10):
                return  # A slow call has held the simulation up, and this is no longer in time.
        self.feed.note_sending()
        self._queue.send(_body(events))
        self.counted |= {event["id"]: event for event in events}

    def collect_rewards(self):
        cursor = ""
        while cursor is not None:
            before = set(self.paid)
            page = insist(self.runtime.request, "GET", f"/v1/rewards?limit=7{cursor}", host=True).json
            for reward in page["rewards"]:
                if reward["id"] in before:
                    self.violations.append(f"reward {reward['id']} was listed after its acknowledgement")
                if (
                    insist(self.runtime.request, "POST", f"/v1/rewards/{reward['id']}/ack", host=True).status
                    == 200
                ):
                    self.paid[reward["id"]] = reward
            cursor = page["next"] and f"&cursor={page['next']}"


def _body(events):
    return json.dumps({"events": events}, default=datetime.isoformat)
