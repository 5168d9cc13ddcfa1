"""The published document keeps to the forms that client generators handle well.

`python -m scripts.generated_clients` shows, with real compilers, that these rules are enough.
"""

from typing import Annotated, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import Field

from chalicelib.api.openapi.document import describe
from chalicelib.api.openapi.simple_schemas import with_simple_schemas
from chalicelib.api.routes.index import all_operations, get_openapi
from chalicelib.api.routing import Call, Routes
from chalicelib.core.values import Document, Value

# A generated class with one of these names does not compile, or hides a class that the client needs.
RESERVED_NAMES = {"Void", "Object", "String", "List", "Map", "Dictionary", "Task", "Type", "System", "Client"}


def schemas_in(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("oneOf", ())]
    for part in [*inner, schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(part, dict):
            yield from schemas_in(part)


def broken_rules(document):
    """Yields each rule that is broken, with the name of the schema that breaks it."""
    for name, named in document["components"]["schemas"].items():
        if name in RESERVED_NAMES:
            yield "reserved name", name
        for schema in schemas_in(named):
            choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
            faults = {
                "open object": "properties" in schema and "additionalProperties" in schema,
                "32-bit integer": schema.get("type") == "integer" and schema.get("format") != "int64",
                "union": len(choices) > 1 or "oneOf" in schema or "allOf" in schema,
                "enum": "enum" in schema or "const" in schema,
                "default": "default" in schema,
                "tuple": "prefixItems" in schema,
            }
            yield from ((rule, name) for rule, broken in faults.items() if broken)


def test_the_published_document_keeps_every_rule():
    assert list(broken_rules(get_openapi(None).model_dump())) == []


def test_the_exact_document_would_break_them():
    broken = {rule for rule, _ in broken_rules(describe(all_operations(), examples={}))}
    assert broken >= {"open object", "32-bit integer", "union", "enum", "default"}


def test_an_event_may_hold_null_in_the_fields_of_other_types(api, clock):
    """A generated C# client sends every field of the flat `Event`."""
    fields = get_openapi(None).model_dump()["components"]["schemas"]["Event"]["properties"]
    event = {"id": "e1", "at": clock.now().isoformat(), "player_id": "p1", "type": "player", "name": "Ana"}
    reply = api("POST", "/v1/events", {"events": [dict.fromkeys(fields) | event]}, host=True)
    (result,) = reply.json["results"]
    assert (result["status"], result["reason"]) == ("accepted", None)


class Cat(Document):
    kind: Literal["cat"] = "cat"
    name: str
    age: Annotated[int, Field(le=30)]
    lives: int


class Dog(Value):
    kind: Literal["dog", "puppy"]
    name: str | None
    age: Annotated[int, Field(le=20)]
    friend: Cat | None


def published(reply):
    routes = Routes(__name__)

    @routes.add("GET /pets")
    def pets(call: Call) -> reply:
        """The pets."""

    return with_simple_schemas(describe(routes.operations, examples={}))


class Home(Value):
    pets: list[Annotated[Cat | Dog, Field(discriminator="kind")]]


def test_the_union_of_a_new_route_becomes_one_object_that_fits_every_member():
    document = published(Home)
    schemas = document["components"]["schemas"]
    assert list(broken_rules(document)) == []
    assert schemas.keys() == {"Home", "Pet", "Cat", "ErrorReply", "Fault"}
    assert schemas["Pet"]["required"] == ["kind", "name", "age"]
    assert schemas["Pet"]["properties"]["kind"]["x-extensible-enum"] == ["cat", "dog", "puppy"]
    assert "`dog`, `puppy`: It has `friend`." in " ".join(schemas["Pet"]["description"].split())

    validator = Draft202012Validator({"$ref": "#/components/schemas/Home", **document})
    cat = Cat(name="Tom", age=25, lives=9)
    home = Home(pets=[cat, Dog(kind="puppy", name=None, age=0, friend=cat)]).model_dump(mode="json")
    assert validator.is_valid(home)
    assert not validator.is_valid({"pets": [home["pets"][0] | {"lives": "nine"}]})


class Crowded(Value):
    cats: list[Cat | Dog]


class Untagged(Value):
    things: list[Cat | Home]


@pytest.mark.parametrize(
    ("reply", "cause"), [(Crowded, "Cat, which is taken"), (Untagged, "`Literal` field")]
)
def test_a_union_that_cannot_be_published_says_why(reply, cause):
    with pytest.raises(ValueError, match=cause):
        published(reply)
