"""What operators need to know about the standings: why they wait, and where our numbers are in doubt."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from chalicelib.core.calendar import format_time
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.ops.names import mention
from chalicelib.tournament.advance import open_seasons
from chalicelib.tournament.feed import failing_messages
from chalicelib.tournament.finals.service import can_be_corrected
from chalicelib.tournament.intake.late_results import LateResult, late_results, rank_with
from chalicelib.tournament.qualifying.game_rankings import GameRanking, game_rankings
from chalicelib.tournament.qualifying.published import Head, head_of, is_being_checked, newest
from chalicelib.tournament.qualifying.ranking import INVITED, WEEK_LISTED, Row, differing_only_in_case
from chalicelib.tournament.qualifying.reranking import NeedsEveryTally
from chalicelib.tournament.qualifying.tallies import stored_tallies
from chalicelib.tournament.qualifying.waiting import wait_of

QUEUE_GRACE = timedelta(minutes=10)
SHOWN_AFTER_VOTE = timedelta(days=1)
"""Once the vote has closed, nothing can count a late result, so its alarm rings only for this long."""
EXAMPLES = 3
MOST_LATE_RANKED = 2000
"""The alarms are checked every minute. With more late events than this, only a preview ranks them."""


def waiting_standings(system: System) -> Iterator[str]:
    for season in open_seasons(system):
        head = head_of(system, season, cached=True)
        if not is_being_checked(system, season, head):
            continue
        wait = wait_of(system, season, head)
        if wait.until is None:
            yield f"Season {season}'s standings wait for {wait.reason}."
        elif system.now() < wait.until:
            # The end of an outage that is still going on moves every minute, and is no new fault each time.
            until = "" if wait.after_outage else f" They become final on {format_time(wait.until)}."
            yield f"Season {season}'s standings wait for {wait.reason}.{until}"
        elif system.now() >= wait.until + QUEUE_GRACE and not head.is_sealed:
            yield f"Season {season}'s standings wait for the events queue to clear, and for a good probe."


def failing_queue(system: System) -> Iterator[str]:
    old = {id_: at for id_, at in failing_messages(system).items() if system.now() >= at + QUEUE_GRACE}
    if old:
        oldest = min(old, key=old.__getitem__)
        yield f"Queued events keep failing. The oldest is message {oldest}, of {format_time(old[oldest])}."


def late_arrivals(system: System) -> Iterator[str]:
    for season in open_seasons(system):
        head = head_of(system, season, cached=True)
        if not head.final or head.counted_late:
            continue
        late = late_results(system, season, limit=MOST_LATE_RANKED + 1)
        if not can_be_corrected(system, season):
            if recent := [each for each in late if system.now() < each.arrived_at + SHOWN_AFTER_VOTE]:
                yield f"Season {season}: {_named(recent)} came late. The vote is over, so nothing changes."
            continue
        if len(late) > MOST_LATE_RANKED:
            yield f"Season {season}: over {MOST_LATE_RANKED:,} events came late. Preview `correct-standings`."
            continue
        checksums = {week: ranking.checksum for week, ranking in game_rankings(system, season).items()}
        weeks = sorted({week for week, _ in checksums.items() ^ head.game_weeks.items()})
        what = [f"a change to the game's ranking of week {week}" for week in weeks]
        if late:
            what.append(_named(late))
        if what:
            effect = _what_a_correction_would_do(system, season, head, late)
            yield f"Season {season}: {' and '.join(what)} came late. {effect}"


def _what_a_correction_would_do(system: System, season: int, head: Head, late: Sequence[LateResult]) -> str:
    try:
        corrected = rank_with(system, season, head, late, quickly=True).snapshot
    except NeedsEveryTally:
        return "Preview `correct-standings`."
    return f"With `correct-standings`, {top_18_change(system, season, head, corrected)}"


def top_18_change(system: System, season: int, head: Head, corrected: Sequence[Row]) -> str:
    before = [row.player_id for row in newest(system, season, head)[:INVITED]]
    after = [row.player_id for row in corrected[:INVITED]]
    enters = mention(player for player in after if player not in before)
    leaves = mention(player for player in before if player not in after)
    if enters or leaves:
        return f"the top 18 change. Enters: {enters or 'nobody'}. Leaves: {leaves or 'nobody'}."
    return "the top 18 stay as they are." if before == after else "the same 18 are in a different order."


def standings_notes(system: System) -> Iterator[str]:
    """Yield what `status` shows beside the alarms: holds, each week's source, and any doubt about them."""
    for season in open_seasons(system):
        head, rankings = head_of(system, season), game_rankings(system, season)
        if head.operator and not head.is_sealed:
            yield f"Season {season}'s standings are {head.operator} by an operator."
        for week, sent in sorted(rankings.items()):
            assert sent.as_of
            state = "final" if sent.final else f"not final, as of {format_time(sent.as_of)}"
            yield f"Season {season}, week {week}: the game's own ranking, {state}."
        if final := {week: sent for week, sent in sorted(rankings.items()) if sent.final}:
            yield from (f"Season {season}, {text}" for text in _disagreements(system, season, head, final))
        snapshot = newest(system, season, head)
        listed = [*snapshot[:WEEK_LISTED], *(row for rows in snapshot.weeks.values() for row in rows)]
        for ids in differing_only_in_case(row.player_id for row in listed):
            yield f"Season {season}: {' and '.join(ids)} differ only in letter case, but are two players."


def _disagreements(system: System, season: int, head: Head, final: dict[int, GameRanking]) -> Iterator[str]:
    """Compare the coins of everyone who earns points by either ranking. The order of a tie may differ."""
    try:
        ranked = rank_with(system, season, head, [], quickly=True)
    except NeedsEveryTally:
        yield "the game's rankings cannot be compared with the prizes just now."
        return
    for week, sent in final.items():
        if not ranked.weeks_by_prizes[week]:
            continue  # This game sends its rankings without its prizes.
        rows = (*ranked.snapshot.weeks[week], *ranked.weeks_by_prizes[week])
        players = list(dict.fromkeys(row.player_id for row in rows if row.points))
        for player, stored in stored_tallies(UnitOfWork(system), season, players).items():
            won = stored.tally.weeks.get(week)
            listed, ours = sent.row_of(player), won.coins if won else 0
            if listed is None or listed.coins != ours:
                says = (
                    f"gives player {player} {listed.coins:,} coins"
                    if listed
                    else f"does not list player {player}"
                )
                yield f"week {week}: the game's ranking {says}, but their prizes add up to {ours:,}."


def _named(late: Sequence[LateResult]) -> str:
    ids = ", ".join(result.event_id for result in late[:EXAMPLES])
    return f"event {ids}" if len(late) == 1 else f"{len(late):,} events, such as {ids},"
