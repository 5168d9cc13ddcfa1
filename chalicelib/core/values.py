"""The base of every stored document and every message."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError

FORMAT = 1
"""The version of everything this code stores: table items, bucket objects and records."""
STORED = object()
"""The validation context of whatever is read back from the store."""


class Value(BaseModel):
    # Validators are built on first use, so a cold start pays only for the models it needs.
    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """Describes each field by its docstring. Pydantic's own way parses every model's source at import."""
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            owner = next(base for base in cls.__mro__ if name in inspect.get_annotations(base))
            if (text := _field_docstrings(owner).get(name)) and (key := field.alias or name) in properties:
                properties[key].setdefault("description", text)
        return schema


@cache
def _field_docstrings(model: type) -> dict[str, str]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found


class Document(Value):
    """A value that is stored. It keeps the fields that a later release gave it, so a rollback loses none.

    So change one with `replace`, and never build it anew from its fields.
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
