"""The one DynamoDB table: consistent reads, conditional writes and versioned documents."""

import random
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple, TypeVar

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from botocore.exceptions import ClientError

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
# Each lost race is a rival's success, so this need only exceed the number of rivals.
RACES = 60
THROTTLED = {"ProvisionedThroughputExceeded", "RequestLimitExceeded", "Throttling", "ThrottlingError"}
RETRIED_REASONS = {"TransactionConflict", *THROTTLED}


class Key(NamedTuple):
    pk: str
    sk: str


Seen = Mapping[Key, Item | None]
"""Items that need no reading, with None for one that is absent."""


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
    """Nothing was written by this call. An earlier try of it that timed out may have been."""

    def __init__(self, found: Mapping[Key, Item | None]) -> None:
        super().__init__(f"{len(found)} condition(s) failed")
        self.found = found
        """What stood at each key whose condition failed."""


class Busy(Exception):
    """Contention or throttling outlasted the retries. Trying again is safe."""


class NewerFormat(Exception):
    """A later release wrote this; reading it with this code could lose some of it."""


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
    def __init__(
        self,
        client: Any,
        table: str,
        sleep: Callable[[float], None] = time.sleep,
        kept: Callable[[], dict[Key, Item | None]] = dict,
    ) -> None:
        """`kept` gives the items that `SharedReads` has in memory. A write drops its own from them."""
        self.client = client
        self.table = table
        self._sleep = sleep
        self.kept = kept

    def get(self, key: Key) -> Item | None:
        reply = self._call("get_item", TableName=self.table, Key=_encode(key._asdict()), ConsistentRead=True)
        return _decode(reply["Item"]) if "Item" in reply else None

    def recall(self, key: Key, seen: Seen | None) -> Item | None:
        return seen[key] if seen and key in seen else self.get(key)

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        wanted = [_encode(key._asdict()) for key in dict.fromkeys(keys)]
        found: list[Item] = []
        for start in range(0, len(wanted), 100):
            pending = {self.table: {"Keys": wanted[start : start + 100], "ConsistentRead": True}}
            for _ in self.tries():
                reply = self._call("batch_get_item", RequestItems=pending)
                found += map(_decode, reply["Responses"].get(self.table, []))
                if not (pending := reply.get("UnprocessedKeys")):
                    break
        return {Key(item["pk"], item["sk"]): item for item in found}

    def query(
        self, pk: str, prefix: str = "", *, after: str = "", limit: int | None = None
    ) -> Iterator[Item]:
        """A partition's items in key order, read consistently: those with the prefix, past `after`."""
        values = {":pk": pk} | ({":prefix": prefix} if prefix else {})
        return self._pages(
            limit,
            ConsistentRead=True,
            KeyConditionExpression="pk = :pk" + (" AND begins_with(sk, :prefix)" if prefix else ""),
            ExpressionAttributeValues=_encode(values),
            **({"ExclusiveStartKey": _encode({"pk": pk, "sk": after})} if after else {}),
        )

    def keys(self, pk: str, prefix: str = "") -> list[Key]:
        return [Key(pk, item["sk"]) for item in self.query(pk, prefix)]

    def query_filtered(
        self, pk: str, where: str, values: Mapping[str, Any], *, changed_since: int | None = None
    ) -> Iterator[Item]:
        """A partition's items that pass the filter `where`, read consistently.

        With `changed_since`, only those changed from that second on, read from the index. It may be
        behind: never award from it.
        """
        request: dict[str, Any] = {"ConsistentRead": True, "KeyConditionExpression": "pk = :pk"}
        values = {**values, "pk": pk}
        if changed_since is not None:
            request = {"IndexName": INDEX, "KeyConditionExpression": f"pk = :pk AND {CHANGED} >= :since"}
            values["since"] = changed_since
        return self._pages(
            None,
            FilterExpression=where,
            ExpressionAttributeNames={name: name[1:] for name in _NAME.findall(where)},
            ExpressionAttributeValues=_encode({f":{name}": value for name, value in values.items()}),
            **request,
        )

    def write(self, *writes: Write) -> None:
        """Apply all the writes or none: one plain call if that will do, else a transaction."""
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
            for write in writes:
                self.kept().pop(write.key, None)

    def load(self, key: Key, model: type[V]) -> V | None:
        return parse_if_found(model, self.get(key))

    def change(self, key: Key, model: type[V], decide: Callable[[V | None], tuple[V, Sequence[Write]]]) -> V:
        """Store what `decide` makes of a document together with what that owes, or neither.

        A lost race decides again from the winner's state. So does a write that timed out but was
        applied, so `decide` must take its own result as "nothing to do".
        """
        for _ in self.tries(RACES):
            item = self.get(key)
            before = parse_if_found(model, item)
            after, owed = decide(before)
            if after == before and not owed:
                return after
            try:
                self.write(save(key, after, item), *owed)
            except ConditionFailed:
                continue
            return after
        raise AssertionError("tries() raises when it runs out")

    def tries(self, attempts: int = ATTEMPTS) -> Iterator[int]:
        """Count attempts with a jittered pause between them, and raise `Busy` after the last."""
        for attempt in range(attempts):
            if attempt:
                self._sleep(random.uniform(0, min(0.01 * 2**attempt, 0.3)))
            yield attempt
        raise Busy(f"gave up after {attempts} attempts")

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


class _Reader(TypeDeserializer):  # type: ignore[misc]
    def _deserialize_n(self, value: str) -> int | Decimal:
        number = Decimal(value)
        return int(number) if number == number.to_integral_value() else number

    def _deserialize_b(self, value: bytes) -> bytes:
        return value


_serialize, _deserialize = TypeSerializer().serialize, _Reader().deserialize


def _encode(attributes: Mapping[str, Any]) -> Item:
    return {name: _serialize(value) for name, value in attributes.items()}


def _decode(attributes: Mapping[str, Any]) -> Item:
    item = {name: _deserialize(value) for name, value in attributes.items()}
    if item.get("format", FORMAT) > FORMAT:
        raise NewerFormat(f"an item has format {item['format']}, and this release reads up to {FORMAT}")
    return item


def _reasons(error: Any) -> list[Item]:
    """Per-write reasons, in one shape for plain calls and transactions."""
    reply = error.response
    return reply.get("CancellationReasons") or [
        {**reply, "Code": reply["Error"]["Code"].removesuffix("Exception")}
    ]
