"""One of each email, written with nothing stored."""

from datetime import date

from chalicelib.core.brand import Brand
from chalicelib.core.calendar import Calendar
from chalicelib.core.i18n.wording import Words
from chalicelib.core.prizes import prize_for
from chalicelib.core.settings import Rules
from chalicelib.tournament.emails.calendar_entries import Publisher, entries
from chalicelib.tournament.emails.layout import typeset
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.news.kinds import KINDS
from chalicelib.tournament.finals.roster.deadlines import invite, start_clocks
from chalicelib.tournament.finals.roster.model import Claim
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.amendments import abandoned
from chalicelib.tournament.players.profiles import Profile
from tests.support.finalists import finals_with, weekend_after
from tests.support.roster_week import NEXT_SATURDAY, at

WEB_URL = "https://masters.example.com"
READERS = {
    "en": Profile(name="Grace", time_zone="America/New_York"),
    "ro": Profile(name="Ștefan", time_zone="Europe/Bucharest"),
    "ru": Profile(name="Наташа", time_zone="Asia/Yekaterinburg"),
    "bn": Profile(name="নাসরিন", time_zone="Asia/Dhaka"),
}


def award(place, **changes):
    prize = prize_for(place, ("sat", "sun"), date(2026, 4, 5), Rules(), date(2026, 4, 5))
    won = Award(season=3, player_id="p1", place=place, state="awarded", prize=prize, vip_weekdays=())
    return won.replace(**changes)


def every_email(language, reader=None, brand=None):
    brand = brand or Brand()
    words, now, link = Words(language), at("mon", 10), f"{WEB_URL}/#/masters"
    voting = start_clocks(invite(3, ["p1"], Calendar(date(2026, 1, 5)), Rules(), now), {"p1": now})
    [claim], voted = voting.claims, voting.replace(hour=18)
    reserve = Claim(player_id="p21", place=21, state="offered", since=at("wed", 22))
    moved = {"saturday": NEXT_SATURDAY, "postponed": True, "vote_closes_at": at("wed", 22, weeks=1)}

    def written(kind, situation):
        publisher = Publisher(brand.name, link, WEB_URL, "masters@example.com")
        calendar = entries(situation, words, publisher) if KINDS[kind].calendar == "add" else []
        return typeset(
            KINDS[kind].letter(situation, words), 3, reader or READERS[language], words, brand, link, calendar
        )

    def letter(kind, roster, at=now, own=claim, **claimed):
        return written(
            kind, Situation(own.player_id, at, finals_with(roster.with_claims(own.replace(**claimed))))
        )

    def result(won, weekend=None):
        return written("result", Situation("p99", now, finals_with(weekend=weekend), award=won))

    return {
        "extension": letter("extension", voting.replace(vote_extended_at=now, moved_by="outage")),
        "removal": letter("removal", voted, state="removed", lost_to="flag"),
        "today": letter("today", voted, at("sat", 12), state="confirmed"),
        "invitation": letter("invitation", voting),
        "reminder": letter("reminder", voting),
        "offer": letter("offer", voted, at("wed", 22), reserve),
        "start": letter("start", voted, state="confirmed"),
        "postponement": letter("postponement", voting.replace(**moved)),
        "new start": letter("start", voted.replace(**moved), state="confirmed"),
        "cancellation": letter("cancellation", voted.replace(cancelled=True, locked_at=now)),
        "winner": result(award(1)),
        "released": result(award(12, released_on=date(2026, 4, 5)), abandoned(weekend_after(1), now)),
        "held": result(award(5, state="held"), abandoned(weekend_after(1), now)),
    }
