"""How everything that is stored gets changed: read, decide, and commit all the writes or none.

A use case is a function that takes a `UnitOfWork`, reads through it and adds its writes to it. `transact`
runs a use case and commits. A preview runs the same use case and does not commit.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

from chalicelib.core.aws.store import (
    RACES,
    Busy,
    Check,
    ConditionFailed,
    Delete,
    Item,
    Key,
    Put,
    V,
    Write,
    parse_if_found,
    save,
    unchanged,
)
from chalicelib.core.system import System
from chalicelib.core.values import Value

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

MAX_WRITES = 100
MAX_CHARACTERS = 500_000
"""This much text in its documents keeps a transaction well under DynamoDB's limit of 4 MB."""
LARGEST_GROUP = 25
"""How many decisions `transact_each` puts in one transaction. At four writes each, they fill it."""


class UnitOfWork:
    """The writes of one decision. It reads each item once, and its reads see its own writes."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.now = system.now()
        self.writes: dict[Key, Write] = {}
        self._items: dict[Key, Item | None] = {}
        self._objects: dict[str, tuple[bytes | bytearray, str]] = {}

    def get(self, key: Key) -> Item | None:
        if key not in self._items:
            self._items[key] = self.system.store.get(key)
        return self._items[key]

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Item]:
        wanted = list(keys)
        unread = [key for key in wanted if key not in self._items]
        self._items |= {**dict.fromkeys(unread), **self.system.store.get_many(unread)}
        return {key: item for key in wanted if (item := self._items[key])}

    def query(self, pk: str, prefix: str) -> dict[Key, Item]:
        stored = {Key(pk, item["sk"]): item for item in self.system.store.query(pk, prefix)}
        own = {key: item for key, item in self._items.items() if key.pk == pk and key.sk.startswith(prefix)}
        return {key: item for key, item in (stored | own).items() if item}

    def load(self, key: Key, model: type[V]) -> V | None:
        return parse_if_found(model, self.get(key))

    def save(self, key: Key, value: Value) -> None:
        """Write a document if it has changed. The commit fails if someone else has changed it meanwhile."""
        if value != self.load(key, type(value)):
            self.add(save(key, value, self.get(key)))

    def require_unchanged(self, key: Key) -> None:
        """Make the commit fail if someone else has changed this document meanwhile."""
        self.add(unchanged(key, self.get(key)))

    def add(self, *writes: Write) -> None:
        """A transaction takes one write for each item, so a later one keeps the earlier one's condition."""
        for write in writes:
            earlier = self.writes.get(write.key)
            if isinstance(write, Check):
                self.writes[write.key] = earlier or write
                continue
            self._items[write.key] = write.item if isinstance(write, Put) else None
            if earlier:
                write = replace(write, condition=earlier.condition, values=earlier.values)
            self.writes[write.key] = write

    def put_object(self, key: str, body: bytes | bytearray, content_type: str) -> None:
        """Store an object in the bucket just before the commit. It stays there even if the commit fails."""
        self._objects[key] = body, content_type

    def has_room_for(self, writes: Iterable[Write]) -> bool:
        together = [*(self.writes | {write.key: write for write in writes}).values()]
        size = sum(len(write.attributes.get("body", "")) for write in together if isinstance(write, Put))
        return len(together) <= MAX_WRITES and size <= MAX_CHARACTERS

    def commit(self) -> None:
        for key, (body, content_type) in self._objects.items():
            self.system.bucket.put(key, body, content_type)
        if self.writes:
            self.system.store.write(*self.writes.values())


def transact(
    system: System, use_case: Callable[Concatenate[UnitOfWork, P], R], /, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Run a use case and commit its writes. If someone else wrote first, run it again on what they wrote.

    It also runs again after its own commit timed out but was applied, so it must be safe to repeat.
    """
    for _ in system.store.tries(RACES):
        work = UnitOfWork(system)
        with suppress(ConditionFailed):
            result = use_case(work, *args, **kwargs)
            work.commit()
            return result
    raise AssertionError("tries() raises when it runs out")


def update_document(system: System, key: Key, model: type[V], change: Callable[[V | None], V]) -> V:
    """Transact a change that concerns one document alone."""

    def use_case(work: UnitOfWork) -> V:
        work.save(key, changed := change(work.load(key, model)))
        return changed

    return transact(system, use_case)


def delete_in_order(system: System, keys: Sequence[Key]) -> None:
    """Put last the keys through which the others are found. Then a second call can finish a failed one."""
    for start in range(0, len(keys), MAX_WRITES):
        system.store.write(*map(Delete, keys[start : start + MAX_WRITES]))


def transact_each(
    system: System,
    subjects: Sequence[S],
    read_ahead: Callable[[UnitOfWork, Sequence[S]], object],
    decide: Callable[[UnitOfWork, S], tuple[R, Sequence[Write]]],
) -> list[R]:
    """Make many small decisions in few transactions, with the same result as making them one by one.

    `read_ahead` reads what a group of subjects needs in few requests. `decide` returns one subject's
    result and writes.
    """
    results: list[R] = []
    group_size = LARGEST_GROUP
    while waiting := subjects[len(results) :]:
        for _ in system.store.tries(RACES):
            work, group = UnitOfWork(system), waiting[:group_size]
            try:
                read_ahead(work, group)
                decided = _decide_while_there_is_room(work, group, decide)
                work.commit()
            except (ConditionFailed, Busy) as failure:
                if isinstance(failure, Busy) and len(group) == 1:
                    raise
                group_size = max(1, len(group) // 4)  # A smaller transaction meets fewer other writers.
            else:
                results += decided
                break
        group_size = min(2 * group_size, LARGEST_GROUP)
    return results


def _decide_while_there_is_room(
    work: UnitOfWork, group: Sequence[S], decide: Callable[[UnitOfWork, S], tuple[R, Sequence[Write]]]
) -> list[R]:
    results: list[R] = []
    for subject in group:
        result, writes = decide(work, subject)
        if results and not work.has_room_for(writes):
            break
        results.append(result)
        work.add(*writes)
    return results
