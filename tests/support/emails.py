"""One of each email, written with nothing stored."""

from datetime import date

from chalicelib.core.calendar import Calendar
from chalicelib.core.i18n.wording import Words
from chalicelib.core.settings import Rules
from chalicelib.tournament.emails import invitations
from chalicelib.tournament.emails.change import change
from chalicelib.tournament.emails.layout import masters_screen, typeset
from chalicelib.tournament.emails.result import result
from chalicelib.tournament.emails.start_time import start, today
from chalicelib.tournament.players.profiles import Profile
from chalicelib.tournament.prizes.awards import Award
from chalicelib.tournament.prizes.tiers import prize_for
from chalicelib.tournament.roster.deadlines import invite, start_clocks
from chalicelib.tournament.roster.model import Claim
from chalicelib.tournament.situation.model import Situation
from tests.support.roster_week import NEXT_SATURDAY, at

WEB_URL = "https://masters.example.com"
READERS = {
    "en": Profile(name="Grace", time_zone="America/New_York"),
    "ro": Profile(name="Ștefan", time_zone="Europe/Bucharest"),
    "ru": Profile(name="Наташа", time_zone="Asia/Yekaterinburg"),
    "bn": Profile(name="নাসরিন", time_zone="Asia/Dhaka"),
}


def award(place, **changes):
    prize = prize_for(place, ("sat", "sun"), date(2026, 4, 5))
    won = Award(season=3, player_id="p1", place=place, state="awarded", prize=prize, vip_weekdays=())
    return won.replace(**changes)


def every_email(language, reader=None):
    words, now, link = Words(language), at("mon", 10), masters_screen(WEB_URL)
    voting = start_clocks(invite(3, ["p1"], Calendar(date(2026, 1, 5)), Rules(), now), {"p1": now})
    [claim], voted = voting.claims, voting.replace(hour=18)
    reserve = Claim(player_id="p21", place=21, state="offered", since=at("wed", 22))
    moved = {"saturday": NEXT_SATURDAY, "postponed": True, "vote_closes_at": at("wed", 22, weeks=1)}

    def changed(kind, roster, **claimed):
        roster = roster.with_claims(claim.replace(**claimed))
        return change(kind, Situation("p1", now, 3, roster=roster), words)

    seated = Situation("p1", at("sat", 12), 3, roster=voted.with_claims(claim.replace(state="confirmed")))
    letters = {
        "extension": changed("extension", voting.replace(vote_extended_at=now, moved_by="outage")),
        "removal": changed("removal", voted, state="removed", lost_to="flag"),
        "today": today(seated, words),
        "invitation": invitations.invitation(voting, claim, words, now),
        "reminder": invitations.reminder(voting, claim, words, now),
        "offer": invitations.offer(voted, reserve, words, at("wed", 22)),
        "start": start(voted, None, "p1", words, link, now),
        "postponement": invitations.postponement(voting.replace(**moved), claim, words, now),
        "new start": start(voted.replace(**moved), None, "p1", words, link, now),
        "cancellation": invitations.cancellation(voted, claim, words, now),
        "winner": result(award(1), words, abandoned=False),
        "released": result(award(12, released_on=date(2026, 4, 5)), words, abandoned=True),
        "held": result(award(5, state="held"), words, abandoned=False),
    }
    reader = reader or READERS[language]
    return {kind: typeset(letter, 3, reader, words, WEB_URL) for kind, letter in letters.items()}
