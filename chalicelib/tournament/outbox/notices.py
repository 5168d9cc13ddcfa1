"""Notices for the game's own push notifications, published to EventBridge at least once."""

import json
from datetime import datetime
from typing import ClassVar

from chalicelib.core.aws.store import Delete, Key, Put, Write
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.outbox.ids import id_of

SOURCE = "whist.masters"
QUEUE = "OUTBOX#NOTICES"
EVENTS_PER_CALL = 10


class Notice(Value):
    kind: ClassVar[str]
    player_id: str
    season: int


class Invited(Notice):
    """The player is one of the top 18, and may confirm."""

    kind = "invited"
    deadline: datetime
    """They have at least until then."""


class Offered(Notice):
    """A free seat is on offer to this reserve."""

    kind = "offered"
    deadline: datetime
    """They have at least until then."""


class TableOpens(Notice):
    """The player's table is open, and waits for them."""

    kind = "table_opens"
    round: int
    """1 to 5; the Grand final is 5."""
    table_id: str
    opened_at: datetime | None = None
    """A table that an outage stopped opens a second time."""


class Reminder(Notice):
    """The invitee has 12 hours left to confirm."""

    kind = "reminder"
    deadline: datetime


class RoundSoon(Notice):
    """The player's round starts in 15 minutes."""

    kind = "round_soon"
    round: int
    starts_at: datetime


class SeatChanged(Notice):
    """Anything else has changed in where the player stands. `/v1/me` has it in words."""

    kind = "seat_changed"
    change: str
    reason: str | None
    deadline: datetime | None
    starts_at: datetime | None
    changed_at: datetime


class PrizeRevoked(Notice):
    """A prize that the game has paid is taken back."""

    kind = "prize_revoked"
    reward_id: str


class RewardReady(Notice):
    """The player's Masters prize is in the reward ledger."""

    kind = "reward_ready"
    reward_id: str


def owe_notice(notice: Notice, until: datetime | None = None) -> Write:
    """One write with no condition. A notice that has not gone out by `until` never does."""
    fields = notice.model_dump(mode="json")
    notice_id = id_of(notice.kind, notice.season, fields)
    detail = json.dumps({"id": notice_id, **fields})
    return Put(
        Key(QUEUE, notice_id), {"kind": notice.kind, "detail": detail, "until": until and until.isoformat()}
    )


def try_to_publish_notices(system: System) -> None:
    """Publish at once, for a notice that cannot wait a minute. A failure must not hold up the caller."""
    try:
        publish_notices(system)
    except Exception:
        log.exception("Notices were not published, and stay owed")


def publish_notices(system: System) -> None:
    """Whatever EventBridge does not take stays owed, for the next call."""
    owed = []
    for item in system.store.query(QUEUE):
        if item["until"] and datetime.fromisoformat(item["until"]) <= system.now():
            system.store.write(Delete(Key(QUEUE, item["sk"])))
        else:
            owed.append(item)
    envelope = {"EventBusName": system.settings.event_bus, "Source": SOURCE}
    for start in range(0, len(owed), EVENTS_PER_CALL):
        batch = owed[start : start + EVENTS_PER_CALL]
        reply = system.client("events").put_events(
            Entries=[envelope | {"DetailType": item["kind"], "Detail": item["detail"]} for item in batch]
        )
        for item, outcome in zip(batch, reply["Entries"], strict=True):
            if "ErrorCode" in outcome:
                log.warning("EventBridge refused a notice", notice=item["sk"], code=outcome["ErrorCode"])
            else:
                system.store.write(Delete(Key(QUEUE, item["sk"])))
