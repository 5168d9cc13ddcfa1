"""Season 3's finals, with players who answer at random and an operator who interferes at random."""

from datetime import datetime, timedelta
from itertools import count

from chalicelib.local.sandbox import opened
from chalicelib.tournament.finals.store import load_finals
from tests.support.inboxes import Inboxes

PLAYERS = [f"p{number:02}" for number in range(1, 24)]
"""They finish in this order, except that the last is flagged and so left out."""
MINUTE = timedelta(minutes=1)


class RandomSeason:
    """A subclass overrides `see`, which is called whenever `screens` has been read again."""

    def __init__(self, masters, dice, locale="en"):
        self.masters, self.dice, self.ids = masters, dice, count()
        self.inboxes = Inboxes(masters.runtime.account)
        self.last_mail, self._mails_read = {}, 0
        self.changes = 0
        """How many times an operator has changed something that can overturn a result."""
        self.next_finals_cancelled = False
        masters.clock.move_to(masters.at(-6, 20))
        masters.sign_up(PLAYERS)
        self.tell("player", *PLAYERS, locale=locale)
        self.tell("challenge_win", *PLAYERS)
        self.tell("league_prize", PLAYERS[-1], coins=100)
        masters.run_to(-5, 9)
        self.tell("flag", PLAYERS[-1])
        self.tell("challenge_win", *PLAYERS[16:])  # These lead season 4.

    def play(self):
        self.look()
        self.masters.run_to(-5, 10)
        self.look()
        for _ in range(24):
            weekend = self.masters.weekend
            if (weekend and weekend.settled) or self.masters.clock.now() > self.masters.at(20):
                break
            self.answer()
            if weekend and weekend.under_way and self.dice.random() < 0.8:
                self.let_one_table_overrun(weekend.under_way)
            if self.dice.random() < 0.6:
                self.meddle()
                self.look()
            self.wait()
        for player in PLAYERS:
            if (self.cards[player]["result"] or {}).get("prize_state") == "held":
                self.operate(self.dice.choice(("release-prize", "void-prize")), season=3, player_id=player)
        self.look()

    def play_rare_cases(self):
        """These take several steps in the right order, which the dice seldom give."""

        def step(action, player=None, **fields):
            assert self.operate(action, **{"season": 3} | fields | ({"player_id": player} if player else {}))
            self.look()

        self.masters.run_to(-5, 10)
        self.reply("PUT", *PLAYERS[:18])
        step("postpone", season=4, saturday="2026-05-09")
        step("withdraw", "p20")
        step("reinstate", "p22")
        step("reinstate", "p21")
        self.tell("flag", "p17")
        self.reply("DELETE", "p18")
        step("postpone", saturday="2026-04-11")
        self.reply("PUT", "p18")
        step("extend-deadline", to="2026-04-08T22:30")
        self.tell("unflag", "p17")
        self.next_finals_cancelled = True
        step("cancel", season=4)
        self.masters.run_to(4, 23)
        self.tell("flag", "p05", "p22")
        self.masters.run_to(4, 23, 5)
        step("extend-deadline", "p21", to="2026-04-09T15:00")
        self.reply("PUT", "p21")
        step("reinstate", "p20")
        for minutes in (0, 80):
            self.let_one_table_overrun(self.masters.run_to(7, 18, minutes).under_way)
            self.masters.run_to(7, 19, minutes)
            self.look()
        step("abandon")
        self.masters.run_to(7, 22)
        self.look()

    def play_corrections(self):
        """The standings are held, and then corrected twice: for a flag that is lifted, and for a new one."""
        in_time = (self.masters.clock.now() + MINUTE).isoformat()
        assert self.operate("hold-standings", season=3)
        self.masters.run_to(-5, 11)
        self.look()
        assert self.operate("release-standings", season=3)
        self.look()
        for action, player in (("flag", PLAYERS[0]), ("unflag", PLAYERS[-1])):
            assert self.operate(action, player_id=player, at=in_time)
            assert self.operate("correct-standings", season=3)
            self.look()

    def reply(self, method, *players):
        for player in players:
            assert (
                self.masters.runtime.request(method, "/v1/seasons/3/seat", {"hour": 18}, player=player).status
                == 200
            )
        self.look()

    def see(self):
        pass

    def get(self, path, player, language="en"):
        return self.masters.runtime.request("GET", f"{path}lang={language}", player=player).json

    def look(self):
        self.masters.runtime.run_until(self.masters.clock.now())
        self.screens = {player: self.get("/v1/me?", player) for player in PLAYERS}
        self.cards = {player: screen["seat"] for player, screen in self.screens.items()}
        for mail in map(opened, self.masters.runtime.account.sent_mail()[self._mails_read :]):
            self.last_mail[mail["to"].partition("@")[0]] = mail
            self._mails_read += 1
        self.see()

    def tell(self, kind, *players, **fields):
        self.masters.send(
            *({"id": f"x{next(self.ids)}", "type": kind, "player_id": player, **fields} for player in players)
        )

    def operate(self, action, **fields):
        reply = self.masters.runtime.invoke(
            "ops", {"action": action, "reason": "dice", "confirm": True, **fields}
        )
        return reply.get("outcome") == "done"

    def answer(self):
        answered = False
        for player, card in self.cards.items():
            keenness = 0.6 if card["state"] in ("invited", "offered") else 0.03
            if card["choices"] and self.dice.random() < keenness:
                weights = [1 if choice["action"] == "decline" else 5 for choice in card["choices"]]
                [choice] = self.dice.choices(card["choices"], weights)
                reply = self.masters.runtime.request(
                    choice["method"], choice["path"], choice["body"], player=player
                )
                assert reply.status == 200, (player, choice, reply.json)
                answered = True
        if answered:
            self.look()

    def let_one_table_overrun(self, current):
        slow = self.dice.choice(current.unscored)
        if len(current.tables) > 1 and self.operate("pause-table", table_id=slow):
            self.masters.runtime.run_until(self.masters.clock.now() + 15 * MINUTE)
            self.operate("resume-table", table_id=slow)
            self.look()

    def meddle(self):
        dice, weekend, now = self.dice, self.masters.weekend, self.masters.clock.now()
        roster, player = load_finals(self.masters.system, 3).roster, dice.choice(PLAYERS)
        seatless = [each for each in PLAYERS if self.cards[each]["state"] not in ("invited", "confirmed")]
        later = (now + dice.choice((20, 200, 1500)) * MINUTE).replace(second=0, microsecond=0).isoformat()
        at_any_time = [("postpone", {"saturday": str(roster.saturday + timedelta(weeks=1))}), ("flag", {})]
        before_the_lock = [
            *[("withdraw", {"player_id": player}), ("reinstate", {"player_id": dice.choice(seatless)})] * 3,
            *[("flag", {})] * 2,
            ("extend-deadline", {"to": (roster.vote_closes_at + 300 * MINUTE).isoformat()}),
            ("outage", {}),
        ]
        after_the_lock = [
            *[("disqualify", {"player_id": player}), ("reschedule", {"to": later})] * 2,
            ("replay-round", {"round": len(weekend.played) if weekend else 1}),
            ("hold", {}),
            ("outage", {}),
        ]
        if dice.random() < 0.15:
            at_any_time += [("cancel", {}), ("abandon", {})]
        if dice.random() < 0.1:
            self.next_finals_cancelled |= self.operate("cancel", season=4)
        action, fields = dice.choice([*at_any_time, *(after_the_lock if weekend else before_the_lock)])
        if action == "flag":
            self.tell(dice.choice(("flag", "flag", "unflag")), dice.choice((player, dice.choice(seatless))))
        elif action == "outage":
            self.masters.runtime.be_down_until(datetime.fromisoformat(later))
        elif self.operate(action, season=3, **fields):
            self.changes += 1

    def wait(self):
        """Go to just before, or just after, the next moment that anyone was told of."""
        now = self.masters.clock.now()
        moments = [datetime.fromisoformat(card["next"]["at"]) for card in self.cards.values() if card["next"]]
        moment = min([*moments, now + timedelta(days=2)]) + self.dice.choice((-30, 0, 0, 1)) * MINUTE
        self.masters.runtime.run_until(max(moment, now + 5 * MINUTE))
        self.look()
        return moments
