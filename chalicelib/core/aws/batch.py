"""Many small decisions in few transactions, with the outcome of making them one after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from chalicelib.core.aws.store import RACES, Busy, Check, ConditionFailed, Item, Key, Put, Seen, Store, Write

S = TypeVar("S")
A = TypeVar("A")

AT_ONCE = 25
"""At four writes each, they fill a transaction."""
MAX_ACTIONS = 100
MAX_TEXT = 500_000
"""Characters of documents, which keeps a transaction well under its 4 MB."""


def decide_all(
    store: Store,
    subjects: Sequence[S],
    read: Callable[[Sequence[S]], Seen],
    decide: Callable[[S, Seen], tuple[A, Sequence[Write]]],
) -> list[A]:
    """`decide` gives an answer, and the puts, deletes and checks that make it true. It may run again.

    It sees what `read` gave, what failed conditions found, and what the subjects before it wrote.
    """
    answers: list[A] = []
    found: dict[Key, Item | None] = {}
    at_once = AT_ONCE
    while waiting := subjects[len(answers) :]:
        for _ in store.tries(RACES):
            group = waiting[:at_once]
            try:
                answers += _write_some(store, group, {**found, **read(group)}, decide)
                break
            except ConditionFailed as failure:
                found |= failure.found
            except Busy:
                if len(group) == 1:
                    raise
            at_once = max(1, len(group) // 4)  # A smaller transaction meets fewer rivals.
        at_once = min(2 * at_once, AT_ONCE)
    return answers


def _write_some(
    store: Store,
    group: Sequence[S],
    seen: dict[Key, Item | None],
    decide: Callable[[S, Seen], tuple[A, Sequence[Write]]],
) -> list[A]:
    """As many of the first as fit in one transaction."""
    answers: list[A] = []
    writes: dict[Key, Write] = {}
    for subject in group:
        answer, own = decide(subject, seen)
        more = writes | {write.key: _following(writes.get(write.key), write) for write in own}
        if answers and not _fits(list(more.values())):
            break
        answers.append(answer)
        writes = more
        seen |= {w.key: w.item if isinstance(w, Put) else None for w in own if not isinstance(w, Check)}
    if writes:  # An operator's store audits any call.
        store.write(*writes.values())
    return answers


def _following(first: Write | None, then: Write) -> Write:
    """A transaction takes one action on an item: the last, on the condition of the first."""
    return replace(then, condition=first.condition, values=first.values) if first else then


def _fits(writes: Sequence[Write]) -> bool:
    text = sum(len(write.attributes.get("body", "")) for write in writes if isinstance(write, Put))
    return len(writes) <= MAX_ACTIONS and text <= MAX_TEXT
