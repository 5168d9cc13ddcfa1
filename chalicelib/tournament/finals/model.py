"""A season's finals as one value."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from chalicelib.core.calendar import LOCK_HOUR, Calendar, bucharest
from chalicelib.core.values import Document
from chalicelib.tournament.finals.roster.model import Roster
from chalicelib.tournament.finals.weekend.model import Weekend


class Plan(Document):
    """What an operator has decided before the invitations. The roster takes it over when it is made."""

    saturday: date | None = None
    """The new date, if the finals are postponed."""
    cancelled: bool = False


@dataclass(frozen=True)
class Finals:
    """The finals have a plan from the season's first day, a roster from the invitations, and a weekend from
    the lock. Ask this value, and not its parts, for the date and whether the finals are cancelled.
    """

    season: int
    calendar: Calendar
    plan: Plan
    roster: Roster | None = None
    weekend: Weekend | None = None

    @property
    def saturday(self) -> date:
        """The first day of the weekend on which the remaining rounds will be played."""
        return (self.roster or self.plan).saturday or self.calendar.saturday(self.season)

    @property
    def postponed(self) -> bool:
        return self.roster.postponed if self.roster else self.plan.saturday is not None

    @property
    def cancelled(self) -> bool:
        return (self.roster or self.plan).cancelled

    @property
    def locks_at(self) -> datetime:
        return self.roster.locks_at if self.roster else bucharest(self.saturday, LOCK_HOUR)

    def with_plan(self, plan: Plan) -> "Finals":
        return replace(self, plan=plan)

    def with_roster(self, roster: Roster) -> "Finals":
        return replace(self, roster=roster)

    def with_weekend(self, weekend: Weekend) -> "Finals":
        """The roster follows the weekend when that moves or is cancelled, so the two never disagree."""
        assert self.roster, "a weekend is made from a roster"
        roster = self.roster.replace(cancelled=self.cancelled or weekend.ending == "cancelled")
        if weekend.saturday != self.saturday:
            cause = weekend.delay.cause if weekend.delay else "operator"
            roster = roster.replace(saturday=weekend.saturday, postponed=True, moved_by=cause)
        return replace(self, roster=roster, weekend=weekend)
