"""The base of every stored document and every message."""

import inspect
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError

FORMAT = 1
"""The version of everything this code stores: table items, bucket objects and records."""
STORED = object()
"""Pass this as the validation context when you read a value back from the store."""


class Value(BaseModel):
    # Validators are built on first use, so a cold start pays only for the models it needs.
    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Describes each field by its docstring, which is read only when a schema is asked for.

        Pydantic's `use_attribute_docstrings` would read them all at import, which slows every cold start.
        """
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            owner = next(base for base in cls.__mro__ if name in inspect.get_annotations(base))
            if (text := _field_docstrings(owner).get(name)) and (key := field.alias or name) in properties:
                properties[key].setdefault("description", text)
        return schema


@cache
def _field_docstrings(model: type) -> dict[str, str]:
    """Pydantic has no public name for its parser, so only the building of a schema depends on this one."""
    from pydantic._internal._docs_extraction import extract_docstrings_from_cls

    return extract_docstrings_from_cls(model, use_inspect=True)


class Document(Value):
    """A value that is stored. It keeps the fields that it does not know, which newer code may have added.

    Change a document with `replace`. Building a new one from its fields would drop those extra fields.
    """

    model_config = ConfigDict(extra="allow")

    def model_post_init(self, context: Any) -> None:
        # An unknown field may come only from the store. In our own code it is a spelling mistake.
        if self.model_extra and context is not STORED:
            raise ValueError(f"{next(iter(self.model_extra))}: Extra inputs are not permitted")


def explain(error: ValidationError) -> str:
    """Name one bad field and its fault, without repeating the input, which may be private.

    An unknown field comes first, because it is often the misspelling of one that is missing.
    """
    faults = error.errors(include_input=False, include_url=False)
    first = next((each for each in faults if each["type"] == "extra_forbidden"), faults[0])
    field = ".".join(str(part) for part in first["loc"])
    fault = first["msg"].removeprefix("Value error, ")
    return f"{field}: {fault}" if field else fault
