"""A season's roster: one document, from the invitations to the lock."""

from collections import Counter
from datetime import date, datetime, timedelta
from typing import Literal, Self

from pydantic import Field

from chalicelib.core.calendar import LOCK_HOUR, bucharest
from chalicelib.core.events import BOT_PREFIX
from chalicelib.core.values import Document
from chalicelib.tournament.qualifying.ranking import INVITED

SEATS = INVITED
HOURS = (17, 18, 19)
USUAL_HOUR = 18
OFFER_TIME = timedelta(hours=12)
PROMPT_MAIL = timedelta(minutes=2)
"""An offer shows at once and is mailed by the next sweep. Only a later mail moves its end."""

ClaimState = Literal["invited", "offered", "confirmed", "declined", "expired", "removed"]
Cause = Literal["outage", "operator"]
SeatLoss = Literal["flag", "operator", "erased", "declined"]


class Claim(Document):
    """One player's invitation or offer, and what came of it."""

    player_id: str
    place: int
    state: ClaimState
    since: datetime
    told_at: datetime | None = None
    """When its mail went out, or proved undeliverable. Until then no deadline runs for it."""
    extended_to: datetime | None = None
    """An offer's later end, after an outage or by an operator."""
    vote: int | None = None
    flagged: bool = False
    """As last seen while the vote was open."""
    reminded_of: datetime | None = None
    answered_before_move: bool = False
    """The weekend has been postponed since, so no invitation will tell them of it."""
    lost_to: SeatLoss | None = None
    """What took the seat for good, unless it was the deadline."""
    reinstated_as: Literal["invitee", "reserve"] | None = None

    @property
    def invitee(self) -> bool:
        return self.reinstated_as == "invitee" if self.reinstated_as else self.place <= SEATS

    @property
    def unanswered(self) -> bool:
        return self.state in ("invited", "offered")

    @property
    def holds_seat(self) -> bool:
        return self.unanswered or self.state == "confirmed"


class Entrant(Document):
    player_id: str
    bot: bool
    season_place: int | None
    """None for a bot."""
    disqualified_in: int | None = Field(None, ge=0, le=5)
    """The last round that had started, or 0. From that round's cut on they count as a bot does."""


class FirstReserve(Document):
    """Reinstated while no seat was free."""

    player_id: str
    place: int
    since: datetime


class Roster(Document):
    season: int
    saturday: date
    claims: tuple[Claim, ...]
    """In season order."""
    vote_closes_at: datetime
    """At the earliest: see `vote_deadline`."""
    least_notice: timedelta
    """What an invitation that goes out late still gets."""
    reached: int = SEATS
    """The last season place whose turn has come: the cursor into the reserves."""
    reserves_left: bool = True
    first_reserves: tuple[FirstReserve, ...] = ()
    hour: int | None = None
    """Set when the vote closes."""
    waiting: bool = False
    """The vote would pass the lock. Nothing moves until it is postponed or cancelled."""
    postponed: bool = False
    outages_counted_until: datetime | None = None
    """The deadlines have been moved for every outage up to here."""
    vote_extended_at: datetime | None = None
    """When an outage or an operator last gave the vote more time."""
    moved_by: Cause | None = None
    """What last extended the vote, or moved or held the weekend."""
    locked_at: datetime | None = None
    cancelled: bool = False

    @property
    def locks_at(self) -> datetime:
        return self.locked_at or bucharest(self.saturday, LOCK_HOUR)

    @property
    def locked(self) -> bool:
        return self.locked_at is not None

    @property
    def voting(self) -> bool:
        return self.hour is None

    @property
    def untold(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.unanswered and claim.told_at is None]

    @property
    def holders(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.holds_seat]

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        """The 18 who would play if the roster locked now."""
        seated = [claim for claim in self.claims if claim.state == "confirmed"]
        humans = [Entrant(player_id=c.player_id, bot=False, season_place=c.place) for c in seated]
        numbers = range(1, SEATS - len(humans) + 1)
        return (
            *humans,
            *(Entrant(player_id=f"{BOT_PREFIX}{n}", bot=True, season_place=None) for n in numbers),
        )

    @property
    def votes(self) -> dict[int, int]:
        cast = Counter(claim.vote for claim in self.claims if not claim.flagged)
        return {hour: cast[hour] for hour in HOURS}

    @property
    def leading_hour(self) -> int:
        votes = self.votes
        leaders = [hour for hour in HOURS if votes[hour] == max(votes.values())]
        return leaders[0] if len(leaders) == 1 else USUAL_HOUR

    def is_due_to_lock(self, now: datetime) -> bool:
        return now >= self.locks_at and not self.voting

    def claim_of(self, player_id: str) -> Claim | None:
        return next((claim for claim in self.claims if claim.player_id == player_id), None)

    def first_reserve(self, player_id: str) -> FirstReserve | None:
        return next((each for each in self.first_reserves if each.player_id == player_id), None)

    def may_answer(self, claim: Claim) -> bool:
        return claim.holds_seat or (claim.state == "declined" and self.voting and not claim.lost_to)

    def vote_deadline(self, now: datetime) -> datetime:
        """While an invitee has yet to be told, it keeps moving ahead of the clock."""
        if self.voting and self.untold:
            return max(self.vote_closes_at, now + self.least_notice)
        return self.vote_closes_at

    def deadline_of(self, claim: Claim, now: datetime) -> datetime:
        """When this claim must be answered by."""
        if claim.invitee:
            return self.vote_deadline(now)
        told_at = claim.told_at or now
        ends_at = (claim.since if told_at - claim.since <= PROMPT_MAIL else told_at) + OFFER_TIME
        return min(max(ends_at, claim.extended_to or ends_at), self.locks_at)

    def with_claims(self, *changed: Claim) -> Self:
        """With these claims added, or in place of the same players' own."""
        by_player = {claim.player_id: claim for claim in (*self.claims, *changed)}
        return self.replace(claims=tuple(sorted(by_player.values(), key=lambda claim: claim.place)))
