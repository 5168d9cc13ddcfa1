"""The reward ledger. Each reward is listed until the game acknowledges it, and never after that."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from chalicelib.core.aws.store import ABSENT, ConditionFailed, Delete, Item, Key, Put, Update, Write
from chalicelib.core.errors import Error, NotFound
from chalicelib.core.prizes import Prize
from chalicelib.core.system import System
from chalicelib.core.values import STORED, Value
from chalicelib.tournament.outbox.ids import id_of, is_id
from chalicelib.tournament.outbox.notices import PrizeRevoked, owe_notice
from chalicelib.tournament.outbox.pickup import PickupList, first_page

SHARDS = 4
"""One partition takes only 1,000 writes a second, which is too few for a day's Challenge draws."""
UNPAID = PickupList(tuple(f"REWARDS#{shard}" for shard in range(SHARDS)))

NO_SUCH_REWARD = Error(NotFound, "no_such_reward", "There is no such reward.")


class _Reward(Value):
    id: str
    """It never changes. Pay each id only once."""
    player_id: str
    owed_at: datetime


class MastersPrize(_Reward):
    """A finalist's prize, to be paid."""

    kind: Literal["masters_prize"]
    season: int
    prize: Prize


class ChallengeDraw(_Reward):
    """The player won a Challenge day, and the game should run that day's draw for them."""

    kind: Literal["challenge_draw"]
    day: date


Reward = MastersPrize | ChallengeDraw
_STORED: TypeAdapter[Reward] = TypeAdapter(Reward, config=ConfigDict(defer_build=True))


def masters_prize(season: int, player_id: str, prize: Prize, now: datetime) -> MastersPrize:
    """The id comes from the season and the player, not the place, so a corrected result cannot pay twice."""
    reward_id = id_of("prize", season, player_id)
    return MastersPrize(
        id=reward_id, player_id=player_id, owed_at=now, kind="masters_prize", season=season, prize=prize
    )


def challenge_draw(day: date, player_id: str, now: datetime) -> ChallengeDraw:
    reward_id = id_of("draw", day, player_id)
    return ChallengeDraw(id=reward_id, player_id=player_id, owed_at=now, kind="challenge_draw", day=day)


def owe_reward(reward: Reward) -> Write:
    """Return the write that lists the reward. A repeat changes nothing, even after the acknowledgement."""
    return Update(
        UNPAID.key(reward.id),
        "SET #body = if_not_exists(#body, :body)",
        values={"body": reward.model_dump_json()},
    )


def page_of_unpaid(system: System, limit: int, cursor: str | None = None) -> tuple[list[Reward], str | None]:
    """Return a page of rewards, and the cursor of the next page."""
    page, next_cursor = first_page(_parse(UNPAID.items(system, cursor, limit + 1)), limit)
    return _still_unpaid(system, page), next_cursor


def unpaid_for(system: System, age: timedelta, sample: int = 25) -> list[Reward]:
    """Return rewards that have waited this long, oldest first. We read only a sample, to bound the cost."""
    rewards = _still_unpaid(system, list(_parse(UNPAID.items(system, per_partition=sample))))
    return sorted((r for r in rewards if r.owed_at + age <= system.now()), key=lambda r: r.owed_at)


def payments_of(system: System, ids: Collection[str]) -> dict[str, datetime | None]:
    """Return when the game acknowledged each reward, or None if it has not. Unknown ids are left out."""
    found = system.store.get_many(key(each) for each in ids for key in (UNPAID.key, _paid_key))
    paid = {each: at for each in ids if (at := found.get(_paid_key(each), {}).get("paid_at"))}
    unpaid = {each: None for each in ids if UNPAID.key(each) in found}
    return unpaid | {each: datetime.fromisoformat(at) for each, at in paid.items()}


def acknowledge(system: System, reward_id: str) -> None:
    if not is_id(reward_id):
        raise NO_SUCH_REWARD()
    unpaid, paid = UNPAID.key(reward_id), _paid_key(reward_id)
    try:
        system.store.write(
            Delete(unpaid, condition="attribute_exists(pk)"),
            Put(paid, {"paid_at": system.now().isoformat()}, condition=ABSENT),
        )
    except ConditionFailed as failure:
        if paid not in failure.found:
            raise NO_SUCH_REWARD() from None
        # The game may have read the prize just before it was revoked. It has now paid, so it must be told.
        if notice := (failure.found[paid] or {}).get("revoked"):
            revoked = PrizeRevoked.model_validate_json(notice)
            system.store.write(Put(paid, {"paid_at": system.now().isoformat()}), owe_notice(revoked))


def revoke_prize(system: System, season: int, player_id: str) -> list[Write]:
    """Remove an unpaid prize from the ledger. For a paid one, tell the game to take it back."""
    notice = PrizeRevoked(player_id=player_id, season=season, reward_id=id_of("prize", season, player_id))
    paid = _paid_key(notice.reward_id)
    if system.store.get(paid):
        return [owe_notice(notice)]
    return [
        Delete(UNPAID.key(notice.reward_id)),
        Put(paid, {"revoked": notice.model_dump_json()}, condition=ABSENT),
    ]


def _parse(items: Iterable[Item]) -> Iterator[Reward]:
    return (_STORED.validate_json(item["body"], context=STORED) for item in items)


def _still_unpaid(system: System, rewards: list[Reward]) -> list[Reward]:
    """Leave out, and delete, any reward that was owed again after it had been paid."""
    paid = system.store.get_many(_paid_key(reward.id) for reward in rewards)
    unpaid = []
    for reward in rewards:
        if _paid_key(reward.id) in paid:
            system.store.write(Delete(UNPAID.key(reward.id)))
        else:
            unpaid.append(reward)
    return unpaid


def _paid_key(reward_id: str) -> Key:
    return Key(f"REWARD#{reward_id}", "PAID")
