"""Holding, releasing and correcting a season's standings."""

from chalicelib.core.calendar import format_time
from chalicelib.core.seasons import invitations_at, named_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.base import InSeason
from chalicelib.ops.names import mention
from chalicelib.ops.standings_checks import top_18_change
from chalicelib.tournament.finals.service import follow_correction
from chalicelib.tournament.intake import late_results
from chalicelib.tournament.qualifying.published import head_of, newest
from chalicelib.tournament.qualifying.ranking import INVITED
from chalicelib.tournament.qualifying.service import hold_or_release


class HoldStandings(InSeason):
    """Keep a season's standings from becoming final, until `release-standings`."""

    def describe(self, system: System) -> str:
        return (
            f"Season {self.season}'s standings do not become final, and nobody is invited, until they are "
            "released. Every result counts meanwhile."
        )

    def decide(self, work: UnitOfWork) -> None:
        hold_or_release(work, named_season(work.system, str(self.season), current_is_previous=False), "held")


class ReleaseStandings(InSeason):
    """End a hold on a season's standings, and any wait for the game, the queue or an outage."""

    def describe(self, system: System) -> str:
        season = named_season(system, str(self.season), current_is_previous=False)
        due_at = invitations_at(system, season)
        if system.now() < due_at:
            return (
                f"Season {season}'s standings become final on {format_time(due_at)}, "
                "even if the game is silent then or we have just had an outage."
            )
        top = [row.player_id for row in newest(system, season, head_of(system, season))[:INVITED]]
        return (
            f"Season {season}'s standings become final now, and results that come after are late. "
            f"As they stand, the invitations go to {mention(top) or 'nobody'}."
        )

    def decide(self, work: UnitOfWork) -> None:
        hold_or_release(work, self.season, "released")

    def follow_up(self, system: System) -> None:
        system.wake_at(max(system.now(), invitations_at(system, self.season)))


class CorrectStandings(InSeason):
    """Rank final standings again with all that has arrived since, and invite the true top 18."""

    def describe(self, system: System) -> str:
        head, late = head_of(system, self.season), late_results.late_results(system, self.season)
        corrected = late_results.rank_with(system, self.season, head, late).snapshot
        return (
            f"Season {self.season} is ranked again with today's flags and rankings and with its late events, "
            f"of which there are {len(late):,}. So {top_18_change(system, self.season, head, corrected)}"
        )

    def decide(self, work: UnitOfWork) -> None:
        rows = late_results.correct_standings(work, self.season).snapshot
        follow_correction(work, self.season, [row.player_id for row in rows])

    def follow_up(self, system: System) -> None:
        late_results.store_counted(system, self.season)
