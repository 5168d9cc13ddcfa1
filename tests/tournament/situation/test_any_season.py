"""In random weeks and weekends, what each player is shown and sent is what then happens to them.

`SEASONS=50 pytest` on this file plays more of them.
"""

import os
import re
from datetime import datetime
from random import Random

import pytest

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.i18n.wording import Words
from tests.support.random_season import MINUTE, PLAYERS, RandomSeason
from tests.support.weekends import deployment, short_games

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
    "reserve": {None, "reinstatement", "hold", "correction"},
    "none": {None, "expiry", "cancellation", "correction"},
}
HAS_BANNER = {"invited", "offered", "confirmed", "playing", "out", "finished", "removed", "cancelled"}
SAYS_THE_CARD = {"expiry", "removal", "reinstatement"}
"""These mails have the card's title in their subject."""
UNDER_REVIEW = "Your account is under review"


class CheckedSeason(RandomSeason):
    def __init__(self, masters, dice):
        super().__init__(masters, dice)
        self.forecasts = []

    def see(self):
        for player in self.dice.sample(PLAYERS, 4):
            self._check_home(self.cards[player], self.get("/v1/home?", player))
        for player, screen in self.screens.items():
            self._check_in_or_out(player, screen["seat"])
            self._check_agreement(screen)
            self._check_promises(screen)
            self._check_mail(player, screen["seat"], self.masters.clock.now())
        self._check_forecasts()
        self._check_line_of_reserves()
        self._check_player_left_out()

    def _check_in_or_out(self, player, card):
        """A player who is out is never asked to play, and one who has a table is told that they are in."""
        own, weekend = card["weekend"], self.masters.weekend
        if card["phase"] in ("qualifying", "over", "cancelled"):
            return
        if is_out(card):
            assert not any([card["next"], card["play"], card["choices"], own and own["next"]]), card
        if weekend and player not in weekend.disqualified:
            is_seated = bool(weekend.rounds and weekend.rounds[-1].table_of(player))
            assert (card["state"] in ("confirmed", "playing")) == is_seated, card
        if own and weekend.unfinished and (table := weekend.unfinished.table_of(player)) and table.outcome:
            self.forecasts.append((self.changes, weekend.unfinished.number, player, own))

    def _check_forecasts(self):
        """What was foretold during a round comes true, unless an operator has stepped in since."""
        weekend = self.masters.weekend
        for changes, number, player, own in self.forecasts:
            if changes == self.changes and len(weekend.played) >= number:
                placing = weekend.replace(rounds=weekend.rounds[:number]).placing_of(player)
                best, worst = places(own)
                assert best <= placing.place <= worst, (player, own)
                assert own["goes_on"] in (None, not placing.out_after), (player, own)

    def _check_agreement(self, screen):
        """The title, the figures and the small print must all say the same."""
        card, own, weekend = screen["seat"], screen["seat"]["weekend"], self.masters.weekend
        assert not re.search(r"(in|outside) the top 18(?! of season)", all_words(screen)), screen
        if own is None or card["phase"] in ("over", "on_hold"):
            return
        assert (card["title"] == "You are out of the finals") == is_out(card), card
        assert bool(own["place_text"]) == bool(weekend.played or own["pending_points"] is not None), card
        if own["pending_points"] is not None and own["cut_round"] == weekend.unfinished.number:
            best, worst = places(own)
            assert own["goes_on"] == (None if best <= own["cut"] < worst else worst <= own["cut"]), card
            assert (card["title"] == "You go on to the next round") == bool(own["goes_on"]), card
            assert (own["goes_on"] is None) == bool(own["next"] and "Only if" in own["next"]["text"]), card

    def _check_home(self, card, home):
        banner = home["banner"]
        assert bool(banner) == (card["state"] in HAS_BANNER or card["reason"] == "reinstated"), card
        assert not banner or [banner[key] for key in ("code", "text")] == [card["state"], card["text"]]
        if self.next_finals_cancelled:
            assert {step["code"] for step in home["upcoming"] if step["season"] == 4} <= {"season_ends"}

    def _check_promises(self, screen):
        card, said = screen["seat"], all_words(screen)
        if self.next_finals_cancelled:
            assert not re.search("will be invited|are invited, |Invitations go out|next Masters", said), said
        if re.search("Most votes|change your (vote|mind)|by voting|vote closes later", said):
            assert "vote" in card["actions"], card
        if screen["standing"]["flagged"]:
            assert "no Masters points" in screen["challenge_text"]
        if card["state"] == "confirmed" and card["phase"] != "on_hold" and card["title"] != UNDER_REVIEW:
            assert "April" in card["text"], card

    def _check_line_of_reserves(self):
        reserves = (screen for screen in self.screens.values() if screen["seat"]["state"] == "reserve")
        line = sorted(each["seat"]["reserves_ahead"] for each in reserves if not each["standing"]["flagged"])
        assert line == list(range(len(line)))

    def _check_player_left_out(self):
        """They are told why, and never that their points are only on hold."""
        card, past = self.cards[PLAYERS[-1]], self.get("/v1/me?season=3&", PLAYERS[-1])["standing"]
        if past["final"] and not past["place"]:
            assert {each["uncounted"] for each in past["weeks"] + past["challenge"]} == {None, "flagged"}
        if card["state"] == "none" and card["phase"] == "voting":
            assert "fair-play flag" in card["text"]

    def _check_mail(self, player, card, now):
        kinds, state = self.inboxes.kinds[player], card["state"]
        if "This round plays on" in card["text"]:
            return  # A hold is mailed only when the round ends, so that nobody leaves their table for it.
        if card["weekend"] and card["weekend"]["goes_on"] is False and state == "playing":
            return  # So is an elimination.
        on_hold = "waiting for a new date" in card["title"] and state != "reserve"
        assert (kinds or [None])[-1] in ({"hold"} if on_hold else LAST_MAIL[state]), (player, card, kinds)
        if kinds and kinds[-1] in SAYS_THE_CARD and card["phase"] not in ("over", "cancelled", "on_hold"):
            assert card["title"] in self.last_mail[player]["subject"] or card["title"] == UNDER_REVIEW, card
        if kinds and kinds[-1] == "correction" and state == "none":
            assert card["text"] in self.inboxes.texts[player][-1], card
        if kinds and kinds[-1] == "start":
            assert re.search("start time|new time", self.last_mail[player]["subject"])
        if state in ("invited", "offered") and card["deadline"]:
            deadline = Words("en").moment(datetime.fromisoformat(card["deadline"]), BUCHAREST)
            assert deadline in self.inboxes.texts[player][-1], (player, card)
        ahead = [start for start in self.inboxes.calendar(player) if start > now]
        days = {number > 2: at for number, at in reversed(plays(card).items()) if state != "offered"}
        assert ahead == sorted(days.values()), (player, card, kinds)

    def wait(self):
        """Nobody meddles meanwhile, so every time that a card gave must hold."""
        promised = self.cards
        moments = super().wait()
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


def is_out(card):
    is_cut = card["weekend"] is not None and card["weekend"]["goes_on"] is False
    return is_cut or card["state"] in ("none", "out", "expired", "removed")


def places(own):
    return (int(own["place_text"].split("–")[end]) for end in (0, -1))


def all_words(screen):
    card, notes = screen["seat"], [*screen["standing_notes"], screen["last_season"] or {"text": ""}]
    countdown = card["next"]["title"] if card["next"] else ""
    return " ".join(
        [card["title"], card["text"], *card["notes"], countdown, *(note["text"] for note in notes)]
    )


def plays(card):
    return {day["round"]: datetime.fromisoformat(day["starts"]["at"]) for day in card["play"]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEASONS", 2))))
def test_the_card_the_banner_the_last_mail_and_the_calendar_agree_with_what_happens(seed):
    with short_games(), deployment() as masters:
        CheckedSeason(masters, Random(seed)).play()


def test_they_agree_in_the_cases_that_the_dice_seldom_give():
    with short_games(), deployment() as masters:
        season = CheckedSeason(masters, Random(0))
        season.play_rare_cases()
    assert season.inboxes.kinds["p22"] == ["reinstatement", "reinstatement", "removal"]
    assert "postponed to Saturday, 11 April" in season.inboxes.texts["p22"][1]
    assert {own["goes_on"] for *_, own in season.forecasts} == {True, False, None}
    assert season.inboxes.kinds["p20"] == ["removal", "reinstatement", "expiry"]
    assert not any("withdrawn" in text for text in season.inboxes.texts["p20"])
    assert season.last_mail["p20"]["subject"] == "Masters: You will have no seat in these finals"
    mail_under_a_flag = season.inboxes.texts["p17"][season.inboxes.kinds["p17"].index("postponement")]
    assert "you cannot take a seat or vote" in mail_under_a_flag
    assert "You can still change" not in mail_under_a_flag


def test_a_player_whom_a_correction_leaves_out_for_a_flag_is_told_of_both():
    with deployment() as masters:
        season = CheckedSeason(masters, Random(0))
        season.play_corrections()
    assert re.search("have been corrected.* A fair-play flag stood", season.cards["p01"]["text"])
    assert [season.inboxes.kinds[player][-1] for player in ("p01", "p19")] == ["correction", "correction"]
