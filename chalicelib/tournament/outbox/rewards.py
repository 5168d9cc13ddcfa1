"""The reward ledger: each reward is listed until the game acknowledges it, and never again."""

import re
import zlib
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from chalicelib.core.aws.store import ABSENT, ConditionFailed, Delete, Item, Key, Put, Update, Write
from chalicelib.core.errors import BAD_CURSOR, Error, NotFound
from chalicelib.core.prizes import Prize
from chalicelib.core.system import System
from chalicelib.core.values import STORED, Value
from chalicelib.tournament.outbox.ids import id_of
from chalicelib.tournament.outbox.notices import PrizeRevoked, owe_notice

# A partition takes 1,000 writes a second. Changing this number strands the rewards that are waiting.
SHARDS = 4
_ID = re.compile(r"[a-z]{1,10}-[0-9-]{1,10}-[0-9a-f]{24}")

NO_SUCH_REWARD = Error(NotFound, "no_such_reward", "There is no such reward.")


class _Reward(Value):
    id: str
    """The same for good: pay each id once."""
    player_id: str
    owed_at: datetime


class MastersPrize(_Reward):
    """A finalist's prize, to be paid."""

    kind: Literal["masters_prize"]
    season: int
    prize: Prize


class ChallengeDraw(_Reward):
    """A won Challenge day's draw, to be run by the game."""

    kind: Literal["challenge_draw"]
    day: date


Reward = MastersPrize | ChallengeDraw
_STORED: TypeAdapter[Reward] = TypeAdapter(Reward, config=ConfigDict(defer_build=True))


def masters_prize(season: int, player_id: str, prize: Prize, now: datetime) -> MastersPrize:
    """Its id is made of season and player, never the place, so a corrected result cannot pay twice."""
    reward_id = id_of("prize", season, player_id)
    return MastersPrize(
        id=reward_id, player_id=player_id, owed_at=now, kind="masters_prize", season=season, prize=prize
    )


def challenge_draw(day: date, player_id: str, now: datetime) -> ChallengeDraw:
    reward_id = id_of("draw", day, player_id)
    return ChallengeDraw(id=reward_id, player_id=player_id, owed_at=now, kind="challenge_draw", day=day)


def owe_reward(reward: Reward) -> Write:
    """One write with no condition. A repeat changes nothing, before or after the acknowledgement."""
    return Update(
        _unpaid_key(reward.id),
        "SET #body = if_not_exists(#body, :body)",
        values={"body": reward.model_dump_json()},
    )


def page_of_unpaid(system: System, limit: int, cursor: str | None = None) -> tuple[list[Reward], str | None]:
    """A page, and the cursor of the next. Acknowledging between pages skips nothing."""
    if cursor and not _ID.fullmatch(cursor):
        raise BAD_CURSOR()
    items = list(islice(_walk(system, cursor or "", limit + 1), limit + 1))
    return _still_unpaid(system, items[:limit]), items[limit - 1]["sk"] if len(items) > limit else None


def unpaid_for(system: System, age: timedelta, sample: int = 25) -> list[Reward]:
    """Rewards that have waited this long, oldest first: up to `sample` a shard, so the cost is bounded."""
    rewards = _still_unpaid(system, list(_walk(system, "", sample)))
    return sorted((r for r in rewards if r.owed_at + age <= system.now()), key=lambda r: r.owed_at)


def payments_of(system: System, ids: Collection[str]) -> dict[str, datetime | None]:
    """Those of these rewards that are owed or paid, each with when the game acknowledged it, if it has."""
    found = system.store.get_many(key(each) for each in ids for key in (_unpaid_key, _paid_key))
    paid = {each: at for each in ids if (at := found.get(_paid_key(each), {}).get("paid_at"))}
    unpaid = {each: None for each in ids if _unpaid_key(each) in found}
    return unpaid | {each: datetime.fromisoformat(at) for each, at in paid.items()}


def acknowledge(system: System, reward_id: str) -> None:
    if not _ID.fullmatch(reward_id):
        raise NO_SUCH_REWARD()
    unpaid, paid = _unpaid_key(reward_id), _paid_key(reward_id)
    try:
        system.store.write(
            Delete(unpaid, condition="attribute_exists(pk)"),
            Put(paid, {"paid_at": system.now().isoformat()}, condition=ABSENT),
        )
    except ConditionFailed as failure:
        if paid not in failure.found:
            raise NO_SUCH_REWARD() from None
        # The game had read it before it was revoked, and has paid it after all.
        if notice := (failure.found[paid] or {}).get("revoked"):
            revoked = PrizeRevoked.model_validate_json(notice)
            system.store.write(Put(paid, {"paid_at": system.now().isoformat()}), owe_notice(revoked))


def revoke_prize(system: System, season: int, player_id: str) -> list[Write]:
    """Collectors pay whatever the ledger lists, so an unpaid prize leaves it and a paid one is a notice."""
    notice = PrizeRevoked(player_id=player_id, season=season, reward_id=id_of("prize", season, player_id))
    paid = _paid_key(notice.reward_id)
    if system.store.get(paid):
        return [owe_notice(notice)]
    return [
        Delete(_unpaid_key(notice.reward_id)),
        Put(paid, {"revoked": notice.model_dump_json()}, condition=ABSENT),
    ]


def _walk(system: System, after: str, per_shard: int) -> Iterator[Item]:
    for shard in range(_shard(after) if after else 0, SHARDS):
        yield from system.store.query(f"REWARDS#{shard}", after=after, limit=per_shard)
        after = ""


def _still_unpaid(system: System, items: list[Item]) -> list[Reward]:
    """Leave out, and clear away, any that was owed again after it had been paid."""
    paid = system.store.get_many(_paid_key(item["sk"]) for item in items)
    rewards: list[Reward] = []
    for item in items:
        if _paid_key(item["sk"]) in paid:
            system.store.write(Delete(_unpaid_key(item["sk"])))
        else:
            rewards.append(_STORED.validate_json(item["body"], context=STORED))
    return rewards


def _shard(reward_id: str) -> int:
    return zlib.crc32(reward_id.encode()) % SHARDS


def _unpaid_key(reward_id: str) -> Key:
    return Key(f"REWARDS#{_shard(reward_id)}", reward_id)


def _paid_key(reward_id: str) -> Key:
    return Key(f"REWARD#{reward_id}", "PAID")
