"""Where the finals stand, and one player in them: pure rules over what is stored."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from chalicelib.api.screens.reader import MilestoneCode
from chalicelib.tournament.finals.order_and_cut import Placing
from chalicelib.tournament.finals.rounds import earliest_start
from chalicelib.tournament.finals.weekend import Weekend
from chalicelib.tournament.prizes.awards import Award
from chalicelib.tournament.roster.answers import Seat, seat_of
from chalicelib.tournament.roster.model import ClaimState, Roster

Phase = Literal["qualifying", "voting", "on_hold", "offers", "locked", "running", "over", "cancelled"]
SeatState = Literal[ClaimState, "none", "reserve", "playing", "out", "finished", "cancelled"]


@dataclass(frozen=True)
class Situation:
    player_id: str
    now: datetime
    season: int
    """The season being decided, or the running one until a first has ended."""
    invitations_at: datetime
    """The next that are owed."""
    roster: Roster | None = None
    """With every deadline up to now enforced."""
    weekend: Weekend | None = None
    award: Award | None = None
    flagged: bool = False
    season_place: int | None = None
    """Looked up only for someone who may be a reserve."""

    @cached_property
    def seat(self) -> Seat:
        if self.roster is None:
            return Seat(season=self.season, state="none")
        return seat_of(self.roster, self.player_id, self.now, place=self.season_place, flagged=self.flagged)

    @cached_property
    def placing(self) -> Placing | None:
        """For a finalist, once play has begun."""
        begun = self.weekend and self.weekend.state not in ("scheduled", "cancelled")
        if self.weekend and begun and self.player_id in self.weekend.humans:
            return self.weekend.placing_of(self.player_id)
        return None

    @property
    def phase(self) -> Phase:
        roster, state = self.roster, self.weekend.state if self.weekend else "scheduled"
        if roster is None:
            return "qualifying"
        if roster.cancelled or state == "cancelled":
            return "cancelled"
        if self.weekend and self.weekend.held and not self.weekend.under_way:
            return "on_hold"
        if state != "scheduled":
            return "running" if state == "running" else "over"
        if roster.voting:
            return "on_hold" if roster.waiting else "voting"
        return "locked" if roster.locked else "offers"

    @property
    def state(self) -> SeatState:
        if self.placing:
            return "finished" if self.phase == "over" else "out" if self.placing.out_after else "playing"
        return self.seat.state

    @property
    def may_be_reserve(self) -> bool:
        return bool(self.roster and not self.roster.locked and not self.roster.claim_of(self.player_id))

    @property
    def next_round(self) -> int | None:
        return self.weekend.next_number if self.weekend else 1

    def round_start(self, number: int) -> datetime | None:
        """None until the vote has given the hour, and for finals that are cancelled."""
        if self.roster is None or self.roster.hour is None or self.phase == "cancelled":
            return None
        if self.weekend:
            return None if self.phase == "on_hold" else self.weekend.starts_at(number)
        return earliest_start(number, self.roster.saturday, self.roster.hour)

    @property
    def upcoming(self) -> tuple[MilestoneCode, datetime] | None:
        """The next moment that matters to this player. One that is overdue has no time to count down to."""
        code, at = self._next()
        return (code, at) if at and at > self.now else None

    def _next(self) -> tuple[MilestoneCode, datetime | None]:
        if self.roster is None or self.phase in ("over", "cancelled"):
            return "invitations", self.invitations_at
        if self.state == "offered":
            return "offer_ends", self.seat.deadline
        if self.roster.voting:
            return "vote_closes", None if self.roster.waiting else self.roster.vote_deadline(self.now)
        if not self.roster.locked:
            return "lock", self.roster.locks_at
        return "round", self.round_start(self.next_round) if self.next_round else None
