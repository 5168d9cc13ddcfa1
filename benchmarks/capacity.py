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
TALLY_BYTES = 300
"""Charged for each item that a filter dropped. A tally with four weeks of prizes takes a little less."""


@dataclass
class Usage:
    requests: int = 0
    read_units: float = 0
    write_units: float = 0
    items_returned: int = 0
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
        reply = perform()
        if call.service == "dynamodb":
            usage.requests += 1
            _charge(usage, account, call, json.loads(reply.body))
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


def _charge(usage: Usage, account: Account, call: AwsCall, reply: Any) -> None:
    request, table = call.json, account.system.settings.table
    if call.operation == "GetItem":
        usage.read_units += _units(_size(reply.get("Item", {})), READ_UNIT)
    elif call.operation == "BatchGetItem":
        items = reply["Responses"].get(table, [])
        missing = len(request["RequestItems"][table]["Keys"]) - len(items)
        usage.read_units += missing + sum(_units(_size(item), READ_UNIT) for item in items)
    elif call.operation == "Query":
        size = sum(map(_size, reply["Items"])) + TALLY_BYTES * (reply["ScannedCount"] - reply["Count"])
        usage.read_units += _units(size, READ_UNIT) * (1 if request.get("ConsistentRead") else 0.5)
        usage.items_returned += reply["Count"]
    else:
        transacted = [write for action in request.get("TransactItems", ()) for write in action.values()]
        for write in transacted or [request]:
            item = write.get("Item") or _stored(account, write["Key"])
            units = _units(_size(item), WRITE_UNIT)
            usage.write_units += units * (2 if transacted else 1)
            if CHANGED in item and "__type" not in reply:
                usage.write_units += 2 * units  # The index entry moves: a delete and a put.


def _stored(account: Account, key: Item) -> Item:
    store = account.system.store
    item: Item = store.client.get_item(TableName=store.table, Key=key).get("Item", {})
    return item


def _size(item: Item) -> int:
    """Names and values as UTF-8. DynamoDB packs numbers a little tighter."""
    return sum(len(f"{name}{next(iter(value.values()))}".encode()) for name, value in item.items())


def _units(size: int, unit: int) -> int:
    return max(1, ceil(size / unit))
