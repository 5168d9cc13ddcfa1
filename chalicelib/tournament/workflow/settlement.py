"""The last of a weekend: its prizes, then its record."""

from chalicelib.core.system import System
from chalicelib.tournament.finals.transitions import OutOfTurn
from chalicelib.tournament.finals.weekend import Weekend, weekend_key
from chalicelib.tournament.prizes.service import award_prizes
from chalicelib.tournament.record.service import publish_record


def settle(system: System, weekend: Weekend) -> None:
    """Nothing changes a weekend that has ended, so any number of callers may do this at once."""
    if weekend.ending is None:
        raise OutOfTurn("the weekend is not over")
    if weekend.settled:
        return
    if weekend.has_prizes:
        award_prizes(system, weekend)
    publish_record(system, weekend)
    system.store.change(
        weekend_key(weekend.season), Weekend, lambda stored: ((stored or weekend).replace(settled=True), ())
    )
