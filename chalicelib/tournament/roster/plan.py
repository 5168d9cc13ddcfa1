"""What an operator has decided about a season's finals before anyone is invited to them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

from chalicelib.core.aws.store import ConditionFailed, Key, parse_if_found, save, unchanged
from chalicelib.core.calendar import Calendar
from chalicelib.core.errors import NotNow
from chalicelib.core.seasons import named_season
from chalicelib.core.system import System
from chalicelib.core.values import Document
from chalicelib.tournament.roster import amendments
from chalicelib.tournament.roster.answers import CANCELLED
from chalicelib.tournament.roster.model import Roster


class Plan(Document):
    saturday: date | None = None
    """Only if the finals are postponed."""
    cancelled: bool = False

    def postponed(self, saturday: date, season: int, calendar: Calendar) -> "Plan":
        if self.cancelled:
            raise CANCELLED()
        if saturday != self.saturday:
            amendments.check_saturday(saturday, self.saturday or calendar.saturday(season), season, calendar)
        return self.replace(saturday=saturday)

    def applied_to(self, roster: Roster, calendar: Calendar, now: datetime) -> Roster:
        """Cancelled finals invite nobody."""
        if self.cancelled:
            return amendments.cancel(roster.replace(claims=(), reserves_left=False), now)
        with suppress(NotNow):  # Too late even for that weekend: the roster waits for an operator.
            return amendments.postpone(roster, self.saturday, calendar, now) if self.saturday else roster
        return roster


def plan_key(season: int) -> Key:
    return Key(f"SEASON#{season}", "PLAN")


def load_plan(system: System, season: int) -> Plan:
    return system.store.load(plan_key(season), Plan) or Plan()


def change_plan(system: System, season: int, roster_key: Key, change: Callable[[Plan], Plan]) -> bool:
    """False if the season has a roster, which is then the one to change."""
    named_season(system, str(season), ended=False)
    for _ in system.store.tries():
        items = system.store.get_many([plan_key(season), roster_key])
        if roster_key in items:
            return False
        before = parse_if_found(Plan, items.get(plan_key(season))) or Plan()
        after = change(before)
        with suppress(ConditionFailed):
            if after != before:
                system.store.write(
                    save(plan_key(season), after, items.get(plan_key(season))), unchanged(roster_key, None)
                )
            return True
    raise AssertionError("tries() raises when it runs out")
