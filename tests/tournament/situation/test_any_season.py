"""In random weeks and weekends, what each player is shown and sent is what then happens to them.

`SEASONS=50 pytest` on this file plays more of them.
"""

import os
from datetime import datetime, timedelta
from itertools import count
from random import Random

import pytest

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.store import load_finals
from tests.support.inboxes import Inboxes
from tests.support.weekends import deployment, short_games

PLAYERS = [f"p{number:02}" for number in range(1, 23)]
MINUTE = timedelta(minutes=1)
VOTING = {"invitation", "reminder", "extension", "postponement"}
LAST_MAIL = {
    "invited": VOTING,
    "offered": {"offer"},
    "confirmed": {*VOTING, "start", "today"},
    "playing": {"start", "today"},
    "declined": {*VOTING, "removal", "hold"},
    "expired": {"expiry"},
    "removed": {"removal"},
    "cancelled": {"cancellation"},
    "out": {"elimination"},
    "finished": {"result"},
    "reserve": {None, "reinstatement"},
    "none": {None, "reinstatement"},
}
HAS_BANNER = {"invited", "offered", "confirmed", "playing", "out", "finished", "removed", "cancelled"}


class Season:
    def __init__(self, masters, dice):
        self.masters, self.dice, self.ids = masters, dice, count()
        self.inboxes = Inboxes(masters.runtime.account)
        masters.clock.move_to(masters.at(-6, 20))
        masters.sign_up(PLAYERS)
        for player in PLAYERS:
            self.tell("challenge_win", player)
        masters.run_to(-5, 10)
        self.look()

    def tell(self, kind, player):
        self.masters.send({"id": f"e{next(self.ids)}", "type": kind, "player_id": player})

    def look(self):
        request, now = self.masters.runtime.request, self.masters.clock.now()
        self.masters.runtime.run_until(now)
        self.cards = {player: request("GET", "/v1/me", player=player).json["seat"] for player in PLAYERS}
        for player in self.dice.sample(PLAYERS, 4):
            self._check_banner(self.cards[player], request("GET", "/v1/home", player=player).json["banner"])
        for player, card in self.cards.items():
            self._check_mail(player, card, now)

    def _check_banner(self, card, banner):
        assert bool(banner) == (card["state"] in HAS_BANNER or card["reason"] == "reinstated"), card
        assert not banner or [banner[key] for key in ("code", "text")] == [card["state"], card["text"]]

    def _check_mail(self, player, card, now):
        kinds, state = self.inboxes.kinds[player], card["state"]
        if "This round plays on" in card["text"]:
            return  # A hold is mailed when the round ends, so that nobody leaves their table for it.
        on_hold = "Your place is safe" in card["text"]
        assert (kinds or [None])[-1] in ({"hold"} if on_hold else LAST_MAIL[state]), (player, card, kinds)
        if state in ("invited", "offered") and card["deadline"]:
            deadline = Words("en").moment(datetime.fromisoformat(card["deadline"]), BUCHAREST)
            assert deadline in self.inboxes.texts[player][-1], (player, card)
        ahead = [start for start in self.inboxes.calendar(player) if start > now]
        days = {number > 2: at for number, at in reversed(plays(card).items()) if state != "offered"}
        assert ahead == sorted(days.values()), (player, card, kinds)

    def answer(self):
        for player, card in self.cards.items():
            keen = 0.5 if card["state"] in ("invited", "offered") else 0.03
            if card["choices"] and self.dice.random() < keen:
                choice = self.dice.choices(
                    card["choices"], [1 + 4 * (c["action"] != "decline") for c in card["choices"]]
                )[0]
                reply = self.masters.runtime.request(
                    choice["method"], choice["path"], choice["body"], player=player
                )
                assert reply.status == 200, (player, choice, reply.json)

    def meddle(self):
        dice, weekend, now = self.dice, self.masters.weekend, self.masters.clock.now()
        roster, player = load_finals(self.masters.system, 3).roster, dice.choice(PLAYERS)
        gone = dice.choice(
            [each for each in PLAYERS if self.cards[each]["state"] not in ("invited", "confirmed")] or PLAYERS
        )
        later = (now + dice.choice((20, 200, 1500)) * MINUTE).replace(second=0, microsecond=0).isoformat()
        either = [("postpone", {"saturday": str(roster.saturday + timedelta(weeks=1))})]
        before_the_lock = [
            *[("withdraw", {"player_id": player}), ("reinstate", {"player_id": gone}), ("flag", {})] * 3,
            ("extend-deadline", {"to": (roster.vote_closes_at + 300 * MINUTE).isoformat()}),
            ("outage", {}),
        ]
        after_it = [
            *[("disqualify", {"player_id": player}), ("reschedule", {"to": later})] * 2,
            ("replay-round", {"round": len(weekend.played) if weekend else 1}),
            ("hold", {}),
            ("outage", {}),
        ]
        rare = [("cancel", {}), ("abandon", {})] if dice.random() < 0.15 else []
        action, fields = dice.choice([*either, *rare, *(after_it if weekend else before_the_lock)])
        if action == "flag":
            self.tell(dice.choice(("flag", "flag", "unflag")), player)
        elif action == "outage":
            self.masters.runtime.be_down_until(datetime.fromisoformat(later))
        else:
            self.masters.runtime.invoke(
                "ops", {"action": action, "season": 3, "reason": "dice", "confirm": True, **fields}
            )

    def wait(self):
        """Up to, or past, the next moment that anyone was told of. Nobody meddles, so it must hold."""
        now, promised = self.masters.clock.now(), self.cards
        moments = [datetime.fromisoformat(card["next"]["at"]) for card in promised.values() if card["next"]]
        moment = min([*moments, now + timedelta(days=2)]) + self.dice.choice((-30, 0, 0, 1)) * MINUTE
        self.masters.runtime.run_until(max(moment, now + 5 * MINUTE))
        self.look()
        now, weekend = self.masters.clock.now(), self.masters.weekend
        for player, card in promised.items():
            state = self.cards[player]["state"]
            if card["state"] in ("invited", "offered") and card["deadline"]:
                assert (state == card["state"]) == (now < datetime.fromisoformat(card["deadline"])), (
                    player,
                    card,
                )
            for number, at in plays(card).items() if state in ("playing", "out", "finished") else ():
                if at <= now and len(weekend.played) >= number - 1 and state == "playing":
                    before = weekend.round(number - 1)
                    assert weekend.round(number).started_at == max(at, before.ended_at if before else at)
                    assert weekend.round(number).table_of(player)
        for each in weekend.rounds if weekend else ():
            if each.started_at and each.number in (1, 3) and each.started_at > min([now, *moments]) - MINUTE:
                seated = {player for table in each.tables for player in table.seats if player in PLAYERS}
                told = {player for player, card in promised.items() if each.number in plays(card)}
                assert seated - set(weekend.disqualified) <= told


def plays(card):
    return {day["round"]: datetime.fromisoformat(day["starts"]["at"]) for day in card["play"]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEASONS", 2))))
def test_the_card_the_banner_the_last_mail_and_the_calendar_agree_with_what_happens(seed):
    dice = Random(seed)
    with short_games(), deployment() as masters:
        season = Season(masters, dice)
        for _ in range(24):
            if (masters.weekend and masters.weekend.settled) or masters.clock.now() > masters.at(20):
                break
            season.answer()
            if dice.random() < 0.6:
                season.meddle()
            season.look()
            season.wait()
