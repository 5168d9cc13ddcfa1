"""The stored weekend. Every change takes the roster along, and carries what it owes the players."""

from collections.abc import Callable, Sequence
from datetime import datetime

from chalicelib.core.aws.store import Write
from chalicelib.core.system import System
from chalicelib.tournament.finals.weekend import Weekend, weekend_key
from chalicelib.tournament.roster.model import Roster
from chalicelib.tournament.roster.service import writes_after_lock
from chalicelib.tournament.situation.model import Finals
from chalicelib.tournament.situation.news import owed_for
from chalicelib.tournament.workflow.table_notices import calls_to

Decision = tuple[Weekend, Sequence[Write]]


def change_weekend(system: System, seen: Weekend, decide: Callable[[Weekend], Decision]) -> Weekend:
    """`seen` stands in for a weekend that no wake-up has stored yet."""

    def with_what_it_owes(stored: Weekend | None) -> Decision:
        before = stored or seen
        after, writes = decide(before)
        return after, [*writes, *_owed(system, before, after)] if after != before else writes

    return system.store.change(weekend_key(seen.season), Weekend, with_what_it_owes)


def _owed(system: System, before: Weekend, after: Weekend) -> list[Write]:
    def tell(old: Roster, new: Roster, now: datetime) -> list[Write]:
        return [*owed_for(Finals(old, before), Finals(new, after), now), *calls_to(before, after, now)]

    return writes_after_lock(
        system,
        after.season,
        saturday=after.saturday,
        cancelled=after.ending == "cancelled",
        moved_by=after.delay.cause if after.delay else "operator",
        tell=tell,
    )
