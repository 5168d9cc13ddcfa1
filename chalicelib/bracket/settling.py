"""The last of a weekend: its prizes, then its record."""

from chalicelib.finals.course import OutOfTurn
from chalicelib.finals.weekend import Weekend, weekend_key
from chalicelib.prizes.service import award_prizes
from chalicelib.record.service import publish_record
from chalicelib.system import System


def settle(system: System, weekend: Weekend) -> None:
    """Nothing changes a weekend that has ended, so any number of callers may do this at once."""
    if weekend.ending is None:
        raise OutOfTurn("the weekend is not over")
    if weekend.settled:
        return
    if weekend.played:
        award_prizes(system, weekend)
    publish_record(system, weekend)
    system.store.change(weekend_key(weekend.season), Weekend, lambda _: (weekend.but(settled=True), ()))
