"""Changes to a season's roster, weekend and prizes."""

from abc import abstractmethod
from datetime import timedelta
from functools import partial
from typing import ClassVar

from pydantic import Field

from chalicelib.core.calendar import format_time
from chalicelib.core.events import Id
from chalicelib.core.seasons import calendar_of, named_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.base import AtTable, Day, ForPlayer, InSeason, Moment
from chalicelib.tournament.finals import scheduling
from chalicelib.tournament.finals.roster.amendments import extend_deadline
from chalicelib.tournament.finals.roster.model import OFFER_TIME, SEATS
from chalicelib.tournament.finals.service import (
    change_finals,
    change_roster,
    change_weekend,
    current_finals,
    reinstate,
    withdraw,
)
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.finals.weekend import amendments
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.prizes import service as prizes


class WeekendChange(InSeason):
    """A change that needs the weekend, and so is possible only from the lock on."""

    @abstractmethod
    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend: ...

    def decide(self, work: UnitOfWork) -> None:
        change_weekend(work, self.season, lambda weekend: self.amend(weekend, work), actor="operator")


class ExtendDeadline(InSeason):
    """Close the vote later, or end one reserve's offer later."""

    example: ClassVar = {"season": 3, "to": "2026-04-02T10:00"}

    to: Moment
    """The new deadline. Without an offset it is Bucharest time."""
    player_id: Id | None = None
    """The reserve whose offer is to end later. Leave it out to extend the vote."""

    def describe(self, system: System) -> str:
        what = f"The offer to player {self.player_id}" if self.player_id else "The vote"
        effect = f"{what} in season {self.season} ends on {format_time(self.to)}."
        left = current_finals(system, self.season).locks_at - self.to
        if left <= timedelta():
            return f"{effect} The roster locks then, so no reserve gets a turn, and bots take any free seat."
        if left < OFFER_TIME:
            hours, minutes = divmod(left // timedelta(minutes=1), 60)
            return (
                f"{effect} The next reserve then has only {hours} h {minutes} min to answer before the lock."
            )
        return effect

    def decide(self, work: UnitOfWork) -> None:
        extend = partial(extend_deadline, to=self.to, player_id=self.player_id, now=work.now)
        change_roster(work, self.season, extend, actor="operator")


class Withdraw(ForPlayer):
    """Take a player off the roster, before the lock."""

    def describe(self, system: System) -> str:
        found = current_finals(system, self.season).roster
        claim = found and found.claim_of(self.player_id)
        seat = "They held no seat, so nobody is offered one."
        if found and claim and found.may_answer(claim):
            when = "when the vote closes" if found.voting else "at once"
            if found.reserves_left or found.first_reserves:
                seat = f"The next reserve is offered the seat {when}."
            else:
                seat = "No reserve is left, so a bot takes the seat."
        return f"Player {self.player_id} is out of season {self.season}, and is told. {seat}"

    def decide(self, work: UnitOfWork) -> None:
        withdraw(work, self.season, self.player_id)


class Reinstate(ForPlayer):
    """Give a free seat, or the next one, to a player who lost their place wrongly. Until Saturday noon."""

    def describe(self, system: System) -> str:
        found = current_finals(system, self.season).roster
        free = found and sum(map(found.may_answer, found.claims)) < SEATS
        line = (
            "next in line, after those reinstated before"
            if found and found.first_reserves
            else "the first reserve"
        )
        outcome = "is offered a free seat" if free else f"becomes {line}, since no seat is free"
        return f"Player {self.player_id} {outcome} in season {self.season}. The standings do not change."

    def decide(self, work: UnitOfWork) -> None:
        reinstate(work, self.season, self.player_id)


class Disqualify(ForPlayer, WeekendChange):
    """Remove a finalist once the roster has locked. After the weekend, take their prize back."""

    def describe(self, system: System) -> str:
        who, found = f"Player {self.player_id}", load_weekend(system, self.season)
        if found and found.ending:
            paid = "If the game has paid the prize, it is told. Nobody moves up."
            return f"{who} loses season {self.season}'s prize and keepsake for good. {paid}"
        return (
            f"{who} counts as a bot in season {self.season} for good, and wins nothing. The server plays out "
            "their table, and a round that has not started is cut and seated again."
        )

    def decide(self, work: UnitOfWork) -> None:
        weekend = load_weekend(work.system, self.season)
        if weekend and weekend.ending and self.player_id not in weekend.disqualified:
            prizes.take_back_prize(work, self.season, self.player_id)
        else:
            super().decide(work)

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.disqualified(weekend, self.player_id, work.now)


class Hold(WeekendChange):
    """Keep the next round from starting until it is rescheduled. The roster must have locked."""

    def describe(self, system: System) -> str:
        return f"Season {self.season}'s next round waits until it is given a time. One under way plays on."

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.held(weekend, work.now)


class Reschedule(WeekendChange):
    """Name the time of the next round."""

    example: ClassVar = {"season": 3, "to": "2026-04-04T20:00"}

    to: Moment
    """At least 15 minutes ahead. Without an offset it is Bucharest time."""

    def describe(self, system: System) -> str:
        return (
            f"Season {self.season}'s next round starts on {format_time(self.to)}, or when the last has "
            "ended. Later rounds keep their days and hours, on the first weekend that has not passed by then."
        )

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.rescheduled(weekend, self.to, calendar_of(work.system), work.now)


class RestartTable(WeekendChange, AtTable):
    """Start one table of the running round again."""

    example: ClassVar = {"season": 3, "table_id": "s3-r1-t1"}

    def describe(self, system: System) -> str:
        return f"Table {self.table_id} is given up, and its players start again with new cards."

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.restarted(weekend, self.table_id, work.now)


class ReplayRound(WeekendChange):
    """Play a round again, before the next one starts."""

    example: ClassVar = {"season": 3, "round": 1}

    round: int = Field(ge=1, le=5)
    replay: int = Field(1, ge=1)
    """Give 2 to replay the same round a second time, and so on."""

    def describe(self, system: System) -> str:
        return (
            f"Round {self.round} of season {self.season} is played again, with the same tables and new cards."
        )

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.replayed(weekend, self.round, self.replay, work.now)


class Postpone(InSeason):
    """Move what is left of the finals to a later weekend. This is possible once the season has begun."""

    example: ClassVar = {"season": 3, "saturday": "2026-04-11"}

    saturday: Day
    """The Saturday of the new weekend."""

    def describe(self, system: System) -> str:
        return f"What is left of season {self.season}'s Masters moves to the weekend of {self.saturday}."

    def decide(self, work: UnitOfWork) -> None:
        season = named_season(work.system, str(self.season), current_is_previous=False)
        change_finals(
            work, season, lambda f: scheduling.postpone(f, self.saturday, work.now), actor="operator"
        )


class Cancel(InSeason):
    """Call the finals off. This is possible from the season's first day until round 1 has been played."""

    def describe(self, system: System) -> str:
        return f"Season {self.season}'s weekend is cancelled for good, with no results and no prizes."

    def decide(self, work: UnitOfWork) -> None:
        season = named_season(work.system, str(self.season), current_is_previous=False)
        change_finals(work, season, lambda finals: scheduling.cancel(finals, work.now), actor="operator")


class Abandon(WeekendChange):
    """End the weekend after round 1 or later, and pay by the order so far."""

    def describe(self, system: System) -> str:
        return f"Season {self.season}'s weekend ends for good, and is paid by the rounds played to their end."

    def amend(self, weekend: Weekend, work: UnitOfWork) -> Weekend:
        return amendments.abandoned(weekend, work.now)


class ReleasePrize(ForPlayer):
    """Pay a held prize."""

    def describe(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} goes to the game, to be paid."

    def decide(self, work: UnitOfWork) -> None:
        prizes.release_prize(work, self.season, self.player_id)


class VoidPrize(ForPlayer):
    """Refuse a held prize for good."""

    def describe(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} is never paid. Nobody moves up."

    def decide(self, work: UnitOfWork) -> None:
        prizes.void_prize(work, self.season, self.player_id)
