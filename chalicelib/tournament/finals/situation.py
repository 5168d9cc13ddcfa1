"""Where one player stands in a season's finals, and what comes next for them.

The card, the banner, the mail, the notices and the operator's look-up all take their facts from here.
It reads nothing: outlook.py loads a situation for the screens.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.model import Finals, Plan
from chalicelib.tournament.finals.prospects import Prospects, prospects_of
from chalicelib.tournament.finals.roster.answers import RosterStatus, seat_of
from chalicelib.tournament.finals.roster.model import Claim, ClaimState, Roster, Uninvited
from chalicelib.tournament.finals.weekend.model import Weekend
from chalicelib.tournament.finals.weekend.order_and_cut import Placing
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES, earliest_start

Phase = Literal["qualifying", "voting", "on_hold", "offers", "locked", "running", "over", "cancelled"]
SeatState = Literal[ClaimState, "none", "reserve", "playing", "out", "finished", "cancelled"]
MilestoneCode = Literal["day_ends", "week_ends", "invitations", "vote_closes", "offer_ends", "lock", "round"]
Reason = Literal[
    "flag",
    "operator",
    "erased",
    "declined",
    "disqualified",
    "reinstated",
    "nobody_confirmed",
    "outage",
    "replay",
    "corrected",
]


@dataclass(frozen=True)
class Situation:
    player_id: str
    now: datetime
    finals: Finals
    """The finals that the player's screen is about, brought up to now."""
    invitations_at: datetime | None = None
    """When the next invitations are due."""
    award: Award | None = None
    flagged: bool = False
    season_place: int | None = None
    """It is looked up only for a player who may be a reserve."""
    plan: Plan | None = None
    """What an operator has decided about the finals that those next invitations are for."""
    lost_to_flag: Literal["standings", "turn"] | None = None
    """A flag kept the player out of the final standings, or made them miss their turn as a reserve."""
    unavailable_ahead: int | None = None
    """How many of the reserves ahead are flagged or erased. None means that we have not looked."""
    other_finals: "Situation | None" = None
    """Their situation in another season's finals, if they have a part in two at once."""

    @property
    def season(self) -> int:
        return self.finals.season

    @property
    def roster(self) -> Roster | None:
        return self.finals.roster

    @property
    def weekend(self) -> Weekend | None:
        return self.finals.weekend

    @cached_property
    def claim(self) -> Claim | None:
        return self.roster.claim_of(self.player_id) if self.roster else None

    @property
    def on_roster(self) -> tuple[Roster, Claim]:
        """Return the roster and the player's claim. The caller must know that the player has one."""
        assert self.roster
        assert self.claim
        return self.roster, self.claim

    @property
    def uninvited(self) -> Uninvited | None:
        """A correction took their invitation, and they have not been given another turn since."""
        roster = self.roster
        if roster is None or roster.locked or self.claim or roster.first_reserve(self.player_id):
            return None
        return roster.uninvited_player(self.player_id)

    @cached_property
    def seat(self) -> RosterStatus:
        if self.roster is None:
            return RosterStatus(season=self.season, state="none")
        place = self.uninvited.place if self.uninvited else self.season_place
        seat = seat_of(self.roster, self.player_id, self.now, place=place, flagged=self.flagged)
        if seat.reserves_ahead and self.unavailable_ahead:
            return seat.replace(reserves_ahead=seat.reserves_ahead - self.unavailable_ahead)
        return seat

    @cached_property
    def prospects(self) -> Prospects | None:
        """Only a finalist whose table has ended before the rest of its round has prospects."""
        return prospects_of(self.weekend, self.player_id) if self.weekend else None

    @property
    def will_be_cut(self) -> bool:
        """The round is not over, but no result at the other tables can save the player."""
        return self.prospects is not None and self.prospects.goes_on is False

    @property
    def may_still_play(self) -> bool:
        """Only such a player is told about deadlines, start times and changes to them."""
        if self.phase in ("over", "cancelled"):
            return False
        if self.state == "playing":
            return not self.will_be_cut
        if self.roster and self.claim and not self.disqualified and not self.placing:
            return self.roster.may_answer(self.claim)
        return self.state == "reserve"

    @cached_property
    def placing(self) -> Placing | None:
        """A finalist's place after the rounds that have ended. It is None until play begins."""
        begun = self.weekend and self.weekend.state not in ("scheduled", "cancelled")
        if self.weekend and begun and self.player_id in self.weekend.humans:
            return self.weekend.placing_of(self.player_id)
        return None

    @property
    def phase(self) -> Phase:
        """Finals are on hold only once no table plays. A player told any sooner might leave their table."""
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
    def under_review(self) -> bool:
        """A flag keeps the player from taking a seat or voting, which they could otherwise still do."""
        flagged = self.flagged or (self.claim is not None and self.claim.flagged)
        return flagged and self.may_still_play and self.phase in ("voting", "offers")

    @property
    def disqualified(self) -> bool:
        in_play = self.weekend is not None and self.player_id in self.weekend.disqualified
        return in_play or (self.award is not None and self.award.disqualified)

    @property
    def state(self) -> SeatState:
        if self.disqualified:
            return "removed"
        if self.placing is None:
            return self.seat.state
        if self.phase == "over":
            return "finished"
        return "out" if self.placing.out_after else "playing"

    @property
    def reason(self) -> Reason | None:
        """Say why the player lost their seat, or why the finals do not follow the timetable."""
        roster, weekend, claim = self.roster, self.weekend, self.claim
        if roster is None:
            return None
        if self.disqualified:
            return "disqualified"
        if claim and claim.lost_to and (self.phase != "cancelled" or claim.state == "removed"):
            return claim.lost_to
        if self.phase == "cancelled":
            by_operator = roster.holders or not roster.claims or self._cancelled_before_the_lock
            return "operator" if by_operator else "nobody_confirmed"
        if self.lost_to_flag:
            return "flag"
        if weekend and (upcoming := weekend.round(self.next_round or 0)) and upcoming.replays:
            return "replay"
        if weekend and weekend.delay:
            return weekend.delay.cause
        in_line = roster.first_reserve(self.player_id) and self.state == "reserve"
        if in_line or (claim and claim.reinstated_as and claim.unanswered):
            return "reinstated"
        if self.uninvited or (claim and claim.invited_late and claim.unanswered):
            return "corrected"
        if roster.waiting:
            return "outage"
        return roster.moved_by if roster.voting or self.postponed else None

    @property
    def postponed(self) -> bool:
        """The finals have moved to a weekend on which nothing has been played yet."""
        begun = self.weekend and any(each.saturday == self.weekend.saturday for each in self.weekend.rounds)
        return bool(self.roster and self.roster.postponed and not begun)

    @property
    def retimed(self) -> bool:
        """The next round has been given a time that differs from the timetable."""
        weekend, number = self.weekend, self.next_round
        return bool(
            weekend and number and weekend.delay and weekend.delay.until != weekend.scheduled_at(number)
        )

    @property
    def _cancelled_before_the_lock(self) -> bool:
        assert self.roster
        return self.roster.locks_at < self.roster.replace(locked_at=None).locks_at

    @property
    def next_round(self) -> int | None:
        return self.weekend.next_number if self.weekend else 1

    def round_start(self, number: int) -> datetime | None:
        """Return None until the vote has chosen the hour, and when the finals are cancelled or on hold."""
        if self.roster is None or self.roster.hour is None or self.phase == "cancelled":
            return None
        if self.weekend is None:
            return earliest_start(number, self.roster.saturday, self.roster.hour)
        waits = any(n <= number and not delay.until for n, delay in self.weekend.delays.items())
        return None if waits else self.weekend.starts_at(number)

    @property
    def play(self) -> dict[int, datetime]:
        """Give the start of each coming round that opens a day, follows a break or has a new time."""
        first = self.next_round
        if first is None or self.state not in ("offered", "confirmed", "playing") or self.will_be_cut:
            return {}
        retimed = set(self.weekend.delays if self.weekend else ())
        if self.reason == "replay":
            retimed.add(first)
        days = {}
        for number in range(first, len(STAGES) + 1):
            at, before = self.round_start(number), number > 1 and self.round_start(number - 1)
            after_a_break = not before or (at and at - before > ROUND_GAP and self._is_on_time(number, at))
            if at and at > self.now and (after_a_break or number in retimed):
                days[number] = at
        return days

    def _is_on_time(self, number: int, at: datetime) -> bool:
        """A round that is late only because the one before it overran does not follow a break."""
        return self.weekend is None or at == self.weekend.scheduled_at(number)

    @property
    def upcoming(self) -> tuple[MilestoneCode, datetime] | None:
        """Give the next moment that matters to this player, unless it is already overdue."""
        code, at = self._next()
        return (code, at) if at and at > self.now else None

    def _next(self) -> tuple[MilestoneCode, datetime | None]:
        if self.roster is None or self.phase in ("over", "cancelled"):
            return "invitations", None if self.plan and self.plan.cancelled else self.invitations_at
        if not self.may_still_play:
            return "round", None
        if self.claim and self.claim.unanswered and self.seat.deadline != self.roster.vote_deadline(self.now):
            return "offer_ends", self.seat.deadline
        if self.roster.voting:
            return "vote_closes", None if self.roster.waiting else self.roster.vote_deadline(self.now)
        if not self.roster.locked:
            return "lock", self.roster.locks_at
        return "round", self.round_start(self.next_round) if self.next_round else None
