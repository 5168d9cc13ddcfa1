"""Where a value reads two ways, the rest of its file decides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class Habit(Generic[T]):
    """One choice that a file's writer made for all of it, such as putting the day before the month."""

    readings: Callable[[str], dict[str, T]]
    texts: Callable[[], Iterator[tuple[str, str]]]
    """Every text of this kind in the file, after its place. Read only if one turns out to be ambiguous."""
    kind: str
    advice: str
    given: str | None = None

    def read(self, text: str, usual: str | None = None) -> T:
        """`usual` is the habit to take if the file shows none."""
        readings = self.readings(text)
        if self.given:
            readings = {habit: value for habit, value in readings.items() if habit == self.given}
        values = set(readings.values())
        if len(values) == 1:
            return values.pop()
        if not values:
            raise ValueError(f"is not {self.kind}" + (f" with {self.given}" if self.given else ""))
        shown = self._shown
        if len(shown) == 1:
            return readings[next(iter(shown))]
        if not shown and usual:
            return readings[usual]
        why = (
            " but ".join(f"{place} has {habit}" for habit, place in shown.items())
            or "no other row says which"
        )
        raise ValueError(f"could be {' or '.join(map(str, readings.values()))}, and {why}. {self.advice}")

    @cached_property
    def _shown(self) -> dict[str, str]:
        """Each habit that some value proves, with the first such value's place."""
        shown: dict[str, str] = {}
        for place, text in self.texts():
            if len(readings := self.readings(text)) == 1:
                shown.setdefault(next(iter(readings)), place)
        return shown
