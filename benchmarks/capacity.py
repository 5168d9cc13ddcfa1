"""Counts what calls to the emulators would cost on DynamoDB, by AWS's rounding rules."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from typing import Any

from chalicelib.core.aws.store import CHANGED, Item
from chalicelib.local.account import Account
from chalicelib.local.emulators import AwsCall
from chalicelib.local.loopback import HttpReply

READ_UNIT = 4096
WRITE_UNIT = 1024
TALLY_BYTES = 500
"""Charged for each item that a filter dropped. A tally with four weeks of prizes takes a little less."""


@dataclass
class Usage:
    requests: int = 0
    read_units: float = 0
    write_units: float = 0
    items_returned: int = 0
    """By queries."""
    items_read: int = 0
    """By any read, with those that were absent or that a filter dropped."""
    bucket_requests: int = 0
    bucket_bytes: int = 0
    own_seconds: float = 0
    """CPU time outside the emulators."""


@contextmanager
def metered(account: Account) -> Iterator[Usage]:
    usage, interceptors = Usage(), account.emulators.interceptors

    def meter(call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        started = time.process_time()
        interceptors.remove(meter)  # Sizing an item reads it.
        writes = _writes(call)
        before = [_stored(account, write) for write in writes]
        reply = perform()
        if call.service == "dynamodb":
            usage.requests += 1
            _charge_read(usage, call, json.loads(reply.body))
            for write, old in zip(writes, before, strict=True):
                usage.write_units += _write_units(call, write, old, _stored(account, write))
        elif call.service == "s3":
            usage.bucket_requests += 1
            usage.bucket_bytes += len(reply.body) + int(
                call.request.headers.get("X-Amz-Decoded-Content-Length", 0)
            )
        interceptors.append(meter)
        usage.own_seconds -= time.process_time() - started
        return reply

    interceptors.append(meter)
    started = time.process_time()
    yield usage
    usage.own_seconds += time.process_time() - started
    interceptors.remove(meter)


def stored_bytes(account: Account) -> int:
    """With the 100 that DynamoDB adds to each item."""
    store = account.system.store
    pages = store.client.get_paginator("scan").paginate(TableName=store.table)
    return sum(100 + _size(item) for page in pages for item in page["Items"])


def _charge_read(usage: Usage, call: AwsCall, reply: Any) -> None:
    request = call.json
    if call.operation == "GetItem":
        usage.read_units += _units(_size(reply.get("Item", {})), READ_UNIT)
        usage.items_read += 1
    elif call.operation == "BatchGetItem":
        ((table, asked),) = request["RequestItems"].items()
        items = reply["Responses"].get(table, [])
        missing = len(asked["Keys"]) - len(items)
        units = missing + sum(_units(_size(item), READ_UNIT) for item in items)
        usage.read_units += units * (1 if asked["ConsistentRead"] else 0.5)
        usage.items_read += len(asked["Keys"])
    elif call.operation == "Query":
        size = sum(map(_size, reply["Items"])) + TALLY_BYTES * (reply["ScannedCount"] - reply["Count"])
        usage.read_units += _units(size, READ_UNIT) * (1 if request.get("ConsistentRead") else 0.5)
        usage.items_returned += reply["Count"]
        usage.items_read += reply["ScannedCount"]


def _writes(call: AwsCall) -> list[Item]:
    if call.operation == "TransactWriteItems":
        return [write for action in call.json["TransactItems"] for write in action.values()]
    return [call.json] if call.operation in ("PutItem", "UpdateItem", "DeleteItem") else []


def _write_units(call: AwsCall, write: Item, old: Item, new: Item) -> int:
    """A write that failed is charged too, but leaves the index alone."""
    units = _units(max(map(_size, (old, new, write.get("Item", {})))), WRITE_UNIT)
    index_entries = {item[CHANGED]["N"] for item in (old, new) if CHANGED in item and old != new}
    return units * ((2 if call.operation == "TransactWriteItems" else 1) + len(index_entries))


def _stored(account: Account, write: Item) -> Item:
    store, named = account.system.store, write.get("Key") or write["Item"]
    key = {name: named[name] for name in ("pk", "sk")}
    item: Item = store.client.get_item(TableName=store.table, Key=key).get("Item", {})
    return item


def _size(item: Item) -> int:
    return sum(len(name.encode()) + _value_size(value) for name, value in item.items())


def _value_size(typed: Item) -> int:
    ((kind, value),) = typed.items()
    if kind == "L":
        return 3 + sum(1 + _value_size(each) for each in value)
    return 1 + ceil(len(value) / 2) if kind == "N" else len(str(value).encode())


def _units(size: int, unit: int) -> int:
    return max(1, ceil(size / unit))
