"""Driving the stored qualifying, and watching or disturbing its calls to AWS."""

import json
from contextlib import contextmanager

import pytest

from chalicelib.local.loopback import HttpReply
from chalicelib.tournament import intake
from chalicelib.tournament.qualifying import service
from chalicelib.tournament.qualifying.listings import standings_rows
from chalicelib.tournament.qualifying.published import head_of, newest

on_both_emulators = pytest.mark.parametrize("dynamodb", ["ministack", "moto"])


def send(system, *raws):
    batches = (raws[start : start + 100] for start in range(0, len(raws), 100))
    return [result.status for batch in batches for result in intake.take(system, batch)]


def all_rows(system, season=3):
    snapshot = newest(system, season, head_of(system, season))
    return standings_rows(snapshot, range(len(snapshot)), {})


def table(system, season=3):
    service.advance(system, season)
    return all_rows(system, season)


def points(system, season=3):
    return {row.player_id: row.points for row in table(system, season)}


def nameless(rows):
    return [row.replace(name=None) for row in rows]


def json_reply(body, status=200):
    return HttpReply(status, {}, json.dumps(body).encode())


@contextmanager
def intercepting(account, interceptor):
    account.emulators.interceptors.append(interceptor)
    try:
        yield
    finally:
        account.emulators.interceptors.remove(interceptor)


@contextmanager
def calls_of(account):
    calls = []
    with intercepting(account, lambda call, perform: calls.append(call) or perform()):
        yield calls


def just_before(account, operation, rival):
    """Let `rival` run between our decision and the first call of `operation` that follows."""
    pending = [rival]

    def interceptor(call, perform):
        if call.operation == operation and pending:
            pending.pop()()
        return perform()

    return intercepting(account, interceptor)


def index_showing(account, items):
    def interceptor(call, perform):
        if call.operation == "Query" and "IndexName" in call.json:
            partition = call.json["ExpressionAttributeValues"][":pk"]
            return json_reply({"Items": [item for item in items if item["pk"] == partition]})
        return perform()

    return intercepting(account, interceptor)


def everything_in_table(system):
    pages = system.store.client.get_paginator("scan").paginate(TableName=system.store.table)
    return [item for page in pages for item in page["Items"]]


def bucket_keys(system):
    return [
        entry["Key"] for entry in system.bucket.client.list_objects_v2(Bucket=system.bucket.name)["Contents"]
    ]


def expire_live_objects(system):
    for key in bucket_keys(system):
        if key.startswith("live/"):
            system.bucket.client.delete_object(Bucket=system.bucket.name, Key=key)
    system.cache.clear()
