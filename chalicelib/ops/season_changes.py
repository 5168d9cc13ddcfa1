"""Changes to a season's roster, weekend and prizes."""

from datetime import date
from typing import ClassVar

from pydantic import Field

from chalicelib.core.calendar import format_time
from chalicelib.core.events import Id
from chalicelib.core.system import System
from chalicelib.ops.base import AtTable, ForPlayer, InSeason, Moment
from chalicelib.tournament.finals.weekend import load_weekend
from chalicelib.tournament.prizes import service as prizes
from chalicelib.tournament.roster import service as roster
from chalicelib.tournament.roster.model import SEATS
from chalicelib.tournament.roster.store import current_roster
from chalicelib.tournament.workflow import operator as weekend


class ExtendDeadline(InSeason):
    """Close the vote later, or end one reserve's offer later."""

    example: ClassVar = {"season": 3, "to": "2026-04-02T10:00"}

    to: Moment
    """The new deadline. Without an offset it is Bucharest time."""
    player_id: Id | None = None
    """The reserve; leave it out for the vote."""

    def effect(self, system: System) -> str:
        what = f"The offer to player {self.player_id}" if self.player_id else "The vote"
        return f"{what} in season {self.season} ends on {format_time(self.to)}."

    def run(self, system: System) -> None:
        roster.extend_deadline(system, self.season, self.to, self.player_id)


class Withdraw(ForPlayer):
    """Take a player off the roster, before the lock."""

    def effect(self, system: System) -> str:
        found = current_roster(system, self.season)
        claim = found and found.claim_of(self.player_id)
        seat = "They held no seat, so nobody is offered one."
        if found and claim and found.may_answer(claim):
            when = "when the vote closes" if found.voting else "at once"
            seat = f"The next reserve is offered the seat {when}."
            seat = (
                seat
                if found.reserves_left or found.first_reserves
                else "No reserve is left, so a bot takes the seat."
            )
        return f"Player {self.player_id} is out of season {self.season}, and is told. {seat}"

    def run(self, system: System) -> None:
        roster.withdraw(system, self.season, self.player_id)


class Reinstate(ForPlayer):
    """Give a player who lost their place wrongly a free seat, or the first turn at one, before the lock."""

    def effect(self, system: System) -> str:
        found = current_roster(system, self.season)
        free = found and sum(map(found.may_answer, found.claims)) < SEATS
        line = (
            "next in line, after those reinstated before"
            if found and found.first_reserves
            else "the first reserve"
        )
        outcome = "is offered a free seat" if free else f"becomes {line}, since no seat is free"
        return f"Player {self.player_id} {outcome} in season {self.season}. The standings do not change."

    def run(self, system: System) -> None:
        roster.reinstate(system, self.season, self.player_id)


class Disqualify(ForPlayer):
    """Put a finalist out, from the lock on, or take their prize back after the weekend."""

    def effect(self, system: System) -> str:
        who, found = f"Player {self.player_id}", load_weekend(system, self.season)
        if found and found.ending:
            paid = "If the game has paid the prize, it is told. Nobody moves up."
            return f"{who} loses season {self.season}'s prize and keepsake for good. {paid}"
        return (
            f"{who} counts as a bot in season {self.season} for good, and wins nothing. The server plays out "
            "their table, and a round that has not started is cut and seated again."
        )

    def run(self, system: System) -> None:
        weekend.disqualify(system, self.season, self.player_id)


class Hold(InSeason):
    """Keep the next round from starting until it is rescheduled, from the lock on."""

    def effect(self, system: System) -> str:
        return f"Season {self.season}'s next round waits until it is given a time. One under way plays on."

    def run(self, system: System) -> None:
        weekend.hold(system, self.season)


class Reschedule(InSeason):
    """Name the time of the next round."""

    example: ClassVar = {"season": 3, "to": "2026-04-04T20:00"}

    to: Moment
    """At least 15 minutes ahead. Without an offset it is Bucharest time."""

    def effect(self, system: System) -> str:
        return (
            f"Season {self.season}'s next round starts on {format_time(self.to)}, or when the last has "
            "ended. Later rounds keep their days and hours, on the first weekend that has not passed by then."
        )

    def run(self, system: System) -> None:
        weekend.reschedule(system, self.season, self.to)


class RestartTable(InSeason, AtTable):
    """Start one table of the running round again."""

    example: ClassVar = {"season": 3, "table_id": "s3-r1-t1"}

    def effect(self, system: System) -> str:
        return f"Table {self.table_id} is given up, and its players start again with new cards."

    def run(self, system: System) -> None:
        weekend.restart_table(system, self.season, self.table_id)


class ReplayRound(InSeason):
    """Play a round again, before the next one starts."""

    example: ClassVar = {"season": 3, "round": 1}

    round: int = Field(ge=1, le=5)
    replay: int = Field(1, ge=1)
    """2 to replay the same round a second time, and so on."""

    def effect(self, system: System) -> str:
        return (
            f"Round {self.round} of season {self.season} is played again, with the same tables and new cards."
        )

    def run(self, system: System) -> None:
        weekend.replay_round(system, self.season, self.round, self.replay)


class Postpone(InSeason):
    """Move a pending lock and the unplayed rounds by whole weeks, from the season's first day on."""

    example: ClassVar = {"season": 3, "saturday": "2026-04-11"}

    saturday: date
    """The new weekend's."""

    def effect(self, system: System) -> str:
        return f"What is left of season {self.season}'s Masters moves to the weekend of {self.saturday}."

    def run(self, system: System) -> None:
        weekend.postpone(system, self.season, self.saturday)


class Cancel(InSeason):
    """Call the weekend off, from the season's first day until round 1 has been played."""

    def effect(self, system: System) -> str:
        return f"Season {self.season}'s weekend is cancelled for good, with no results and no prizes."

    def run(self, system: System) -> None:
        weekend.cancel(system, self.season)


class Abandon(InSeason):
    """End the weekend after round 1 or later, and pay by the order so far."""

    def effect(self, system: System) -> str:
        return f"Season {self.season}'s weekend ends for good, and is paid by the rounds played to their end."

    def run(self, system: System) -> None:
        weekend.abandon(system, self.season)


class ReleasePrize(ForPlayer):
    """Pay a held prize."""

    def effect(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} goes to the game, to be paid."

    def run(self, system: System) -> None:
        prizes.release_prize(system, self.season, self.player_id)


class VoidPrize(ForPlayer):
    """Refuse a held prize for good."""

    def effect(self, system: System) -> str:
        return f"The season {self.season} prize of player {self.player_id} is never paid. Nobody moves up."

    def run(self, system: System) -> None:
        prizes.void_prize(system, self.season, self.player_id)
