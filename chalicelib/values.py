"""The base of every stored document and every message."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

FORMAT = 1
"""The version of everything this code stores: table items, bucket objects and records."""


class Value(BaseModel):
    # Validators are built on first use, so a cold start pays only for the models it needs.
    model_config = ConfigDict(
        frozen=True, defer_build=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def explain(error: ValidationError) -> str:
    """Name the first bad field and its fault, without repeating the input, which may be private."""
    first = error.errors(include_input=False, include_url=False)[0]
    field = ".".join(str(part) for part in first["loc"])
    fault = first["msg"].removeprefix("Value error, ")
    return f"{field}: {fault}" if field else fault
