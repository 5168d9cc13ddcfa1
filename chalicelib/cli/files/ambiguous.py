"""Reads values such as 02/03/2026 and 20.000, whose meaning depends on the writer's convention."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from chalicelib.cli.files.columns import Note

T = TypeVar("T")


@dataclass
class AmbiguousFormat(Generic[T]):
    """The file's other values that have the same mark (a slash, point or comma) must show the convention."""

    readings: Callable[[str], dict[str, T]]
    """What a text means under each convention that could have written it."""
    mark_pattern: str
    samples: Iterable[tuple[str, str]]
    """The places and texts of all such values in the file. They are read only if one is ambiguous."""
    note: Note
    kind: str
    advice: str
    given: str | None = None

    def read(self, text: str, default: str | None) -> T:
        if not (readings := self.readings(text)):
            raise ValueError(f"is not {self.kind} in a spelling that we know")
        if self.given and self.given not in readings:
            raise ValueError(f"does not have {self.given}")
        if self.given or len(set(readings.values())) == 1:
            return readings[self.given or min(readings)]
        shown = self._conventions_by_mark.get(min(re.findall(self.mark_pattern, text), default=""), {})
        why = " but ".join(f"{place} has {convention}" for convention, place in shown.items())
        convention, *others = shown or [default]
        if others or not convention:
            could_be = " or ".join(map(str, readings.values()))
            raise ValueError(f"could be {could_be}, and {why or 'no other row says which'}. {self.advice}")
        self.note(f"ambiguous values were read with {convention}", f"{text} is {readings[convention]}")
        return readings[convention]

    @cached_property
    def _conventions_by_mark(self) -> dict[str, dict[str, str]]:
        """For each mark, the conventions that some value proves, with the place of the first such value."""
        shown: dict[str, dict[str, str]] = {}
        for place, text in self.samples:
            if len(readings := self.readings(text)) == 1:
                for mark in re.findall(self.mark_pattern, text):
                    shown.setdefault(mark, {}).setdefault(next(iter(readings)), place)
        return shown
