"""Rewrites the document's schemas in the simple forms that client generators turn into working code.

The models' own schemas are exact, but generators handle several of their forms badly. So:

- An object has either named fields or free keys. With both, Kotlin makes the whole class a map.
- Every integer is an `int64`. Without a format it gets 32 bits, which is too few for coins.
- A union of objects becomes one flat object that has the fields of all its members.
- A code is a plain string, because a generated enum fails on a value that a later release adds.
- A field has no default, because generators write defaults as source code, and not always validly.

Each rule only widens what a schema allows, and none changes the JSON that is sent.
"""

from copy import deepcopy
from typing import Any

from chalicelib.api.openapi.document import Json

REFERENCE = "#/components/schemas/"
KNOWN_VALUES = "x-extensible-enum"
"""The usual keyword for a list of values that may grow."""
NULL = {"type": "null"}


def with_simple_schemas(exact: Json) -> Json:
    document = deepcopy(exact)
    simplifier = _Simplifier(document["components"]["schemas"])
    for methods in document["paths"].values():
        for operation in methods.values():
            for parameter in operation["parameters"]:
                parameter["schema"] = simplifier.simplify(parameter["schema"], parameter["name"])
            for part in (operation.get("requestBody", {}), *operation["responses"].values()):
                for media in part.get("content", {}).values():
                    media["schema"] = simplifier.simplify(media["schema"], operation["operationId"])
    document["components"]["schemas"] = dict(sorted(simplifier.published.items()))
    return document


class _Simplifier:
    def __init__(self, exact: Json) -> None:
        self._exact = exact
        self._unions: dict[str, list[Json]] = {}
        self.published: Json = {}
        """The named schemas that are in use. The members of a union are not, unless they also stand alone."""

    def simplify(self, schema: Json, field: str) -> Json:
        """`field` is the name of the field that has this schema. A union is named after it."""
        choices = _choices(schema)
        members = [choice for choice in choices if choice != NULL]
        simple = self._simplify_one(self._merge(members, field) if members else NULL, field)
        descriptions = [schema.get("description", ""), _describe_values(simple.get(KNOWN_VALUES))]
        if members and NULL in choices:
            simple = {"anyOf": [simple, NULL]}
        if description := " ".join(descriptions).strip():
            simple["description"] = description
        return simple

    def _simplify_one(self, schema: Json, field: str) -> Json:
        simple = {key: value for key, value in schema.items() if key not in ("enum", "const", "default")}
        if values := _values(schema):
            simple[KNOWN_VALUES] = values
        if schema.get("type") == "integer":
            simple["format"] = "int64"
        if "properties" in schema:
            simple.pop("additionalProperties", None)
            simple["properties"] = {
                name: self.simplify({key: value for key, value in part.items() if key != "default"}, name)
                for name, part in schema["properties"].items()
            }
        for key in ("items", "additionalProperties"):
            if isinstance(simple.get(key), dict):
                simple[key] = self.simplify(simple[key], field)
        if "$ref" in schema and (name := schema["$ref"].removeprefix(REFERENCE)) not in self.published:
            self.published[name] = {}  # So that a schema may refer to itself.
            self.published[name] = self.simplify(self._exact[name], name)
        return simple

    def _merge(self, members: list[Json], field: str) -> Json:
        """One schema that allows all that any of the members allows."""
        references = {member.get("$ref") for member in members}
        if len(references) > 1 and None not in references:
            return self._name_flat_object(members, field)
        first, *others = members
        merged = {key: value for key, value in first.items() if all(o.get(key) == value for o in others)}
        if all(map(_values, members)):
            merged["enum"] = list(dict.fromkeys(value for member in members for value in _values(member)))
        return merged

    def _name_flat_object(self, members: list[Json], field: str) -> Json:
        """The union in the field `rewards` gets the name `Reward`."""
        name = field.removesuffix("s").title().replace("_", "")
        if self._unions.get(name) != members:
            if name in self._exact:
                raise ValueError(f"The union in `{field}` needs the name {name}, which is taken. Rename one.")
            self._unions[name] = members
            models = [self._exact[member["$ref"].removeprefix(REFERENCE)] for member in members]
            self._exact[name] = _flat_object(models)
        return {"$ref": REFERENCE + name}


def _flat_object(models: list[Json]) -> Json:
    """A field that some members lack is optional and may be null, which is how many clients leave it out."""
    names = dict.fromkeys(name for model in models for name in model["properties"])
    common = [name for name in names if all(name in model["properties"] for model in models)]
    codes = [name for name in common if all(_values(model["properties"][name]) for model in models)]
    if not codes:
        raise ValueError(f"Give {models[0]['title']} and the rest of its union a `Literal` field in common.")
    tag = codes[0]
    required = [n for n in common if n == tag or all(n in model.get("required", ()) for model in models)]
    properties = {}
    for name in names:
        forms = [model["properties"][name] for model in models if name in model["properties"]]
        descriptions = dict.fromkeys(form["description"] for form in forms if "description" in form)
        properties[name] = {
            "anyOf": forms if name in required else [*forms, NULL],
            "description": " ".join(descriptions),
        }
    lines = [f"Its `{tag}` says which of the optional fields it has.\n"]
    lines += [_describe_member(model, tag, required) for model in models]
    return {"type": "object", "description": "\n".join(lines), "properties": properties, "required": required}


def _describe_member(model: Json, tag: str, common: list[str]) -> str:
    own = [name for name in model["properties"] if name not in common]
    needed = [name for name in own if name in model.get("required", ())]
    optional = [name for name in own if name not in needed]
    line = f"- {_listed(_values(model['properties'][tag]))}: {model.get('description', '')}"
    if needed:
        line += f" It has {_listed(needed)}."
    if optional:
        line += f" It may have {_listed(optional)}."
    return line


def _choices(schema: Json) -> list[Json]:
    """The members of a union, with those of unions inside it. Any other schema is its own only member."""
    if union := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for member in union for choice in _choices(member)]
    return [{key: value for key, value in schema.items() if key != "description"}]


def _values(schema: Json) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _describe_values(values: list[Any] | None) -> str:
    return f"Known values: {_listed(values)}." if values else ""


def _listed(values: list[Any]) -> str:
    return ", ".join(f"`{value}`" for value in values)
