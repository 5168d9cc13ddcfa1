"""The one DynamoDB table: consistent reads, conditional writes and versioned documents."""

import json
import random
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple, TypeVar

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from botocore.exceptions import ClientError

from chalicelib.core.cache import Cache
from chalicelib.core.values import FORMAT, STORED, Value

Item = dict[str, Any]
V = TypeVar("V", bound=Value)

INDEX = "changes"
CHANGED = "change_second"
"""An item that has this attribute, in epoch seconds, is in the index."""
TABLE_SHAPE: dict[str, Any] = {
    "BillingMode": "PAY_PER_REQUEST",
    "AttributeDefinitions": [
        {"AttributeName": name, "AttributeType": kind}
        for name, kind in {"pk": "S", "sk": "S", CHANGED: "N"}.items()
    ],
    "KeySchema": [{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
    "GlobalSecondaryIndexes": [
        {
            "IndexName": INDEX,
            "KeySchema": [
                {"AttributeName": "pk", "KeyType": "HASH"},
                {"AttributeName": CHANGED, "KeyType": "RANGE"},
            ],
            "Projection": {"ProjectionType": "ALL"},
        }
    ],
}
ABSENT = "attribute_not_exists(pk)"
ATTEMPTS = 10
RACES = 60
"""How often a write may lose to another. Each loss is another writer's success, so this is plenty."""
NOT_CACHED = object()
THROTTLED = {"ProvisionedThroughputExceeded", "RequestLimitExceeded", "Throttling", "ThrottlingError"}
RETRIED_REASONS = {"TransactionConflict", *THROTTLED}


class Key(NamedTuple):
    pk: str
    sk: str


@dataclass(frozen=True)
class Write:
    """One action on one item. Expressions name attributes as `#name` and values as `:name`."""

    action: ClassVar[str]
    key: Key
    condition: str = field(default="", kw_only=True)
    values: Mapping[str, Any] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True)
class Put(Write):
    action = "Put"
    attributes: Mapping[str, Any]

    @property
    def item(self) -> Item:
        return {**self.attributes, **self.key._asdict()}


@dataclass(frozen=True)
class Update(Write):
    action = "Update"
    expression: str


class Delete(Write):
    action = "Delete"


class Check(Write):
    action = "ConditionCheck"


class ConditionFailed(Exception):
    """This call wrote nothing. But boto3 repeats a call that times out, and its first try may have worked."""

    def __init__(self, found: Mapping[Key, Item | None]) -> None:
        super().__init__(f"{len(found)} condition(s) failed")
        self.found = found
        """The stored item at each key whose condition failed."""


class Busy(Exception):
    """Contention or throttling outlasted the retries. Trying again is safe."""


class NewerFormat(Exception):
    """A later release wrote this item, and reading it with this code could lose some of it."""


def document(value: Value) -> Item:
    return {"body": value.model_dump_json()}


def parse(model: type[V], item: Item) -> V:
    return model.model_validate_json(item["body"], context=STORED)


def parse_if_found(model: type[V], item: Item | None) -> V | None:
    return parse(model, item) if item else None


def save(key: Key, value: Value, over: Item | None) -> Put:
    """Write a document on condition that its item is still the one read as `over`."""
    version = over["version"] if over else 0
    guard = unchanged(key, over)
    attributes = {**(over or {}), **document(value), "version": version + 1}
    return Put(key, attributes, condition=guard.condition, values=guard.values)


def unchanged(key: Key, seen: Item | None) -> Check:
    if seen is None:
        return Check(key, condition=ABSENT)
    return Check(key, condition="#version = :version", values={"version": seen["version"]})


class Store:
    """Every read is consistent, unless it says otherwise. With `cached=True` it may be a few seconds old.

    To decide on a write from what was read, use a `UnitOfWork`.
    """

    def __init__(self, client: Any, table: str, recent: Cache, sleep: Callable[[float], None]) -> None:
        self.client = client
        self.table = table
        self._recent = recent
        self._sleep = sleep

    def get(self, key: Key, *, cached: bool = False) -> Item | None:
        item: Item | None = self._recent.get(key, NOT_CACHED) if cached else None
        if cached and item is not NOT_CACHED:
            return item
        generation = self._recent.generation
        reply = self._call("get_item", TableName=self.table, Key=_encode(key._asdict()), ConsistentRead=True)
        item = _decode(reply["Item"]) if "Item" in reply else None
        self._recent.put_unless_outdated({key: item}, generation)
        return item

    def load(self, key: Key, model: type[V], *, cached: bool = False) -> V | None:
        return parse_if_found(model, self.get(key, cached=cached))

    def get_many(
        self,
        keys: Iterable[Key],
        *,
        cached: bool = False,
        fresh: Collection[Key] = (),
        consistent: bool = True,
    ) -> dict[Key, Item]:
        """Return the items that exist. The keys in `fresh` join the request, but skip the cache.

        A read that is not `consistent` costs half as much, and can miss a write of the last second or so.
        """
        items: dict[Key, Any] = {
            key: self._recent.get(key, NOT_CACHED) if cached else NOT_CACHED for key in keys
        }
        items |= dict.fromkeys(fresh, NOT_CACHED)
        generation = self._recent.generation
        read = self._batch_get([key for key, item in items.items() if item is NOT_CACHED], consistent)
        self._recent.put_unless_outdated(read, generation)
        return {key: item for key, item in (items | read).items() if item}

    def query(
        self, pk: str, prefix: str = "", *, after: str = "", limit: int | None = None
    ) -> Iterator[Item]:
        """Yield a partition's items in key order: those whose key has the prefix and comes after `after`."""
        values = {":pk": pk} | ({":prefix": prefix} if prefix else {})
        return self._pages(
            limit,
            ConsistentRead=True,
            KeyConditionExpression="pk = :pk" + (" AND begins_with(sk, :prefix)" if prefix else ""),
            ExpressionAttributeValues=_encode(values),
            **({"ExclusiveStartKey": _encode({"pk": pk, "sk": after})} if after else {}),
        )

    def partition(self, pk: str, *, cached: bool = False) -> list[Item]:
        """Return all the items of a small partition."""
        items: list[Item] | None = self._recent.get(pk) if cached else None
        if items is None:
            generation = self._recent.generation
            items = list(self.query(pk))
            self._recent.put_unless_outdated({pk: items}, generation)
        return items

    def keys(self, pk: str, prefix: str = "") -> list[Key]:
        return [Key(pk, item["sk"]) for item in self.query(pk, prefix)]

    def scan_keys(self, sk: str, *, after: Key | None, limit: int) -> tuple[list[Key], Key | None]:
        """Read `limit` items of the whole table. Return the keys that have this `sk`, and where to go on."""
        reply = self._call(
            "scan",
            TableName=self.table,
            ConsistentRead=True,
            Limit=limit,
            ProjectionExpression="pk, sk",
            **({"ExclusiveStartKey": _encode(after._asdict())} if after else {}),
        )
        keys = (Key(**_decode(item)) for item in reply["Items"])
        last = reply.get("LastEvaluatedKey")
        return [key for key in keys if key.sk == sk], Key(**_decode(last)) if last else None

    def query_filtered(
        self, pk: str, where: str, values: Mapping[str, Any], *, changed: tuple[int, int | None] | None = None
    ) -> Iterator[Item]:
        """Yield a partition's items that pass the filter expression `where`.

        With `changed`, yield only those that last changed in that span of seconds, whose end may be open.
        They come from the index, which may be behind the table, so never make a final decision from them.
        """
        request: dict[str, Any] = {"ConsistentRead": True, "KeyConditionExpression": "pk = :pk"}
        values = {**values, "pk": pk}
        if changed:
            since, until = changed
            span = ">= :since" if until is None else "BETWEEN :since AND :until"
            request = {"IndexName": INDEX, "KeyConditionExpression": f"pk = :pk AND {CHANGED} {span}"}
            values |= {"since": since} | ({} if until is None else {"until": until})
        return self._pages(
            None,
            FilterExpression=where,
            ExpressionAttributeNames={name: name[1:] for name in _NAME.findall(where)},
            ExpressionAttributeValues=_encode({f":{name}": value for name, value in values.items()}),
            **request,
        )

    def write(self, *writes: Write) -> None:
        """Apply all the writes or none. A single write needs no transaction, which would cost double."""
        try:
            if len(writes) == 1 and not isinstance(writes[0], Check):
                self._call(f"{writes[0].action.lower()}_item", **self._request(writes[0]))
            elif writes:
                self._call(
                    "transact_write_items", TransactItems=[{w.action: self._request(w)} for w in writes]
                )
        except ClientError as error:
            failed = {
                write.key: _decode(reason["Item"]) if "Item" in reason else None
                for write, reason in zip(writes, _reasons(error), strict=False)
                if reason["Code"] == "ConditionalCheckFailed"
            }
            if failed:
                raise ConditionFailed(failed) from None
            raise
        finally:
            self._recent.drop(key for write in writes for key in (write.key, write.key.pk))

    def tries(self, attempts: int = ATTEMPTS) -> Iterator[int]:
        """Count attempts with a jittered pause between them, and raise `Busy` after the last."""
        for attempt in range(attempts):
            if attempt:
                self._sleep(random.uniform(0, min(0.01 * 2**attempt, 0.3)))
            yield attempt
        raise Busy(f"gave up after {attempts} attempts")

    def _batch_get(self, keys: list[Key], consistent: bool) -> dict[Key, Item | None]:
        found: list[Item] = []
        for start in range(0, len(keys), 100):
            wanted = [_encode(key._asdict()) for key in keys[start : start + 100]]
            pending = {self.table: {"Keys": wanted, "ConsistentRead": consistent}}
            for _ in self.tries():
                reply = self._call("batch_get_item", RequestItems=pending)
                found += map(_decode, reply["Responses"].get(self.table, []))
                if not (pending := reply.get("UnprocessedKeys")):
                    break
        return {**dict.fromkeys(keys), **{Key(item["pk"], item["sk"]): item for item in found}}

    def _pages(self, limit: int | None, **request: Any) -> Iterator[Item]:
        while limit is None or limit > 0:
            reply = self._call(
                "query", TableName=self.table, **request, **({"Limit": limit} if limit else {})
            )
            yield from map(_decode, reply["Items"])
            if "LastEvaluatedKey" not in reply:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]
            limit = limit and limit - len(reply["Items"])

    def _call(self, operation: str, **request: Any) -> Any:
        for _ in self.tries():
            try:
                return getattr(self.client, operation)(**request)
            except ClientError as error:
                codes = {reason["Code"] for reason in _reasons(error)}
                if "ConditionalCheckFailed" in codes or not codes & RETRIED_REASONS:
                    raise
        raise AssertionError("tries() raises when it runs out")

    def _request(self, write: Write) -> dict[str, Any]:
        request: dict[str, Any] = {"TableName": self.table}
        values, expression = dict(write.values), ""
        if isinstance(write, Put):
            request["Item"] = _encode(write.item | {"format": FORMAT})
        else:
            request["Key"] = _encode(write.key._asdict())
        if isinstance(write, Update):
            stamp = "SET #format = :format"
            expression = write.expression
            expression = (
                expression.replace("SET ", f"{stamp}, ") if "SET " in expression else f"{stamp} {expression}"
            )
            request["UpdateExpression"] = expression
            values["format"] = FORMAT
        if write.condition:
            request["ConditionExpression"] = write.condition
            request["ReturnValuesOnConditionCheckFailure"] = "ALL_OLD"
        if names := _NAME.findall(f"{expression} {write.condition}"):
            request["ExpressionAttributeNames"] = {name: name[1:] for name in names}
        if values:
            request["ExpressionAttributeValues"] = _encode({f":{name}": v for name, v in values.items()})
        return request


_NAME = re.compile(r"#\w+")


def parse_as_json(response_dict: Item, customized_response_dict: Item, **_: Any) -> None:
    """botocore's parser takes ten times as long. Only binary values need it, and we store none."""
    if response_dict["status_code"] == 200:
        customized_response_dict.update(json.loads(response_dict["body"]))
        response_dict["body"] = b"{}"


class _Reader(TypeDeserializer):  # type: ignore[misc]
    def _deserialize_n(self, value: str) -> int | Decimal:
        return int(value) if value.lstrip("-").isdigit() else Decimal(value)


_serialize, _deserialize = TypeSerializer().serialize, _Reader().deserialize


def _encode(attributes: Mapping[str, Any]) -> Item:
    return {name: _serialize(value) for name, value in attributes.items()}


def _decode(attributes: Mapping[str, Any]) -> Item:
    item = {name: _deserialize(value) for name, value in attributes.items()}
    if item.get("format", FORMAT) > FORMAT:
        raise NewerFormat(f"an item has format {item['format']}, and this release reads up to {FORMAT}")
    return item


def _reasons(error: Any) -> list[Item]:
    """Return the reason for each write's failure, in the same shape for a plain call and a transaction."""
    reply = error.response
    return reply.get("CancellationReasons") or [
        {**reply, "Code": reply["Error"]["Code"].removesuffix("Exception")}
    ]
