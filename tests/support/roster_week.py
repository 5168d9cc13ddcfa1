"""Season 3's finals week, with players p01, p02, ... ranked in that order."""

import json
from datetime import date, timedelta
from email import message_from_string, policy
from itertools import count, takewhile

from chalicelib.core.calendar import bucharest
from chalicelib.core.unit_of_work import transact
from chalicelib.local.loopback import HttpReply
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.finals import service
from chalicelib.tournament.finals.agenda import agenda
from chalicelib.tournament.finals.roster.answers import seat_of
from chalicelib.tournament.finals.roster.deadlines import enforce_deadlines
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.intake import take
from chalicelib.tournament.qualifying import service as qualifying
from tests.support.saved_states import reach_once

SEASON = 3
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SATURDAY = date(2026, 4, 4)
NEXT_SATURDAY = date(2026, 4, 11)
HOUR = timedelta(hours=1)
SECOND = timedelta(seconds=1)
_ids = count()


def at(day, hour, minute=0, *, weeks=0):
    days = timedelta(days=DAYS.index(day), weeks=weeks)
    return bucharest(date(2026, 3, 30) + days, hour) + timedelta(minutes=minute)


def players(first, last):
    return [f"p{place:02}" for place in range(first, last + 1)]


def aws_error(code, status=400):
    body = json.dumps({"__type": code, "message": "p01@example.com was refused"}).encode()
    return HttpReply(status, {"x-amzn-errortype": code}, body)


def inbox(account):
    return [message_from_string(sent.raw_data, policy=policy.default) for sent in account.sent_mail()]


def text_of(message):
    return message.get_body("plain").get_content().replace("\r\n", "\n")


class Week:
    def __init__(self, account, ranked=0, **profiles):
        self.account, self.system, self.clock = account, account.system, account.clock
        self.ses_error = None
        """While set, SES refuses every mail with this code."""
        self.sent = []
        """The kind and addressee of each mail that SES took."""
        account.emulators.interceptors.append(self._ses)
        self.clock.move_to(bucharest(date(2026, 3, 3)))
        self.rank(ranked, **profiles)

    def rank(self, ranked, **profiles):
        for index, player in enumerate(players(1, ranked)):
            won_at = self.clock.now() - HOUR + index * SECOND
            profile = {"name": f"Player {player}", "email": f"{player}@example.com"} | profiles.get(
                player, {}
            )
            self.tell("challenge_win", player, won_at)
            self.tell("player", player, **{name: value for name, value in profile.items() if value})
        return self

    def tell(self, kind, player, when=None, **fields):
        when = (when or self.clock.now()).isoformat()
        event = {"id": f"w{next(_ids):06}", "type": kind, "at": when, "player_id": player} | fields
        assert take(self.system, [event])[0].status == "accepted"

    def wake(self, when=None, *, mail=True):
        """One wake-up, and none on the way to it."""
        self.clock.move_to(when or self.clock.now())
        qualifying.advance(self.system, SEASON)
        service.advance(self.system, SEASON)
        if mail:
            deliver(self.system)
        return self

    def confirm(self, *players, hour=18):
        return [transact(self.system, service.confirm, SEASON, player, hour) for player in players][-1]

    def decline(self, player):
        return transact(self.system, service.decline, SEASON, player, unless_final=False)

    @property
    def roster(self):
        return load_finals(self.system, SEASON).roster

    @property
    def roster_steps(self):
        steps = agenda(load_finals(self.system, SEASON), at("mon", 10), self.clock.now())
        return list(takewhile(lambda step: step.what != "begin the weekend", steps))

    def seat(self, player):
        place = qualifying.final_place(self.system, SEASON, player)
        return seat_of(
            enforce_deadlines(self.roster, self.clock.now()), player, self.clock.now(), place=place
        )

    def holding(self, state):
        return [claim.player_id for claim in self.roster.claims if claim.state == state]

    def mailed(self, kind):
        return sorted(player for sent, player in self.sent if sent == kind)

    def last_mail_to(self, player):
        return [message for message in inbox(self.account) if message["To"].startswith(f"{player}@")][-1]

    def _ses(self, call, perform):
        if call.operation != "SendEmail":
            return perform()
        if self.ses_error:
            return aws_error(self.ses_error)
        kind = call.json["EmailTags"][0]["Value"].split("-")[0]
        self.sent.append((kind, call.json["Destination"]["ToAddresses"][0].split("@")[0]))
        return perform()


def played(account):
    """Season 3 is over, with 24 ranked, and nobody has been invited yet."""
    week = Week(account)
    reach_once(account, "played", lambda: week.rank(24).wake(at("mon", 9)))
    return week


def invited(account):
    """Monday 10:00: the invitations have just gone out."""
    week = played(account)
    reach_once(account, "invited", lambda: week.wake(at("mon", 10)))
    return week


def two_on_offer(account):
    """Wednesday 22:00: p17 and p18 never answered, and their seats are on offer to p19 and p20."""
    week = invited(account)
    reach_once(account, "offering", lambda: (week.confirm(*players(1, 16)), week.wake(at("wed", 22))))
    return week
