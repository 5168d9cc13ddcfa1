"""A season's roster: who has an invitation, an offer or a seat, from the invitations to the lock."""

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
"""An offer shows in the game at once. Its end moves only if its mail takes longer than this to follow."""
LOCK_BEFORE_PLAY = timedelta(hours=2)
"""The lock can wait for an offer, but only until this long before round 1."""

ClaimState = Literal["invited", "offered", "confirmed", "declined", "expired", "removed"]
Cause = Literal["outage", "operator"]
SeatLoss = Literal["flag", "operator", "erased", "declined"]


class Claim(Document):
    """One player's invitation or offer, and what came of it."""

    player_id: str
    place: int
    """Their place in the season's standings."""
    state: ClaimState
    since: datetime
    """When the invitation or offer was made."""
    told_at: datetime | None = None
    """When its mail went out, or proved undeliverable. Until then no deadline runs for it."""
    invited_late: bool = False
    """An operator's action invited them after the others, so they have 12 hours of their own to answer."""
    extended_to: datetime | None = None
    """The later end that an outage or an operator gave to an offer or a late invitation."""
    vote: int | None = None
    flagged: bool = False
    """Whether the player was flagged when we last looked while the vote was open."""
    reminded_of: datetime | None = None
    """The deadline of which they have been reminded."""
    answered_before_move: bool = False
    """They answered before the finals were postponed, so no new invitation will tell them of the move."""
    lost_to: SeatLoss | None = None
    """What took the seat for good, unless it was the deadline."""
    reinstated_as: Literal["invitee", "reserve"] | None = None

    @property
    def invitee(self) -> bool:
        """An invitee may vote. Anyone else is a reserve."""
        return self.reinstated_as == "invitee" if self.reinstated_as else self.place <= SEATS

    @property
    def has_own_deadline(self) -> bool:
        """Everyone else shares the vote's deadline."""
        return self.invited_late or not self.invitee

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
    """A reinstated player who waits for a free seat, ahead of all the other reserves."""

    player_id: str
    place: int
    since: datetime


class Uninvited(Document):
    """An invitee whom a correction of the standings has moved out of the top 18."""

    player_id: str
    since: datetime
    place: int | None = None
    """None if they are no longer in the standings."""


class Roster(Document):
    season: int
    saturday: date
    claims: tuple[Claim, ...]
    """They are in the order of the standings."""
    vote_closes_at: datetime
    """The vote closes then or later. Use `vote_deadline` for the time to show."""
    least_notice: timedelta
    """How long an invitee has to answer when the invitations go out late."""
    reached: int = SEATS
    """The last place in the standings whose turn has come. The reserves after it are not stored."""
    reserves_left: bool = True
    first_reserves: tuple[FirstReserve, ...] = ()
    uninvited: tuple[Uninvited, ...] = ()
    hour: int | None = None
    """The hour at which play starts. It is set when the vote closes."""
    waiting: bool = False
    """The vote could not close before the lock. Nothing happens until an operator postpones or cancels."""
    postponed: bool = False
    outages_counted_until: datetime | None = None
    """The deadlines have been moved for every outage up to this time."""
    vote_extended_at: datetime | None = None
    """When an outage or an operator last gave the vote more time."""
    moved_by: Cause | None = None
    """What last extended the vote, or moved or held the weekend."""
    locked_at: datetime | None = None
    cancelled: bool = False

    @property
    def noon(self) -> datetime:
        """Saturday's noon is when the roster usually locks. No offer is made after it."""
        return bucharest(self.saturday, LOCK_HOUR)

    @property
    def locks_at(self) -> datetime:
        """The lock waits for any open offer that was extended past noon."""
        extended = (claim.extended_to for claim in self.claims if claim.unanswered and claim.extended_to)
        return self.locked_at or max([self.noon, *extended])

    @property
    def latest_lock(self) -> datetime:
        return bucharest(self.saturday, self.hour or min(HOURS)) - LOCK_BEFORE_PLAY

    @property
    def locked(self) -> bool:
        return self.locked_at is not None

    @property
    def voting(self) -> bool:
        return self.hour is None

    @property
    def untold(self) -> list[Claim]:
        """The claims whose mail has not gone out yet."""
        return [claim for claim in self.claims if claim.unanswered and claim.told_at is None]

    @property
    def vote_waits_for_mail(self) -> bool:
        return self.voting and any(not claim.has_own_deadline for claim in self.untold)

    @property
    def holders(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.holds_seat]

    @property
    def free_seats(self) -> int:
        """During the vote, a player who has declined can still confirm, so their seat is not free."""
        return SEATS - sum(map(self.may_answer, self.claims))

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        """The 18 who would play if the roster locked now."""
        seated = [claim for claim in self.claims if claim.state == "confirmed"]
        humans = [Entrant(player_id=c.player_id, bot=False, season_place=c.place) for c in seated]
        numbers = range(1, SEATS - len(humans) + 1)
        bots = [Entrant(player_id=f"{BOT_PREFIX}{n}", bot=True, season_place=None) for n in numbers]
        return (*humans, *bots)

    @property
    def votes(self) -> dict[int, int]:
        cast = Counter(claim.vote for claim in self.claims if not claim.flagged)
        return {hour: cast[hour] for hour in HOURS}

    @property
    def leading_hour(self) -> int:
        votes = self.votes
        leaders = [hour for hour in HOURS if votes[hour] == max(votes.values())]
        return leaders[0] if len(leaders) == 1 else USUAL_HOUR

    def must_lock(self, now: datetime) -> bool:
        """Say whether to lock even in an outage, because it costs nobody a seat or play cannot wait."""
        has_open_offer = any(claim.unanswered for claim in self.claims)
        return not self.voting and now >= (self.latest_lock if has_open_offer else self.noon)

    def makes_offers(self, now: datetime) -> bool:
        return not self.locked and (self.waiting or now < self.noon)

    def claim_of(self, player_id: str) -> Claim | None:
        return next((claim for claim in self.claims if claim.player_id == player_id), None)

    def first_reserve(self, player_id: str) -> FirstReserve | None:
        return next((each for each in self.first_reserves if each.player_id == player_id), None)

    def uninvited_player(self, player_id: str) -> Uninvited | None:
        return next((each for each in self.uninvited if each.player_id == player_id), None)

    def may_answer(self, claim: Claim) -> bool:
        return claim.holds_seat or (claim.state == "declined" and self.voting and not claim.lost_to)

    def vote_deadline(self, now: datetime) -> datetime:
        """While an invitation has not gone out, the deadline keeps moving ahead of the clock."""
        if self.vote_waits_for_mail:
            return max(self.vote_closes_at, now + self.least_notice)
        return self.vote_closes_at

    def deadline_of(self, claim: Claim, now: datetime) -> datetime:
        """Return the time by which this claim must be answered."""
        if not claim.has_own_deadline:
            return self.vote_deadline(now)
        told_at = claim.told_at or now
        runs_from = claim.since if told_at - claim.since <= PROMPT_MAIL else told_at
        ends = [min(runs_from + OFFER_TIME, self.noon), claim.extended_to]
        if claim.invitee:
            ends.append(self.vote_deadline(now))
        return max(end for end in ends if end)

    def with_claims(self, *changed: Claim) -> Self:
        """Add these claims. Each replaces any earlier claim of its player."""
        by_player = {claim.player_id: claim for claim in (*self.claims, *changed)}
        return self.replace(claims=tuple(sorted(by_player.values(), key=lambda claim: claim.place)))
