"""The base classes of every action. A change names the state to reach, so repeating it changes nothing."""

import re
from abc import abstractmethod
from datetime import UTC, date, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StringConstraints

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import YEARS, Id
from chalicelib.core.formats import FIRST_REHEARSAL
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Value


def _in_utc(instant: datetime) -> datetime:
    if instant.year not in YEARS:
        raise ValueError("should be a time such as 2026-04-02T10:00")
    return (instant if instant.tzinfo else instant.replace(tzinfo=BUCHAREST)).astimezone(UTC)


def _without_weekday(given: object) -> object:
    """Accept a time as our replies print it, such as `Sat 2026-04-04 20:00`."""
    printed = re.fullmatch(r"([A-Za-z]{3})[a-z]* (\d{4}-\d\d-\d\d)(.*)", str(given))
    if printed is None:
        return given
    weekday, day, time = printed.groups()
    real_day = date.fromisoformat(day)
    if weekday.title() != f"{real_day:%a}":
        raise ValueError(f"{day} is a {real_day:%A}")
    return day + time


Day = Annotated[date, BeforeValidator(_without_weekday)]
Moment = Annotated[datetime, BeforeValidator(_without_weekday), AfterValidator(_in_utc)]
Season = Annotated[int, Field(ge=1, lt=FIRST_REHEARSAL)]


class Action(Value):
    # The command and the page show each field's description.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    example: ClassVar[dict[str, Any]] = {}
    writes: ClassVar[bool] = True
    """Whether it needs more than the `look` function's role allows."""

    @property
    def named_players(self) -> tuple[str, ...]:
        """The ids that the operator typed. The action is refused unless each is a known player."""
        player_id = getattr(self, "player_id", None)
        return (player_id,) if player_id else ()


Row = dict[str, Any]


class Report(Action):
    """A look-up. Its reply maps each heading to a text, a list of texts or a list of rows."""

    writes: ClassVar[bool] = False

    @abstractmethod
    def read(self, system: System) -> dict[str, Any]: ...


class Paged(Report):
    limit: int = Field(100, ge=1, le=2000)
    """The most rows to give."""
    cursor: str | None = Field(None, min_length=1, max_length=200)
    """The `next` that the previous page gave."""


class Change(Action):
    always_acts: ClassVar[bool] = False
    """If true, the change is carried out and audited even when `decide` writes nothing."""

    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    """Why you are doing this. It is kept in the audit trail, so leave out players' names and addresses."""
    operator: (
        Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)] | None
    ) = None
    """Who you are, for the audit trail."""
    confirm: bool = False
    """Without it, the action is only previewed."""

    def season_affected(self, system: System) -> int | None:
        """Return the season whose finals this can change. Their due deadlines are enforced first."""
        return None

    @abstractmethod
    def describe(self, system: System) -> str:
        """Say what `decide` would do now, for the preview and the audit entry."""

    @abstractmethod
    def decide(self, work: UnitOfWork) -> None:
        """Add the change's writes to `work`, or none if things are already as asked."""

    def foresee(self, work: UnitOfWork) -> None:
        """For the preview alone, add what later sweeps will do because of this change."""

    def follow_up(self, system: System) -> None:
        """Do whatever comes after the commit."""


class InSeason(Change):
    example: ClassVar[dict[str, Any]] = {"season": 3}

    season: Season
    """The number of the season whose standings or finals this changes."""

    def season_affected(self, system: System) -> int:
        return self.season


class ForPlayer(InSeason):
    example: ClassVar = {"season": 3, "player_id": "p007"}

    player_id: Id


class AtTable(Change):
    example: ClassVar[dict[str, Any]] = {"table_id": "s3-r1-t1"}

    table_id: Id
    """The table's id, as `status` lists it."""
