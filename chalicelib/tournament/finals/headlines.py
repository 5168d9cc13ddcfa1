"""Puts a player's situation into a title and a few sentences, which the card, banner and mail share."""

from collections.abc import Iterator
from typing import NamedTuple

from chalicelib.core.calendar import day_of
from chalicelib.core.formats import REHEARSAL, format_of
from chalicelib.core.i18n.wording import Words
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL


class Headline(NamedTuple):
    title: str
    text: str


def headline(situation: Situation, words: Words) -> Headline:
    if format_of(situation.season) is REHEARSAL:
        return _of_a_rehearsal(situation, words)
    title, text = _standing(situation, words)
    return Headline(title, " ".join([*changes(situation, words), text]))


def changes(situation: Situation, words: Words) -> Iterator[str]:
    """Say what has moved from the timetable, and why, to the players whom it concerns."""
    _, roster, weekend, reason = words.gettext, situation.roster, situation.weekend, situation.reason
    if reason == "corrected" or situation.uninvited:
        yield _correction_note(situation, words)
    is_cancelled = situation.phase == "cancelled" and situation.state != "removed"
    if roster is None or not (situation.may_still_play or is_cancelled):
        return
    if reason == "outage":
        yield _("We are sorry: we had a fault on our side.")
    if situation.phase == "cancelled":
        if reason == "nobody_confirmed":
            yield _("Nobody confirmed a seat.")
        else:
            yield _("The organisers have called them off.")
    elif situation.phase == "on_hold" or (weekend and weekend.held):
        if weekend and weekend.under_way:
            yield _("This round plays on. The next is on hold, and we will tell you its time.")
    elif reason == "replay":
        yield _("The organisers are having the round played again, with new cards.")
    elif situation.retimed and weekend and weekend.unfinished and not weekend.under_way:
        yield _("The round goes on at a new time.")
    elif situation.retimed:
        yield _("The next round has a new time.")
    elif situation.postponed and situation.placing:
        yield _(
            "The remaining rounds move to the weekend that begins on %(day)s.", day=words.day(roster.saturday)
        )
    elif situation.postponed:
        yield _("The finals have been postponed to %(day)s.", day=words.day(roster.saturday))
    elif weekend and weekend.delay:
        yield _("The organisers have confirmed the next round's time and players.")
    if weekend and weekend.unfinished and not (weekend.under_way or is_cancelled):
        yield _("Each table goes on from the move where it stopped.")
    if "vote" in situation.seat.actions and roster.vote_extended_at:
        yield _("The vote closes later than first planned.")


def flag_note(words: Words) -> str:
    return words.gettext("While a fair-play flag stands, you cannot take a seat or vote.")


def be_on_time(words: Words) -> str:
    return words.gettext("Be at your table on time. While you are away, the server plays for you.")


def _correction_note(situation: Situation, words: Words) -> str:
    _, season = words.gettext, situation.season
    if situation.uninvited is None:
        return _("The standings have been corrected in your favour.")
    news = _(
        "We are sorry: the standings have been corrected, "
        "and you are no longer in the top 18 of season %(season)s.",
        season=season,
    )
    if situation.uninvited.place is None:
        return news + " " + _("You have no place in the corrected standings.")
    return news + " " + _("You are now in place %(place)s.", place=words.number(situation.uninvited.place))


def season_name(season: int, words: Words) -> str:
    _ = words.gettext
    return _("Rehearsal") if format_of(season) is REHEARSAL else _("Season %(season)s", season=season)


def round_name(number: int, words: Words) -> str:
    _ = words.gettext
    return _("Grand final") if number == GRAND_FINAL else _("Round %(number)s", number=number)


def next_finals_note(situation: Situation, words: Words) -> str | None:
    """Say what an operator has decided about the finals that players are now qualifying for."""
    _, plan = words.gettext, situation.plan
    season = situation.season + 1 if situation.roster else situation.season
    if plan and plan.cancelled:
        return _("Season %(season)s will have no finals. Its standings are still kept.", season=season)
    if plan and plan.saturday:
        day = words.day(plan.saturday)
        return _("The finals of season %(season)s are postponed to %(day)s.", season=season, day=day)
    return None


def _standing(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    state, phase = situation.state, situation.phase
    if state == "removed":
        return _of_a_removal(situation, words)
    if phase == "on_hold" and situation.may_still_play:
        title = _("The finals are waiting for a new date")
        if state in ("invited", "confirmed", "playing") and not (situation.flagged or situation.prospects):
            return Headline(
                title, _("Your place is safe, and we will tell you the new time before play goes on.")
            )
        return Headline(title, _("The new date will be shown on the Masters screen."))
    if situation.placing:
        return _of_a_finalist(situation, situation.placing.place, words)
    if state == "none" or phase in ("over", "cancelled"):
        return _of_the_finals(situation, words)
    if situation.under_review:
        return Headline(_("Your account is under review"), flag_note(words))
    if state == "reserve":
        title = _("You are back in line") if situation.reason == "reinstated" else _("You are a reserve")
        return Headline(title, _place_in_line(situation, words))
    return _of_a_claim(situation, words)


def _of_a_claim(situation: Situation, words: Words) -> Headline:
    _, state, may_vote = words.gettext, situation.state, "vote" in situation.seat.actions
    roster, claim = situation.on_roster
    if state == "declined":
        if may_vote:
            return Headline(
                _("You declined your seat"), _("You can still change your mind until the vote closes.")
            )
        return Headline(_("You declined your seat"), _("You can no longer take it back."))
    if state == "expired":
        lost = _("You did not answer in time, so the seat in the Masters finals is no longer yours.")
        return Headline(_("The time to take your seat has run out"), lost)
    if state == "confirmed":
        title = _("Your seat is confirmed")
        text = _("You can change your vote until the vote closes.") if may_vote else be_on_time(words)
    elif not roster.voting:  # A late invitation can outlast the vote, and is then answered like an offer.
        title, text = _("A seat at the Masters is free for you!"), _("Take the seat before the offer ends.")
    elif claim.reinstated_as:
        title = _("You are invited to the Masters!")
        text = _("The organisers have given you a seat. Confirm it by voting for Saturday's start.")
    else:
        title = _("You are invited to the Masters!")
        text = _(
            "You finished in the top 18 of season %(season)s. "
            "Confirm your seat by voting for Saturday's start.",
            season=situation.season,
        )
    if situation.postponed and not situation.retimed:  # `changes` has just named the day.
        return Headline(title, text)
    start = situation.round_start(1)
    day = words.day(day_of(start) if start else roster.saturday)
    return Headline(title, " ".join([text, _("First day of play: %(day)s.", day=day)]))


def _of_a_rehearsal(situation: Situation, words: Words) -> Headline:
    _, seated = words.gettext, situation.state in ("confirmed", "playing")
    title = _("You have a seat in the rehearsal") if seated else _("Your part in the rehearsal is over")
    return Headline(title, _("This is a test with short games. It counts for nothing and has no prizes."))


def _of_a_removal(situation: Situation, words: Words) -> Headline:
    _ = words.gettext
    if situation.reason == "disqualified":
        return Headline(
            _("You are disqualified from the Masters finals"),
            _("After a fair-play review, you are out of these finals and keep no prize from them."),
        )
    if situation.reason == "flag":
        why = _("Your account had a fair-play flag between the vote's close and the roster's lock.")
    else:
        why = _("The organisers have taken you off the list for these finals.")
    claim = situation.on_roster[1]
    if claim.told_at or claim.vote:
        return Headline(_("Your seat was withdrawn"), why)
    return Headline(_("You will have no seat in these finals"), why)  # They were only a reserve.


def _of_a_finalist(situation: Situation, place: int, words: Words) -> Headline:
    _, award, prospects = words.gettext, situation.award, situation.prospects
    prizes_later = _("Prizes are given when the finals are over.")
    if situation.will_be_cut:
        missed = _("No result at the other tables can take you through the cut.")
        return Headline(_("You are out of the finals"), " ".join([missed, prizes_later]))
    if prospects and prospects.goes_on:
        return Headline(_("You go on to the next round"), _("Not every table has finished yet."))
    if prospects:
        return Headline(_("Your table has ended"), _("The other tables will decide whether you go on."))
    if situation.state == "playing":
        return Headline(
            _("You are in the finals"), _("You can take your seat back at any moment of any round.")
        )
    title = _("You finished in place %(place)s", place=place)
    if situation.state == "out":
        assert situation.placing
        missed = _("You missed the cut after round %(number)s.", number=situation.placing.out_after)
        return Headline(_("You are out of the finals"), " ".join([missed, prizes_later]))
    if award and award.state == "voided":
        return Headline(title, _("Your prize was withdrawn after a fair-play review."))
    if place == 1:
        title = _("You won the Masters!")
    if award is None:
        return Headline(title, _("The prizes are being given out now."))
    if award.state == "held":
        return Headline(title, _("Your prize is held for a fair-play review."))
    return Headline(title, _("Congratulations! Here is your prize."))


def _of_the_finals(situation: Situation, words: Words) -> Headline:
    """This is for a player who has no part in the finals."""
    _, season, phase = words.gettext, situation.season, situation.phase
    cancelled = _("The finals of season %(season)s are cancelled", season=season)
    if phase == "qualifying" and situation.plan and situation.plan.cancelled:
        return Headline(cancelled, _("The organisers have called them off."))
    if phase == "qualifying" and situation.invitations_at and situation.now >= situation.invitations_at:
        title = _("The results of season %(season)s are being checked", season=season)
        return Headline(title, _("The top 18 will be invited as soon as that is done."))
    if phase == "qualifying":
        title = _("The top 18 of season %(season)s will be invited", season=season)
        return Headline(title, _("Everyone after them in the standings is a reserve."))
    if phase == "cancelled":
        return Headline(cancelled, _new_season(words))
    if phase == "over":
        return Headline(_("The finals of season %(season)s are over", season=season), _new_season(words))
    if situation.lost_to_flag == "standings":
        text = _("A fair-play flag stood when these standings became final, so you were left out.")
    elif situation.lost_to_flag == "turn":
        text = _(
            "Your turn as a reserve came while your account had a fair-play flag, so it was passed over."
        )
    elif situation.roster and situation.roster.first_reserve(situation.player_id):
        return Headline(_("You will have no seat in these finals"), _("No seat came free in time."))
    else:
        text = _("You have no seat this time, but anyone may watch the tables.")
    return Headline(_("The finals of season %(season)s", season=season), text)


def _place_in_line(situation: Situation, words: Words) -> str:
    ahead = situation.seat.reserves_ahead
    if not ahead:
        return words.gettext(
            "You are first in line. If a seat comes free, you will have up to 12 hours to take it."
        )
    if situation.unavailable_ahead is None:
        line = words.ngettext(
            "At most %(num)s reserve is ahead of you.", "At most %(num)s reserves are ahead of you.", ahead
        )
    else:
        line = words.ngettext("%(num)s reserve is ahead of you.", "%(num)s reserves are ahead of you.", ahead)
    return " ".join([line, words.gettext("If a seat reaches you, you will have up to 12 hours to take it.")])


def _new_season(words: Words) -> str:
    """It promises no invitation, because that season's finals may have been cancelled."""
    return words.gettext("A new season is under way.")
