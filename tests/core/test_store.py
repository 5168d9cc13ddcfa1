import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from chalicelib.core.aws.store import ABSENT, Busy, ConditionFailed, Key, NewerFormat, Put, Update
from chalicelib.core.system import CLIENT_CONFIG
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import FORMAT, Value
from chalicelib.local.loopback import HttpReply

A, B = Key("P", "a"), Key("P", "b")


class Names(Value):
    names: tuple[int, ...] = ()


@pytest.fixture(params=["ministack", "moto"])
def dynamodb(request):
    return request.param


def refuse(account, times, **error):
    left = iter(range(times))

    def interceptor(call, perform):
        return perform() if next(left, None) is None else HttpReply(400, {}, json.dumps(error).encode())

    account.emulators.interceptors.append(interceptor)


def test_every_write_carries_the_format_and_numbers_come_back_whole(system):
    system.store.write(Put(A, {"n": 10**20}), Update(B, "ADD #n :n", values={"n": 2}))
    items = list(system.store.query("P"))
    assert [(item["n"], item["format"]) for item in items] == [(10**20, FORMAT), (2, FORMAT)]
    assert {type(item["n"]) for item in items} == {int}


def test_an_item_of_a_later_format_is_refused_and_not_misread(system):
    item = {"pk": {"S": "P"}, "sk": {"S": "a"}, "format": {"N": str(FORMAT + 1)}}
    system.store.client.put_item(TableName=system.settings.table, Item=item)
    with pytest.raises(NewerFormat):
        system.store.get(A)


def test_a_failed_condition_writes_nothing_and_tells_what_stood_there(system):
    system.store.write(Put(A, {"n": 1}))
    with pytest.raises(ConditionFailed) as failure:
        system.store.write(Put(B, {}), Put(A, {"n": 2}, condition=ABSENT))
    assert {key: item["n"] for key, item in failure.value.found.items()} == {A: 1}
    assert system.store.get(B) is None


CANCELLED = {"__type": "TransactionCanceledException"}


@pytest.mark.parametrize(
    "error",
    [
        CANCELLED | {"CancellationReasons": [{"Code": "None"}, {"Code": "TransactionConflict"}]},
        CANCELLED | {"CancellationReasons": [{"Code": "ThrottlingError"}, {"Code": "None"}]},
        {"__type": "TransactionConflictException"},
    ],
)
def test_conflicts_that_boto3_does_not_retry_are_retried(account, system, error):
    refuse(account, 3, **error)
    system.store.write(Put(A, {}), Put(B, {}))
    assert set(system.store.get_many([A, B])) == {A, B}


def test_endless_conflict_ends_in_an_error(account, system):
    refuse(account, 1000, __type="TransactionConflictException")
    with pytest.raises(Busy):
        system.store.write(Put(A, {}))


def test_a_query_follows_short_pages(account, system):
    system.store.write(*(Put(Key("P", f"{n}"), {}) for n in range(7)))

    def two_at_a_time(call, perform):
        call.request.body = json.dumps(call.json | {"Limit": min(2, call.json.get("Limit", 2))}).encode()
        return perform()

    account.emulators.interceptors.append(two_at_a_time)
    assert [item["sk"] for item in system.store.query("P")] == list("0123456")
    assert [item["sk"] for item in system.store.query("P", after="0", limit=5)] == list("12345")


def test_a_batch_read_takes_over_100_keys_and_asks_again_for_unprocessed_ones(account, system):
    keys = [Key("P", f"{n}") for n in range(150)]
    system.store.write(*(Put(key, {}) for key in keys[95:105]))

    def forty_at_a_time(call, perform):
        ((table, asked),) = call.json["RequestItems"].items()
        assert len(asked["Keys"]) <= 100
        call.request.body = json.dumps(
            {"RequestItems": {table: asked | {"Keys": asked["Keys"][:40]}}}
        ).encode()
        rest = {table: asked | {"Keys": asked["Keys"][40:]}} if asked["Keys"][40:] else {}
        return HttpReply(200, {}, json.dumps(json.loads(perform().body) | {"UnprocessedKeys": rest}).encode())

    account.emulators.interceptors.append(forty_at_a_time)
    assert set(system.store.get_many(keys)) == set(keys[95:105])


def test_concurrent_changes_all_take_effect(system):
    def add(name):
        update_document(system, A, Names, lambda old: Names(names=(*(old or Names()).names, name)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(16)))
    assert sorted(system.store.load(A, Names).names) == list(range(16))


def test_all_tries_of_a_call_fit_in_api_gateways_29_seconds():
    tries = CLIENT_CONFIG.retries["total_max_attempts"]
    backoff = sum(2**retry for retry in range(tries - 1))
    assert tries * (CLIENT_CONFIG.connect_timeout + CLIENT_CONFIG.read_timeout) + backoff < 29


@pytest.mark.parametrize(
    "code", ["ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded"]
)
def test_every_kind_of_throttling_is_retried_on_every_kind_of_call(account, monkeypatch, code):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda seconds: None)
    calls = []

    def throttle(call, perform):
        calls.append(call)
        return perform() if len(calls) % 5 == 0 else HttpReply(400, {}, f'{{"__type": "{code}"}}'.encode())

    account.emulators.interceptors.append(throttle)
    store, a, b = account.system.store, Key("k", "a"), Key("k", "b")
    store.write(Put(a, {}))
    store.write(Put(a, {}), Put(b, {}))
    assert store.get(a)
    assert len(store.get_many([a, b])) == len(list(store.query("k"))) == 2
