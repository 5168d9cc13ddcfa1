"""The Masters screen, and a player's place in the season explained in words."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from chalicelib.api.screens.reader import Milestone, Reader, Screen
from chalicelib.api.screens.rulebook import tie_breaks
from chalicelib.api.screens.seat import SeatPanel
from chalicelib.core.calendar import Calendar, bucharest, day_of
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.players.badges import Badged
from chalicelib.tournament.qualifying.challenge import POINTS_PER_DAY
from chalicelib.tournament.qualifying.own_results import OwnDay, OwnWeek
from chalicelib.tournament.qualifying.own_standing import LastSeason, Standing
from chalicelib.tournament.qualifying.ranking import INVITED

NoteCode = Literal[
    "flagged",
    "unranked",
    "in_top_18",
    "short_of_18th",
    "level_with_18th",
    "tie_above",
    "tie_below",
    "short_of_20th",
    "outside_top_18",
    "counting",
    "week_flagged",
    "days_flagged",
    "checking",
]


class Note(Value):
    code: NoteCode
    text: str


class LastSeasonCard(LastSeason):
    title: str
    text: str
    """It says whether you finished in the top 18."""


class MastersScreen(Screen, Badged):
    server_time: datetime
    """Count down from this, not from the device's clock."""
    refresh_after: int
    """Ask again after this many seconds. It is 60 at most, because the standings move."""
    seat_refresh_after: int
    """Use this wait, of up to 3600, if you only watch for an invitation, an offer or `your_table`."""
    time_zone: str
    """The zone of every `local` time in the reply."""
    player_id: str
    name: str | None
    standing: Standing
    standing_notes: list[Note]
    """Your place and why, the most important first."""
    standing_sum: str | None
    """How your points add up. Null without a place."""
    challenge_text: str | None
    """`standing.today` in words. It warns a flagged player, so show it before they pay to enter."""
    challenge_day_ends: Milestone | None
    """The Challenge's day ends at midnight in Bucharest."""
    last_season: LastSeasonCard | None
    """In a season's first week, if you had a place in the one before. `?season=` gives the whole of it."""
    week_ends: Milestone
    """The end of this week. Before the first season, it is when that season begins."""
    seat: SeatPanel


def standing_notes(standing: Standing, words: Words) -> list[Note]:
    return [Note(code=code, text=text) for code, text in _notes(standing, words)]


def standing_sum(standing: Standing, words: Words) -> str | None:
    if standing.place is None:
        return None
    return words.gettext(
        "%(weeks)s from weekly rankings + %(challenge)s from the Challenge (%(days)s × %(each)s) = %(total)s",
        weeks=standing.points_from_weeks,
        challenge=standing.points_from_challenge,
        days=standing.challenge_days,
        each=POINTS_PER_DAY,
        total=standing.points,
    )


def last_season_card(last: LastSeason | None, words: Words) -> LastSeasonCard | None:
    if last is None:
        return None
    title = words.gettext(
        "Season %(season)s standings: place %(place)s", season=last.season, place=last.place
    )
    return LastSeasonCard(**dict(last), title=title, text=_outcome(last, words))


def week_ends(calendar: Calendar, standing: Standing, now: datetime, reader: Reader) -> Milestone:
    _ = reader.words.gettext
    if standing.state == "ahead":
        title = _("Season %(season)s begins", season=standing.season)
        return reader.milestone("week_ends", calendar.season_start(standing.season), title)
    ends_at = calendar.week_end(*calendar.week_of(day_of(now)))
    return reader.milestone("week_ends", ends_at, _("This week ends"))


def challenge_day_ends(standing: Standing, now: datetime, reader: Reader) -> Milestone | None:
    if standing.today is None:
        return None
    midnight = bucharest(day_of(now) + timedelta(days=1))
    return reader.milestone("day_ends", midnight, reader.words.gettext("Today's Challenge ends"))


def challenge_text(standing: Standing, now: datetime, words: Words) -> str | None:
    _, today = words.gettext, standing.today
    if today is None:
        return None
    overnight = today.day < day_of(now)
    if today.flagged:
        text = _("This day was won under a fair-play flag, so it earns no Masters points.")
    elif today.won:
        text = _("You won the day!")
    elif not today.entered:
        text = _("You have not entered today.")
    elif today.games_left:
        text = _("Your Challenge is under way.")
    else:
        text = _("Not this time.") if overnight else _("Not this time. There is a new Challenge tomorrow.")
    if overnight:
        text += " " + _("It counts for yesterday, so you can still enter today's Challenge.")
    if standing.flagged and not today.flagged:
        text += " " + _("While a fair-play flag stands, a day that you win earns no Masters points.")
    return text


def _notes(standing: Standing, words: Words) -> Iterator[tuple[NoteCode, str]]:
    _ = words.gettext
    if standing.checking:
        yield "checking", _("The results are being checked, so these standings are not final yet.")
    if standing.state == "ahead":
        yield "unranked", _("The first season has not begun. Nothing counts until it does.")
    elif standing.left_out and standing.final:
        yield "flagged", _("A fair-play flag stood when these standings became final, so you were left out.")
    elif standing.left_out and standing.flagged:
        yield "flagged", _("While a fair-play flag stands, you are left out of the standings.")
    else:
        results: list[OwnWeek | OwnDay] = [*standing.weeks, *standing.challenge]
        counting = standing.left_out or any(each.uncounted == "counting" for each in results)
        if counting:
            yield "counting", _("Your latest results are still being counted.")
        if standing.place or not counting:
            yield from _place_notes(standing, words)
        if not counting and (coins := standing.coins_to_reach_20th):
            yield (
                "short_of_20th",
                words.ngettext(
                    "You are %(num)s coin short of this week's top 20.",
                    "You are %(num)s coins short of this week's top 20.",
                    coins,
                ),
            )
    yield from _taken_by_flags(standing, words)


def _place_notes(standing: Standing, words: Words) -> Iterator[tuple[NoteCode, str]]:
    _, reasons, ended = words.gettext, tie_breaks(words), standing.state == "ended"
    if standing.place is None and ended:
        yield "unranked", _("You earned no points in this season.")
        return
    if standing.place is None:
        yield (
            "unranked",
            _(
                "You have no points in season %(season)s yet. "
                "A week's top 20 and each Challenge day won earn them.",
                season=standing.season,
            ),
        )
    if ended:
        code: NoteCode = "in_top_18" if standing.in_top_18 else "outside_top_18"
        yield code, _outcome(standing, words)
    elif standing.in_top_18:
        yield "in_top_18", _("So far you are in the top 18 of season %(season)s.", season=standing.season)
    if (points := standing.points_short_of_18th) and standing.final:
        yield (
            "short_of_18th",
            words.ngettext(
                "You were %(num)s point short of 18th.", "You were %(num)s points short of 18th.", points
            ),
        )
    elif points:
        yield (
            "short_of_18th",
            words.ngettext(
                "You are %(num)s point short of 18th.", "You are %(num)s points short of 18th.", points
            ),
        )
    elif tie := standing.tie_with_18th:
        yield "level_with_18th", _("Level on points with 18th, you are behind on: %(why)s.", why=reasons[tie])
    if (tie := standing.tie_above) and standing.place != INVITED + 1:  # The 19th has just read this.
        yield "tie_above", _("Level with the player above, you are behind on: %(why)s.", why=reasons[tie])
    if tie := standing.tie_below:
        yield "tie_below", _("Level with the player below, you are ahead on: %(why)s.", why=reasons[tie])


def _outcome(standing: Standing | LastSeason, words: Words) -> str:
    """It names the season, because two seasons share the screen in finals week."""
    _, season = words.gettext, standing.season
    if standing.final and standing.in_top_18:
        return _("You finished in the top 18 of season %(season)s.", season=season)
    if standing.final:
        return _("You finished outside the top 18 of season %(season)s.", season=season)
    if standing.in_top_18:
        place = _("So far you are in the top 18 of season %(season)s.", season=season)
    else:
        place = _("So far you are outside the top 18 of season %(season)s.", season=season)
    return " ".join([place, _("Late results can change that until the standings are final.")])


def _taken_by_flags(standing: Standing, words: Words) -> Iterator[tuple[NoteCode, str]]:
    _ = words.gettext
    if standing.left_out and standing.final:
        return  # The first note has explained all the points that were lost.
    for week in standing.weeks:
        if week.uncounted == "flagged":
            text = _("Week %(week)s ended under a fair-play flag, so it earned no points.", week=week.week)
            yield "week_flagged", text
    if days := [
        words.day(own.day, weekday=False) for own in standing.challenge if own.uncounted == "flagged"
    ]:
        text = _("Won under a fair-play flag, and so without points: %(days)s.", days=words.listing(days))
        yield "days_flagged", text
