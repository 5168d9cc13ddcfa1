"""The last work of a weekend: awarding its prizes, and then publishing its record."""

from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.finals.service import change_weekend
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.finals.weekend.transitions import OutOfTurn
from chalicelib.tournament.prizes.podiums import add_podium
from chalicelib.tournament.prizes.service import award_prize
from chalicelib.tournament.record.service import publish_record


def settle(system: System, season: int) -> None:
    """Each step skips what is done, so this may stop anywhere, and several callers may run it at once."""
    finals = load_finals(system, season)
    weekend = finals.weekend
    if weekend is None or weekend.ending is None:
        raise OutOfTurn("the weekend is not over")
    if weekend.settled:
        return
    for player_id in weekend.prize_winners:
        transact(system, award_prize, finals, player_id)
    if weekend.has_prizes:
        add_podium(system, weekend)
    publish_record(system, weekend)
    transact(system, change_weekend, season, lambda stored: stored.replace(settled=True))
