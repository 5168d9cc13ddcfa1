"""Where a value reads two ways, the rest of its file decides, and a note says so."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from chalicelib.cli.files.columns import Note

T = TypeVar("T")


@dataclass
class Habit(Generic[T]):
    """One choice that a file's writer made for all of it, such as putting the day before the month."""

    readings: Callable[[str], dict[str, T]]
    witnesses: Iterable[tuple[str, str]]
    """The file's texts of this kind, each after its place. Read only if one turns out to be ambiguous."""
    note: Note
    kind: str
    advice: str
    given: str | None = None
    usual: str | None = None
    """The habit to take if the file shows none."""

    def read(self, text: str) -> T:
        readings = self.readings(text)
        if self.given:
            readings = {habit: value for habit, value in readings.items() if habit == self.given}
        if not readings:
            raise ValueError(f"is not {self.kind}" + (f" with {self.given}" if self.given else ""))
        if len(values := set(readings.values())) == 1:
            return values.pop()
        why = " but ".join(f"{place} has {habit}" for habit, place in self._shown.items())
        habit, *others = self._shown or [self.usual]
        if others or not habit:
            could_be = " or ".join(map(str, readings.values()))
            raise ValueError(f"could be {could_be}, and {why or 'no other row says which'}. {self.advice}")
        words = f"what reads two ways was read with {habit}, since {why or 'that is usual in such a file'}"
        self.note(words, f"{text} is {readings[habit]}")
        return readings[habit]

    @cached_property
    def _shown(self) -> dict[str, str]:
        """Each habit that some value proves, with the first such value's place."""
        shown: dict[str, str] = {}
        for place, text in self.witnesses:
            if len(readings := self.readings(text)) == 1:
                shown.setdefault(next(iter(readings)), place)
        return shown
