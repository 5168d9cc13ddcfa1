"""A unit of work reads its own writes and commits all or nothing, and the cache never outlives a write."""

from datetime import timedelta

import pytest

from chalicelib.core.aws.store import ConditionFailed, Delete, Key, Put, Store
from chalicelib.core.cache import RECENT_FOR, Caches
from chalicelib.core.unit_of_work import UnitOfWork, transact, update_document
from chalicelib.core.values import Document
from tests.support.stored_standings import calls_of

A, B = Key("TEST", "a"), Key("TEST", "b")


class Count(Document):
    n: int = 0


def count_up(work, key):
    work.save(key, Count(n=(work.load(key, Count) or Count()).n + 1))


@pytest.fixture
def other_process(system):
    return Store(system.store.client, system.store.table, Caches(system.now).recent, system.sleep)


def test_nothing_is_stored_before_the_commit_but_the_work_sees_its_own_writes(system):
    system.store.write(Put(B, {}))
    work = UnitOfWork(system)
    count_up(work, A)
    count_up(work, A)
    work.add(Delete(B))
    assert (work.load(A, Count).n, work.get(B), list(work.query("TEST", ""))) == (2, None, [A])
    assert system.store.keys("TEST") == [B]
    work.commit()
    assert (system.store.load(A, Count).n, system.store.keys("TEST")) == (2, [A])


def test_a_commit_fails_whole_if_a_document_that_it_depends_on_has_changed(system):
    work = UnitOfWork(system)
    count_up(work, A)
    work.require_unchanged(A)
    work.require_unchanged(B)
    transact(system, count_up, B)
    with pytest.raises(ConditionFailed):
        work.commit()
    assert system.store.get(A) is None


def test_saving_what_is_stored_already_writes_nothing(account, system):
    transact(system, count_up, A)
    with calls_of(account) as calls:
        update_document(system, A, Count, lambda stored: stored)
    assert [call.operation for call in calls] == ["GetItem"]


def cached_reads(store):
    return store.get(A, cached=True), store.get_many([A], cached=True), store.partition("TEST", cached=True)


def test_a_cached_read_misses_another_processs_write_for_five_seconds(system, clock, other_process):
    cached_reads(system.store)
    other_process.write(Put(A, {}))
    clock.move_to(clock.now() + RECENT_FOR - timedelta.resolution)
    assert not any(cached_reads(system.store))
    clock.move_to(clock.now() + timedelta.resolution)
    assert all(cached_reads(system.store))


def test_a_cached_read_sees_its_own_processs_write_even_one_made_while_it_was_reading(account, system):
    def write_after_the_read(call, perform):
        reply = perform()
        if call.operation == "GetItem":
            system.store.write(Put(A, {}))
        return reply

    account.emulators.interceptors.append(write_after_the_read)
    assert system.store.get(A, cached=True) is None
    account.emulators.interceptors.remove(write_after_the_read)
    assert all(cached_reads(system.store))
