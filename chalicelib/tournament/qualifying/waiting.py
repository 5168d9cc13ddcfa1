"""When a season's standings can become final, and what they wait for until then."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.core.calendar import format_time
from chalicelib.core.seasons import invitations_at
from chalicelib.core.system import System
from chalicelib.tournament import feed
from chalicelib.tournament.outages.questions import when_standings_can_be_final
from chalicelib.tournament.outages.store import uptime_of
from chalicelib.tournament.qualifying.game_rankings import stored_rankings
from chalicelib.tournament.qualifying.published import Head
from chalicelib.tournament.qualifying.tallies import has_tallies

TIME_TO_CATCH_UP = timedelta(hours=1)
"""Once the game's feed works again, it gets this long to send what it still holds."""


class Wait(NamedTuple):
    until: datetime | None
    """None if only the game or an operator can end the wait."""
    reason: str | None = None
    """What they wait for, in words for an operator. None if they are due at the published time."""
    after_outage: bool = False


def wait_of(system: System, season: int, head: Head) -> Wait:
    """Say how long the standings of a season that has ended must wait. The queue is checked separately."""
    on_time = Wait(invitations_at(system, season))
    if head.operator == "released":
        return on_time
    if head.operator == "held":
        return Wait(None, "an operator to release them")
    wait = _wait_for_game(system, season) or on_time
    if wait.until is None:
        return wait
    until = when_standings_can_be_final(uptime_of(system), wait.until, system.now())
    if until > wait.until:
        return Wait(until, "the game to send again what we missed in our outage", after_outage=True)
    return wait


def _wait_for_game(system: System, season: int) -> Wait | None:
    rankings = stored_rankings(system, [season])
    if unfinished := sorted(week for (_, week), ranking in rankings.items() if not ranking.final):
        return Wait(None, f"the game's final ranking of week {' and week '.join(map(str, unfinished))}")
    heard_at = feed.first_heard_after(system, season)
    if heard_at is None:
        wait = Wait(None, "the game, which has sent no result or ranking since the season ended")
    else:
        ready_at = max(filter(None, [heard_at, *(ranking.wait_ended_at for ranking in rankings.values())]))
        if ready_at + TIME_TO_CATCH_UP <= invitations_at(system, season):
            return None
        wait = Wait(ready_at + TIME_TO_CATCH_UP, f"the game to catch up, from {format_time(ready_at)}")
    game_sent_anything = (
        rankings or season in feed.feed_of(system).first_result_in or has_tallies(system, season)
    )
    return wait if game_sent_anything else None
