"""Any interleaving of replies, flags, operators, SES outages and late, doubled or lost wake-ups.

The real use cases, table and outbox run. The model knows only what the world saw: replies, flags and mail.
"""

import os
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from unittest.mock import patch

from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from chalicelib.core.errors import Refusal
from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.tournament.emails import service as letters
from chalicelib.tournament.finals import service
from chalicelib.tournament.outbox import ses
from chalicelib.tournament.outbox.mail import load_mail
from tests.conftest import SEASON_3_START
from tests.support import operator
from tests.support.roster_week import HOUR, NEXT_SATURDAY, SEASON, SECOND, at, played, players, two_on_offer

EVERYONE = players(1, 24)
ALLOWED = {
    None: {"invited", "offered", "removed"},
    "invited": {"confirmed", "declined", "expired", "removed"},
    "offered": {"confirmed", "declined", "expired", "removed"},
    "confirmed": {"declined", "removed"},
    "declined": {"removed"},
    "expired": {"removed"},
    "removed": set(),
}
TRUE_FOR = {
    "invitation": {"invited"},
    "reminder": {"invited"},
    "offer": {"offered"},
    "start": {"confirmed"},
    "postponement": {"confirmed", "declined"},
    "cancellation": {"cancelled"},
    "extension": {"invited", "confirmed", "declined"},
    "hold": {"invited", "confirmed", "declined"},
    "expiry": {"expired"},
    "removal": {"removed", "declined"},
}


class AnyWeek(RuleBasedStateMachine):
    @initialize(rng=st.randoms(use_true_random=True))
    def begin(self, rng):
        self.rng, self.account = rng, Account(Clock(SEASON_3_START))
        fix_settings(self.account.system, first_season(self.account.system))
        self.ses_is_up, self.mails, self.untrue, self.flagged, self.withdrawn = True, [], [], {}, set()
        if rng.random() < 0.5:
            self.week = two_on_offer(self.account)
            self.told = dict.fromkeys(["p19", "p20"], at("wed", 22))
        else:
            self.week, self.told = played(self.account), {}
            start = rng.choice([at("tue", 22), at("wed", 21), at("thu", 5), at("fri", 23)])
            self.week.wake(start, mail=False).confirm(*players(1, 15))
        self.now, self.system = self.week.clock.now, self.week.system
        self.answers = dict.fromkeys(self.week.holding("confirmed"), "confirmed")
        self.before = self.week.roster

    def teardown(self):
        if hasattr(self, "account"):
            with closing(self.account):
                self.ses_is_up = True
                for moment in (self.now(), at("sun", 0, weeks=1)):
                    self.week.clock.move_to(moment)
                    self.wake_up()
                    self.the_roster_is_sound()
                assert self.before.locked or self.before.waiting

    @rule()
    def something_happens(self):
        """One rule with weights: left to choose among many, Hypothesis seldom gets as far as the offers."""
        rng = self.rng
        undecided = [claim.player_id for claim in self.before.claims if claim.unanswered]
        player = rng.choice(undecided if undecided and rng.random() < 0.4 else players(14, 24))
        step = rng.choice([SECOND, HOUR, HOUR, 5 * HOUR, 12 * HOUR - SECOND, 12 * HOUR])
        happenings = {
            partial(self.week.clock.move_to, self.now() + step): 5,
            partial(self.wake_up): 5,
            partial(self.confirm, player, rng.choice([17, 18, 19])): 4,
            partial(self.decline, player): 2,
            partial(self.flag_or_unflag, player): 2,
            partial(self.ses_fails_or_mends): 1,
            partial(self.operator_acts, player, rng.choice(["withdraw", "extend", "postpone"])): 1,
        }
        [happening] = rng.choices(list(happenings), list(happenings.values()))
        note(f"{self.now()} {happening.func.__name__}{happening.args}")
        happening()

    def wake_up(self):
        service.advance(self.system, SEASON)
        self.the_roster_is_sound()
        self.no_flagged_player_keeps_a_seat()
        fake_ses = patch.multiple(ses, send=self._send, takes_mail=lambda system: self.ses_is_up)
        with fake_ses, patch.object(letters, "publish_notices"):
            letters.deliver(self.system)

    def ses_fails_or_mends(self):
        self.ses_is_up = not self.ses_is_up

    def confirm(self, player, hour):
        shown = self.week.seat(player)
        try:
            seat = self.week.confirm(player, hour=hour)
        except Refusal:
            assert "confirm" not in shown.actions or player in self.flagged
        else:
            assert seat.state == self.week.roster.claim_of(player).state == "confirmed"
            assert shown.state == "confirmed" or (
                self.now() < shown.deadline and not self._is_flagged(player)
            )
            self.answers[player] = "confirmed"

    def decline(self, player):
        with suppress(Refusal):
            assert self.week.decline(player).state == "declined"
            self.answers[player] = "declined"

    def flag_or_unflag(self, player):
        self.week.clock.move_to(self.now() + SECOND)
        self.week.tell("unflag" if self._is_flagged(player) else "flag", player)
        self.flagged.setdefault(player, []).append(self.now())

    def operator_acts(self, player, action):
        with suppress(Refusal):
            if action == "withdraw":
                operator.withdraw(self.system, SEASON, player)
                self.withdrawn.add(player)
            elif action == "extend":
                operator.extend_deadline(
                    self.system, SEASON, self.now() + 15 * HOUR, player if player > "p18" else None
                )
            else:
                operator.postpone(self.system, SEASON, NEXT_SATURDAY)

    @invariant()
    def the_roster_is_sound(self):
        before, roster = self.before, self.week.roster
        self.before = roster
        assert len(roster.holders) <= 18
        assert roster == before or not before.locked
        assert roster.hour == before.hour or before.voting
        assert roster.vote_closes_at >= before.vote_closes_at
        assert roster.reached >= before.reached
        if not (roster.voting or roster.locked):
            assert len(roster.holders) == 18 or roster.reached == 24 or not roster.reserves_left
        for claim in roster.claims:
            was = before.claim_of(claim.player_id)
            if was is None or was.state != claim.state:
                self._check_change(was, claim, before, roster)
            if self.answers.get(claim.player_id) and claim.state != "removed":
                assert claim.state == self.answers[claim.player_id]
        assert all(roster.claim_of(player).state == "removed" for player in self.withdrawn)
        assert len({mail.id for mail in self.mails}) == len(self.mails)

    def no_flagged_player_keeps_a_seat(self):
        roster = self.before
        if not (roster.voting or roster.locked):
            assert not any(self._is_flagged(claim.player_id) for claim in roster.holders)

    def _check_change(self, was, claim, before, roster):
        player, state = claim.player_id, was and was.state
        if was is None and self.answers.get(player) == claim.state:
            state = "offered"  # The offer was due, so their answer made it and answered it in one write.
        assert claim.state in ALLOWED[state] or (
            before.voting and (state, claim.state) == ("declined", "confirmed")
        )
        if claim.state == "offered":
            assert claim.place > before.reached
            passed_over = {p for p in EVERYONE[18 : claim.place] if roster.claim_of(p) is None}
            assert passed_over <= self.flagged.keys()
        if claim.state == "removed":
            assert player in self.withdrawn or player in self.flagged
        if claim.state == "expired" and (claim.invitee or not roster.locked):
            promptness = timedelta(minutes=0 if claim.invitee else 2)
            assert player in self.told
            assert self.told[player] + 12 * HOUR - promptness <= self.now()

    def _is_flagged(self, player):
        return len(self.flagged.get(player, ())) % 2 == 1

    def _send(self, system, message, mail_id):
        """Stands in for SES, and holds each mail to what its reader's screen says at that moment."""
        mail = load_mail(system, mail_id)
        if not self.ses_is_up:
            return ses.Outcome("owed", "SendingPausedException")
        self.mails.append(mail)
        if mail.kind in ("invitation", "offer"):
            self.told.setdefault(mail.player_id, mail.tried_at)
        self.untrue += [mail] * (self.week.seat(mail.player_id).state not in TRUE_FOR[mail.kind])
        return ses.Outcome("sent")

    @invariant()
    def no_mail_is_untrue(self):
        assert self.untrue == []


TestAnyWeek = AnyWeek.TestCase
TestAnyWeek.settings = settings(
    max_examples=int(os.environ.get("WEEKS", 8)), stateful_step_count=30, phases=[Phase.generate]
)
