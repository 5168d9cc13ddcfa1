"""Builds the OpenAPI 3.1 document from the models and docstrings of the routes.

Its schemas are exact. They pass through `simple_schemas.py` before the document is published.
"""

import inspect
import re
from collections.abc import Sequence
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from chalicelib.api.routing import ERROR_HEADERS, MAX_PATH_PARAMETER, ErrorReply, Operation, errors_of
from chalicelib.core.values import Value

Json = dict[str, Any]

INTRODUCTION = """\
The tournament backend of an online Romanian whist game. Paths are relative to the deployment's API address.

A later release may add fields and codes. Ignore a field that you do not know. For a code that you do not
know, show the text that comes with it. Times are in RFC 3339 format, with an offset. Tables are played over
a WebSocket at their `play_url`, and watched at their `watch_url`."""
SECURITY = {
    "player": "A JWT of the deployment's OIDC issuer that names a player.",
    "host": "A JWT of the deployment's OIDC issuer with the scope `masters/host`, for the game's servers.",
}
CALLERS: Json = {
    "anyone": [],
    "optional": [{}, {"player": []}],
    "player": [{"player": []}],
    "host": [{"host": []}],
}
PATH_PARAMETERS: dict[str, Json] = {
    "n": {
        "description": "A season's number, or `current`: the running season for standings and weeks, "
        "the latest ended for the rest.",
        "pattern": "^(current|[0-9]{1,6})$",
    },
    "week": {"description": "A week of the season.", "enum": ["1", "2", "3", "4"]},
}
PUBLISHED_NAMES = {"PublicFinals": "Finals", "RosterStatus": "Seat"}
"""Generated clients have classes with these names, which mean something else inside our own code."""
ANY_ID = {"description": "An id, percent-encoded.", "minLength": 1, "maxLength": MAX_PATH_PARAMETER}


def describe(operations: Sequence[Operation], examples: Json) -> Json:
    used: list[tuple[type[Value], JsonSchemaMode]] = [(ErrorReply, "serialization")]
    for operation in operations:
        if not operation.gives_calendar:
            used.append((operation.models["return"], "serialization"))
        if "body" in operation.models:
            used.append((operation.models["body"], "validation"))
    refs, schemas = models_json_schema(
        used, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    paths: dict[str, Json] = {}
    for operation in operations:
        shown = examples.get(operation.route, {})
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation, refs, shown)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Whist Masters", "version": "1", "description": INTRODUCTION},
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "bearerFormat": "JWT", "description": description}
                for name, description in SECURITY.items()
            },
        },
    }


class _Schemas(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        return PUBLISHED_NAMES.get(name) or super().normalize_name(name)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A reply always holds its fields, even those with a default, so none is optional in a client."""
        if self.mode == "serialization" and field["type"] != "typed-dict-field":
            return not field.get("serialization_exclude_if")
        return super().field_is_required(field, total)


def _operation(operation: Operation, refs: dict[Any, Json], shown: Json) -> Json:
    summary, _, description = (inspect.getdoc(operation.view) or "").partition("\n")
    if operation.gives_calendar:
        reply = _content({"type": "string"}, shown.get("replies"), "text/calendar")
    else:
        reply = _content(refs[operation.models["return"], "serialization"], shown.get("replies"))
    responses: Json = {"200": {"description": summary, **reply}}
    if operation.method == "GET":
        headers = _headers("ETag", "Cache-Control")
        responses["200"] |= headers
        responses["304"] = {"description": "Unchanged since the ETag in `If-None-Match`.", **headers}
    for status, errors in errors_of(operation).items():
        faults = {error.code: {"error": {"code": error.code, "message": error.meaning}} for error in errors}
        responses[str(status)] = {
            "description": "\n".join(f"- `{error.code}`: {error.meaning}" for error in errors),
            **_content(refs[ErrorReply, "serialization"], faults),
            **_headers(*ERROR_HEADERS.get(status, ())),
        }
    described: Json = {
        "operationId": operation.view.__name__,
        "tags": [operation.tag],
        "summary": summary,
        "description": description.strip(),
        "security": CALLERS[operation.who],
        "parameters": _parameters(operation),
        "responses": responses,
    }
    if body := operation.models.get("body"):
        required = any(field.is_required() for field in body.model_fields.values())
        described["requestBody"] = {
            "required": required,
            **_content(refs[body, "validation"], shown.get("bodies")),
        }
    return described


def _parameters(operation: Operation) -> list[Json]:
    found = [
        _parameter(name, "path", {"type": "string", **PATH_PARAMETERS.get(name, ANY_ID)}, required=True)
        for name in re.findall(r"{(\w+)}", operation.path)
    ]
    if query := operation.models.get("query"):
        schema = query.model_json_schema(schema_generator=_Schemas)
        for name, field in schema["properties"].items():
            # A query parameter is either given or left out, so its schema must not allow null.
            given = {key: value for key, value in field.items() if key != "anyOf" and value is not None}
            given |= field.get("anyOf", [{}])[0]
            found.append(_parameter(name, "query", given, required=name in schema.get("required", ())))
    return found


def _parameter(name: str, place: str, schema: Json, *, required: bool) -> Json:
    description = schema.pop("description", "")
    return {"name": name, "in": place, "required": required, "description": description, "schema": schema}


def _content(schema: Json, examples: Json | None, media_type: str = "application/json") -> Json:
    named = {name: {"value": value} for name, value in (examples or {}).items()}
    return {"content": {media_type: {"schema": schema, "examples": named}}}


def _headers(*names: str) -> Json:
    return {"headers": {name: {"required": True, "schema": {"type": "string"}} for name in names}}
