"""Notices, which the game turns into push notifications.

A notice is one stored item that goes out in two ways. We publish it to EventBridge at least once, and we list
it over HTTP until the game acknowledges it. The item is deleted when both have happened, or when it lapses.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field, TypeAdapter

from chalicelib.core.aws.store import ConditionFailed, Delete, Item, Key, Put, Update, Write
from chalicelib.core.errors import Error, NotFound
from chalicelib.core.i18n.languages import Language
from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.values import Value
from chalicelib.tournament.outbox.ids import id_of, is_id
from chalicelib.tournament.outbox.pickup import PickupList

SOURCE = "whist.masters"
PUBLIC_SOURCE = "whist.everybody"
"""Notices for everybody have their own source, so a rule for `SOURCE` never gets one without a player."""
QUEUE = "OUTBOX#NOTICES"
NOTICES = PickupList((QUEUE,))
EVENTS_PER_CALL = 10
LISTED_FOR = timedelta(days=3)
"""A notice with no deadline of its own lapses this long after it is published."""
NEVER_LAPSES = "prize_revoked"

NO_SUCH_NOTICE = Error(NotFound, "no_such_notice", "That is not the id of a notice.")


class _Notice(Value):
    id: str = ""
    """A notice may reach the game more than once. Push each id only once."""
    player_id: str
    season: int
    """The season that is being decided. A number above 900,000 is a rehearsal."""


class Invited(_Notice):
    """The player is one of the top 18, and may confirm."""

    type: Literal["invited"] = "invited"
    deadline: datetime
    """The player has at least until then to answer."""


class Offered(_Notice):
    """A free seat is on offer to this reserve."""

    type: Literal["offered"] = "offered"
    deadline: datetime


class Reminder(_Notice):
    """The invitee has 12 hours left to confirm."""

    type: Literal["reminder"] = "reminder"
    deadline: datetime


class RoundSoon(_Notice):
    """The player's round starts in 15 minutes or less. A round that follows a late table has none."""

    type: Literal["round_soon"] = "round_soon"
    round: int
    starts_at: datetime


class TableOpens(_Notice):
    """The player's table is open, and waits for them. A replay or a restart sends another notice."""

    type: Literal["table_opens"] = "table_opens"
    round: int
    """From 1 to 5. The Grand final is 5."""
    table_id: str
    opened_at: datetime | None = None
    """A table that an outage stopped opens a second time."""


class SeatChanged(_Notice):
    """Something else has changed in where the player stands."""

    type: Literal["seat_changed"] = "seat_changed"
    change: str
    """`start` (the time of play is set or has moved), `extension`, `postponement`, `hold`, `cancellation`,
    `expiry`, `removal`, `reinstatement`, `correction` (no longer in the top 18), `elimination`, or `result`
    (the prize is held or voided)."""
    reason: str | None
    """The same code as in `/v1/me`."""
    deadline: datetime | None
    starts_at: datetime | None
    """When the player next plays."""
    changed_at: datetime
    """If a player has several such notices, the latest one holds."""


class RewardReady(_Notice):
    """The player's Masters prize is among the rewards to collect. A Challenge draw has no notice."""

    type: Literal["reward_ready"] = "reward_ready"
    reward_id: str


class PrizeRevoked(_Notice):
    """The game has acknowledged a prize whose winner is disqualified, and must take it back."""

    type: Literal["prize_revoked"] = "prize_revoked"
    reward_id: str


Occasion = Literal["last_day", "play_begins", "grand_final_begins", "champion"]


class ForEverybody(Value):
    """For all players: the last day to qualify, the start of play or of the Grand final, the champion."""

    id: str = ""
    type: Occasion
    player_id: None = None
    season: int
    language: Language
    """There is one notice for each language. Push it only to the players who read that language."""
    champion_id: str | None = None


Notice = (
    Invited
    | Offered
    | Reminder
    | RoundSoon
    | TableOpens
    | SeatChanged
    | RewardReady
    | PrizeRevoked
    | ForEverybody
)
_STORED: TypeAdapter[Notice] = TypeAdapter(
    Annotated[Notice, Field(discriminator="type")], config=ConfigDict(defer_build=True)
)


def owe_notice(notice: Notice, until: datetime | None = None) -> Write:
    """Return the write that queues the notice. The notice lapses at `until`, even if it has not gone out."""
    notice_id = id_of(notice.type, notice.season, notice.model_dump(mode="json", exclude={"id", "type"}))
    detail = notice.replace(id=notice_id).model_dump_json()
    return Put(
        NOTICES.key(notice_id), {"kind": notice.type, "detail": detail, "until": until and until.isoformat()}
    )


def unacknowledged(system: System, cursor: str | None = None) -> list[Notice]:
    """Return all that have not lapsed. Only finalists get their own, so there are at most a few hundred."""
    items = NOTICES.items(system, cursor)
    return [_parse(item) for item in items if not (item.get("acknowledged") or _has_lapsed(system, item))]


def acknowledge(system: System, notice_id: str) -> None:
    """We keep no record of a notice that is gone, so acknowledging it again succeeds and changes nothing."""
    if not is_id(notice_id):
        raise NO_SUCH_NOTICE()
    key = NOTICES.key(notice_id)
    item = system.store.get(key)
    if item and item.get("published_at"):
        system.store.write(Delete(key))
    elif item:  # It must still reach EventBridge.
        system.store.write(Put(key, item | {"acknowledged": True}))


def ignored_revocations(system: System, age: timedelta) -> Iterator[Notice]:
    """Yield each `prize_revoked` that went out at least `age` ago and is still not acknowledged."""
    for item in system.store.partition(QUEUE, cached=True):
        is_waiting = (
            item["kind"] == NEVER_LAPSES and item.get("published_at") and not item.get("acknowledged")
        )
        if is_waiting and datetime.fromisoformat(item["published_at"]) + age <= system.now():
            yield _parse(item)


def notice_keys(system: System, season: int) -> list[Key]:
    return [Key(QUEUE, item["sk"]) for item in NOTICES.items(system) if _parse(item).season == season]


def try_to_publish_notices(system: System) -> None:
    """Publish at once, for a notice that cannot wait a minute. A failure must not hold up the caller."""
    try:
        publish_notices(system)
    except Exception:
        log.exception("Notices were not published, and stay owed")


def publish_notices(system: System) -> None:
    """Publish the new notices and delete the finished ones. The next call retries any that are refused."""
    new = []
    for item in system.store.partition(QUEUE):
        if _has_lapsed(system, item) or (item.get("published_at") and item.get("acknowledged")):
            system.store.write(Delete(Key(QUEUE, item["sk"])))
        elif not item.get("published_at"):
            new.append(item)
    for start in range(0, len(new), EVENTS_PER_CALL):
        batch = new[start : start + EVENTS_PER_CALL]
        reply = system.client("events").put_events(Entries=[_bus_entry(system, item) for item in batch])
        for item, outcome in zip(batch, reply["Entries"], strict=True):
            if "ErrorCode" in outcome:
                log.warning("EventBridge refused a notice", notice=item["sk"], code=outcome["ErrorCode"])
            else:
                _mark_published(system, item["sk"])


def _bus_entry(system: System, item: Item) -> dict[str, str]:
    return {
        "EventBusName": system.settings.event_bus,
        "Source": PUBLIC_SOURCE if item["kind"] in get_args(Occasion) else SOURCE,
        "DetailType": item["kind"],
        "Detail": item["detail"],
    }


def _mark_published(system: System, notice_id: str) -> None:
    now = {"now": system.now().isoformat()}
    with suppress(ConditionFailed):  # It has been deleted in the meantime.
        system.store.write(
            Update(
                NOTICES.key(notice_id),
                "SET #published_at = :now",
                values=now,
                condition="attribute_exists(pk)",
            )
        )


def _has_lapsed(system: System, item: Item) -> bool:
    if item["until"]:
        return datetime.fromisoformat(item["until"]) <= system.now()
    if item["kind"] == NEVER_LAPSES or not item.get("published_at"):
        return False
    return datetime.fromisoformat(item["published_at"]) + LISTED_FOR <= system.now()


def _parse(item: Item) -> Notice:
    return _STORED.validate_python(json.loads(item["detail"]) | {"type": item["kind"]})
