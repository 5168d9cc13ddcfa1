"""Says which points, seat or prize a player would lose under given flags, for the preview of a change."""

from collections.abc import Iterator

from chalicelib.core.seasons import calendar_of, first_season, running_season
from chalicelib.core.system import System
from chalicelib.tournament.finals.awards import load_award
from chalicelib.tournament.finals.service import can_be_corrected, current_finals
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.player_data.losses import Losses, losses_of
from chalicelib.tournament.players.flags import Flags
from chalicelib.tournament.qualifying.challenge import POINTS_PER_DAY
from chalicelib.tournament.qualifying.service import final_place


def consequences(system: System, player_id: str, flags: Flags) -> Iterator[str]:
    running, flagged = running_season(system), flags.at(system.now())
    for season in range(max(first_season(system), running - 1), running + 1):
        losses = losses_of(system, player_id, season, flags)
        correctable = can_be_corrected(system, season)
        if losses.left_out and correctable:
            yield f"Season {season}'s final standings stay without them, unless you run `correct-standings`."
            continue
        if losses.final and losses.left_out:
            yield f"Season {season}'s standings are final, and stay without them."
        elif lost := ", ".join(_points(system, season, losses)):
            final = ", which is final," if losses.final else ""
            yield f"In season {season}{final} these stay lost: {lost}."
        if losses.left_out and not losses.final:
            how_long = " while the flag stands" if flagged else ""
            yield f"Season {season}'s standings leave them out{how_long}."
        if seat := _seat(system, player_id, season, flagged=flagged, left_out=losses.left_out):
            yield seat
        if correctable:
            yield f"Until the vote closes, `correct-standings` can rank season {season} again with this."


def _points(system: System, season: int, losses: Losses) -> Iterator[str]:
    for week, points in losses.weeks.items():
        if points and calendar_of(system).week_end(season, week) <= system.now():
            yield f"{points} points of week {week}"
    yield from (f"{POINTS_PER_DAY} points of the Challenge on {day}" for day in losses.days)


def _seat(system: System, player_id: str, season: int, *, flagged: bool, left_out: bool) -> str | None:
    roster, award = current_finals(system, season).roster, load_award(system, season, player_id)
    claim = roster.claim_of(player_id) if roster else None
    if award:
        held = f"Their season {season} prize stays held until `release-prize` or `void-prize`."
        return held if award.state == "held" else f"Their season {season} prize stays {award.state}."
    if roster is None or roster.cancelled:
        return None
    if not (claim and claim.holds_seat):
        place = final_place(system, season, player_id)
        passed_over = place is not None and (place <= roster.reached or not roster.reserves_left)
        lost_their_turn = claim.state == "removed" if claim else left_out or passed_over
        if flagged or roster.first_reserve(player_id) or not lost_their_turn:
            return None
        if roster.locked:
            return f"They get no seat in season {season} by this."
        return f"They get no seat in season {season} by this: `reinstate` them."
    if not flagged:
        return None
    if roster.voting:
        return "They cannot answer or vote, and lose their seat if the flag stands when the vote closes."
    if not roster.locked:
        return f"They lose their seat in season {season}."
    weekend = load_weekend(system, season)
    return (
        None if weekend and weekend.ending else "They play on unless disqualified, and their prize is held."
    )
