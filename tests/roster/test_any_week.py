"""Any interleaving of replies, flags, operators, SES outages and late, doubled or lost wake-ups.

The real use cases, table and outbox run. The model knows only what the world saw: replies, flags and mail.
"""

import os
from contextlib import closing, suppress
from datetime import timedelta
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from chalicelib.errors import Refusal
from chalicelib.letters import service as letters
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.outbox import sending
from chalicelib.roster import service
from chalicelib.seasons import origin_of
from tests.conftest import SEASON_3_START
from tests.roster.week import HOUR, NEXT_SATURDAY, SEASON, SECOND, at, played, players

EVERYONE = players(1, 24)
# Few enough to collide: some who never answer at first, two who did, and the reserves.
anyone = st.sampled_from(players(14, 24))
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
    "cancellation": {"cancelled", "expired"},
}


class AnyWeek(RuleBasedStateMachine):
    @initialize(start=st.sampled_from([at("mon", 10), at("wed", 9), at("wed", 21), at("fri", 23)]))
    def begin(self, start):
        self.account = Account(Clock(SEASON_3_START))
        origin_of(self.account.system)
        self.week = played(self.account)
        self.now, self.system = self.week.clock.now, self.week.system
        self.ses_is_up, self.mails, self.flagged, self.withdrawn = True, [], {}, set()
        self.untrue = []
        self.week.wake(start, mail=False).confirm(*players(1, 15), hour=18)
        self.answers = dict.fromkeys(players(1, 15), "confirmed")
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

    @rule(
        step=st.sampled_from([SECOND, HOUR, 5 * HOUR, 12 * HOUR - SECOND, 12 * HOUR, 25 * HOUR]),
        wakes=st.booleans(),
    )
    def time_passes(self, step, wakes):
        self.week.clock.move_to(self.now() + step)
        if wakes:
            self.wake_up()

    @rule()
    def wake_up(self):
        service.advance(self.system, SEASON)
        self.the_roster_is_sound()
        self.no_flagged_player_keeps_a_seat()
        with patch.object(sending, "_send", self._send), patch.object(letters, "publish_notices"):
            letters.deliver(self.system)

    @rule()
    def ses_fails_or_mends(self):
        self.ses_is_up = not self.ses_is_up

    @rule(player=anyone, hour=st.sampled_from([17, 18, 19]))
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

    @rule(player=anyone)
    def decline(self, player):
        with suppress(Refusal):
            assert self.week.decline(player).state == "declined"
            self.answers[player] = "declined"

    @rule(player=anyone)
    def flag_or_unflag(self, player):
        self.week.clock.move_to(self.now() + SECOND)
        self.week.tell("unflag" if self._is_flagged(player) else "flag", player)
        self.flagged.setdefault(player, []).append(self.now())

    @rule(player=anyone, action=st.sampled_from(["withdraw", "extend", "postpone"]))
    def operator_acts(self, player, action):
        with suppress(Refusal):
            if action == "withdraw":
                service.withdraw(self.system, SEASON, player)
                self.withdrawn.add(player)
            elif action == "extend":
                service.extend_deadline(
                    self.system, SEASON, self.now() + 15 * HOUR, player if player > "p18" else None
                )
            else:
                service.postpone(self.system, SEASON, NEXT_SATURDAY)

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
            told = [
                m.tried_at for m in self.mails if m.player_id == player and m.kind in ("invitation", "offer")
            ]
            assert told[0] + 12 * HOUR - timedelta(minutes=0 if claim.invitee else 2) <= self.now()

    def _is_flagged(self, player):
        return len(self.flagged.get(player, ())) % 2 == 1

    def _send(self, system, mail, message):
        """Stands in for SES, and holds each mail to what its reader's screen says at that moment."""
        if message is None:
            return sending._Outcome("untrue")
        if not self.ses_is_up:
            return sending._Outcome("owed", "SendingPausedException")
        self.mails.append(mail)
        self.untrue += [mail] * (self.week.seat(mail.player_id).state not in TRUE_FOR[mail.kind])
        return sending._Outcome("sent")

    @invariant()
    def no_mail_is_untrue(self):
        assert self.untrue == []


TestAnyWeek = AnyWeek.TestCase
TestAnyWeek.settings = settings(max_examples=int(os.environ.get("WEEKS", 8)), stateful_step_count=30)
