"""The base of every stored document and every message."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

FORMAT = 1
"""The version of everything this code stores: table items, bucket objects and records."""
STORED = object()
"""The validation context of whatever is read back from the store."""


class Value(BaseModel):
    # Validators are built on first use, so a cold start pays only for the models it needs.
    model_config = ConfigDict(
        frozen=True, defer_build=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Document(Value):
    """A value that is stored. It keeps the fields that a later release gave it, so a rollback loses none.

    So change one with `but`, and never build it anew from its fields.
    """

    model_config = ConfigDict(extra="allow")

    def model_post_init(self, context: Any) -> None:
        # Only the store may bring an unknown field. From anywhere else it is a misspelling.
        if self.model_extra and context is not STORED:
            raise ValueError(f"{next(iter(self.model_extra))}: Extra inputs are not permitted")


def explain(error: ValidationError) -> str:
    """Name the first bad field and its fault, without repeating the input, which may be private."""
    first = error.errors(include_input=False, include_url=False)[0]
    field = ".".join(str(part) for part in first["loc"])
    fault = first["msg"].removeprefix("Value error, ")
    return f"{field}: {fault}" if field else fault
