"""The seat panel of the Masters screen: its words, its vote and its buttons."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from chalicelib.api.screens.live_tables import LiveTable
from chalicelib.api.screens.own_weekend import OwnWeekend, own_weekend
from chalicelib.api.screens.prizes import PrizeWon, prize_won
from chalicelib.api.screens.reader import Milestone, Moment, Reader
from chalicelib.core.calendar import BUCHAREST, bucharest
from chalicelib.core.formats import format_of
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import (
    flag_note,
    headline,
    next_finals_note,
    round_name,
    season_name,
)
from chalicelib.tournament.finals.roster.answers import Action
from chalicelib.tournament.finals.roster.model import HOURS
from chalicelib.tournament.finals.situation import Phase, Reason, SeatState, Situation
from chalicelib.tournament.practice import may_practise


class Choice(Value):
    """A button: show `label`, and on a press send `body` by `method` to `path`."""

    action: Action
    label: str
    method: Literal["PUT", "DELETE"]
    path: str
    body: dict[str, int] | None
    warning: str | None
    """If given, ask this first: the press cannot be undone."""


class VoteOption(Value):
    hour: int
    """The hour is Bucharest's."""
    starts: Moment
    votes: int
    yours: bool
    leading: bool
    """It would win now, or has won. Any tie for the most gives 18:00."""


class PlayDay(Value):
    round: int
    """The round that opens the day."""
    label: str
    starts: Moment


class SeatPanel(Value):
    season: int
    """The season whose finals this is about. In finals week it is the one before `standing.season`."""
    phase: Phase
    """Where that season's finals stand, for everyone."""
    state: SeatState
    """Where you stand in them."""
    reason: Reason | None
    """Why you lost your seat, or why the finals are cancelled, held or moved. `text` says it."""
    title: str
    text: str
    notes: list[str]
    """Small print, to show under `text`."""
    deadline: datetime | None
    """When `actions` end. It is exclusive: at that second you are late."""
    next: Milestone | None
    """The next moment that matters to you. It is null while you have no part in finals that are not over."""
    vote: int | None
    options: list[VoteOption]
    """The vote so far, or its result."""
    starts: Moment | None
    """Round 1, once the vote has closed."""
    play: list[PlayDay]
    """Your days of play still to come, from the vote's close. An offer has them too."""
    weekend: OwnWeekend | None
    """A finalist's points and prospects, once play has begun."""
    reserves_ahead: int | None
    """How many reserves come before you. Past the first 18 in line it may count some who will be skipped."""
    actions: list[Action]
    choices: list[Choice]
    """`actions` as buttons: one for each hour while you may vote."""
    refusals: dict[str, str]
    """What to say if a choice is refused, by error code. Load this screen again after a refusal."""
    your_table: LiveTable | None
    may_practise: bool
    """Whether to offer a practice table: see `POST /v1/practice`."""
    place: int | None
    """Your final place, once you are out or the finals are over."""
    result: PrizeWon | None


def seat_panel(situation: Situation, your_table: LiveTable | None, reader: Reader) -> SeatPanel:
    seat, placing, starts_at = situation.seat, situation.placing, situation.round_start(1)
    title, text = headline(situation, reader.words)
    return SeatPanel(
        season=situation.season,
        phase=situation.phase,
        state=situation.state,
        reason=situation.reason,
        title=title,
        text=text,
        notes=list(_notes(situation, reader)),
        deadline=seat.deadline and seat.deadline.astimezone(BUCHAREST),
        next=next_milestone(situation, reader),
        vote=seat.vote,
        options=_options(situation, reader),
        starts=reader.moment(starts_at) if starts_at else None,
        play=[
            PlayDay(round=number, label=round_name(number, reader.words), starts=reader.moment(at))
            for number, at in situation.play.items()
        ],
        weekend=own_weekend(situation, reader),
        reserves_ahead=seat.reserves_ahead,
        actions=list(seat.actions),
        choices=_choices(situation, reader),
        refusals=_refusals(reader.words) if seat.actions else {},
        your_table=your_table,
        may_practise=may_practise(situation),
        place=placing.place if placing and situation.state != "playing" else None,
        result=prize_won(situation.award, reader.words) if situation.award else None,
    )


def next_milestone(situation: Situation, reader: Reader) -> Milestone | None:
    if situation.upcoming is None:
        return None
    _ = reader.words.gettext
    code, at = situation.upcoming
    titles = {
        "invitations": _("Invitations go out"),
        "vote_closes": _("Confirmations and the vote close"),
        "offer_ends": _("Your offer ends"),
        "lock": _("The roster locks"),
        "round": round_name(situation.next_round or 1, reader.words),
    }
    return reader.milestone(code, at, titles[code])


def _options(situation: Situation, reader: Reader) -> list[VoteOption]:
    roster = situation.roster
    if roster is None or situation.phase not in ("voting", "offers", "locked"):
        return []
    if not format_of(roster.season).follows_calendar:
        return []
    return [
        VoteOption(
            hour=hour,
            starts=reader.moment(bucharest(roster.saturday, hour)),
            votes=votes,
            yours=hour == situation.seat.vote,
            leading=hour == (roster.hour or roster.leading_hour),
        )
        for hour, votes in roster.votes.items()
    ]


def _choices(situation: Situation, reader: Reader) -> list[Choice]:
    _, actions = reader.words.gettext, situation.seat.actions

    def button(action: Action, label: str, body: dict[str, int] | None, warning: str | None = None) -> Choice:
        # A card drawn just before the vote closes must not make a decline final without its warning.
        query = "?unless_final=true" if action == "decline" and not warning else ""
        return Choice(
            action=action,
            label=label,
            method="DELETE" if action == "decline" else "PUT",
            path=f"/v1/seasons/{situation.season}/seat{query}",
            body=body,
            warning=warning,
        )

    choices = []
    for hour in HOURS if "vote" in actions else ():
        if "confirm" in actions:
            choices.append(
                button("confirm", _("Confirm and vote for %(hour)s:00", hour=hour), {"hour": hour})
            )
        else:
            choices.append(button("vote", _("Vote for %(hour)s:00", hour=hour), {"hour": hour}))
    if "confirm" in actions and "vote" not in actions:
        choices.append(button("confirm", _("Take the seat"), {}))
    if "decline" in actions:
        warning = None if situation.phase == "voting" else _("Give up your seat? You cannot get it back.")
        choices.append(button("decline", _("Decline"), None, warning))
    return choices


def _notes(situation: Situation, reader: Reader) -> Iterator[str]:
    words = reader.words
    if "vote" in situation.seat.actions:
        yield words.gettext("Most votes wins. A tie means 18:00.")
    if other := situation.other_finals:
        yield f"{season_name(other.season, words)}: {headline(other, words).title}"
        if milestone := next_milestone(other, reader):
            yield f"{season_name(other.season, words)}, {milestone.title}: {milestone.label}"
    if note := next_finals_note(situation, words):
        yield note


def _refusals(words: Words) -> dict[str, str]:
    _ = words.gettext
    return {
        "too_late": _("Too late: the seat is no longer yours to answer for."),
        "vote_closed": _("The vote has closed. Your seat is still confirmed."),
        "now_final": _("The vote has just closed, so declining is now for good. Nothing was changed."),
        "flagged": flag_note(words),
        "on_hold": _("The finals are waiting for a new date"),
        "locked": _("The roster has locked, so seats can no longer change."),
        "cancelled": _("The Masters finals are cancelled"),
    }
