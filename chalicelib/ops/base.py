"""What every action is made of. A change names where things should end up, so a repeat changes nothing."""

from abc import abstractmethod
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import YEARS, Id
from chalicelib.core.seasons import FIRST_REHEARSAL
from chalicelib.core.system import System
from chalicelib.core.values import Value


def _in_utc(instant: datetime) -> datetime:
    if instant.year not in YEARS:
        raise ValueError("should be a time such as 2026-04-02T10:00")
    return (instant if instant.tzinfo else instant.replace(tzinfo=BUCHAREST)).astimezone(UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Season = Annotated[int, Field(ge=1, lt=FIRST_REHEARSAL)]


class Action(Value):
    # The command and the page show each field's description.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    example: ClassVar[dict[str, Any]] = {}
    writes: ClassVar[bool] = True
    """Whether it needs more than the `look` function's role allows."""


class Change(Action):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    """Why, and on whose word. It is kept in the audit trail, so leave out players' names and addresses."""
    operator: (
        Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)] | None
    ) = None
    """Who you are, for the audit trail."""
    confirm: bool = False
    """Without it, the action is only previewed."""

    def bears_on(self, system: System) -> int | None:
        """The season whose roster must be up to date before this is judged."""
        return None

    @abstractmethod
    def effect(self, system: System) -> str:
        """What `run` would do now, for the preview and the audit entry. Nothing that it writes is stored."""

    @abstractmethod
    def run(self, system: System) -> None: ...


class InSeason(Change):
    example: ClassVar[dict[str, Any]] = {"season": 3}

    season: Season
    """The season being decided."""

    def bears_on(self, system: System) -> int:
        return self.season


class ForPlayer(InSeason):
    example: ClassVar = {"season": 3, "player_id": "p007"}

    player_id: Id


class AtTable(Change):
    example: ClassVar[dict[str, Any]] = {"table_id": "s3-r1-t1"}

    table_id: Id
    """As status lists it."""
