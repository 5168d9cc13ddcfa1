"""A player's stored events, each with whether it counted and why not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from chalicelib.core.aws.store import Item
from chalicelib.core.errors import BAD_CURSOR
from chalicelib.core.events import (
    ChallengeEntry,
    ChallengeEvent,
    ChallengeGame,
    Event,
    LeagueEntry,
    LeaguePrize,
    MastersPayout,
    Void,
    day_it_counts,
    order,
    parse_event,
)
from chalicelib.core.seasons import calendar_of, rules_of
from chalicelib.core.system import System
from chalicelib.tournament.intake import NOTED, Receipt, receipt_of, receipts_of
from chalicelib.tournament.player_data.losses import Losses, losses_of
from chalicelib.tournament.players.flags import flags_in
from chalicelib.tournament.qualifying.challenge import GAMES, DayEvent, score_day
from chalicelib.tournament.qualifying.tallies import day_in

_CURSOR = re.compile(r"\d{20}\.[^\x00-\x1f]+")


@dataclass
class Ledger:
    system: System
    player_id: str
    items: Sequence[Item]
    """The player's own partition."""
    _losses: dict[int, Losses] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.flags = flags_in(next(self.under("FLAGS"), None))
        self.days = {day_it_counts(day[0]): day for day in map(day_in, self.under("DAY#")) if day}
        ids = [item["sk"].removeprefix(NOTED) for item in self.under(NOTED)]
        found = receipts_of(self.system, [*ids, *(change.event_id for change in self.flags.changes)])
        self._receipts = {receipt.event["id"]: receipt for receipt in found if receipt.event}

    def under(self, prefix: str) -> Iterator[Item]:
        return (item for item in self.items if item["sk"].startswith(prefix))

    def page(
        self, limit: int, cursor: str | None, season: int | None = None
    ) -> tuple[list[Event], str | None]:
        """Return one page of events, the latest first, and the cursor of the next page."""
        if cursor and not _CURSOR.fullmatch(cursor):
            raise BAD_CURSOR()
        wanted = (e for e in self._events() if season is None or self.week_of(e)[0] == season)
        events = sorted((e for e in wanted if not cursor or _position(e) < cursor), key=order, reverse=True)
        return events[:limit], _position(events[limit - 1]) if len(events) > limit else None

    def week_of(self, event: Event) -> tuple[int, int]:
        return calendar_of(self.system).week_of(day_it_counts(event))

    def why_not_counted(self, event: Event, receipt: Receipt | None = None) -> str | None:
        receipt = receipt or self._receipts.get(event.id) or Receipt()
        if receipt.late:
            return "Late: it came after its season's results had closed."
        if isinstance(event, Void):
            target = receipt_of(self.system, event.target_id).event
            if target and (target["player_id"] != self.player_id or target["type"] in ("void", "erase")):
                return "It names a void, an erasure or another player's event."
        elif event.type != "erase" and self.player_id in receipt.voided_by:
            return "Voided."
        if isinstance(event, LeagueEntry | MastersPayout):
            return "Entry fees and Masters prize coins never count."
        return self._why_not_scored(event) if isinstance(event, LeaguePrize | ChallengeEvent) else None

    def _why_not_scored(self, event: LeaguePrize | DayEvent) -> str | None:
        season, week = self.week_of(event)
        if season not in self._losses:
            self._losses[season] = losses_of(self.system, self.player_id, season, self.flags)
        losses, day = self._losses[season], day_it_counts(event)
        if isinstance(event, LeaguePrize):
            if week in losses.weeks:
                return "Flagged: its week is ranked without the player. It adds only to their season's coins."
        elif why := self._why_not_in_its_day(event, season):
            return why
        elif day in losses.days and not (losses.final and losses.left_out):
            return "Flagged when the day was won."
        return "Flagged: the season's standings leave the player out." if losses.left_out else None

    def _why_not_in_its_day(self, event: DayEvent, season: int) -> str | None:
        earlier = [other for other in self.days.get(day_it_counts(event), ()) if order(other) < order(event)]
        before = score_day(earlier, rules_of(self.system, season))
        if isinstance(event, ChallengeEntry):
            return "The day already had an entry." if before.entered else None
        if not isinstance(event, ChallengeGame):
            return "The day was already won." if before.won_at else None
        if not before.entered:
            return "No entry came before it that day."
        return f"Only a day's first {GAMES} games count." if len(before.places) == GAMES else None

    def _events(self) -> Iterator[Event]:
        raws: list[Any] = [receipt.event for receipt in self._receipts.values()]
        yield from map(parse_event, raws)
        yield from (event for day in self.days.values() for event in day if event.id not in self._receipts)
        for item in self.under("PRIZE#"):
            id_, at = item["sk"].split("#", 3)[3], datetime.fromisoformat(item["at"])
            if id_ not in self._receipts:  # Or it was voided between the two reads.
                yield LeaguePrize(id=id_, at=at, player_id=self.player_id, coins=item["coins"])


def ledger_of(system: System, player_id: str) -> Ledger:
    return Ledger(system, player_id, list(system.store.query(f"PLAYER#{player_id}")))


def _position(event: Event) -> str:
    return f"{event.at.astimezone(UTC):%Y%m%d%H%M%S%f}.{event.id}"
