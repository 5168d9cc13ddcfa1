"""Refresh the baseline of the API and the table protocol: `python -m scripts.baseline`.

The documents are turned into a set of promises to clients, such as "GET /v1/home 200 always has banner".
A change is compatible if no promise of the baseline is missing after it. The promises come from the exact
schemas, which say more than the published ones: for example, which fields each type of event needs.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from chalicelib.api.openapi.document import Json, describe
from chalicelib.api.routes.index import all_operations
from chalicelib.engine.protocol import schemas

BASELINE = Path(__file__).parents[1] / "tests" / "api" / "baseline.json"
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")
LIMITS_OF_FORM = ("minItems", "maxItems", "pattern", "format")


def contract() -> Json:
    return {"openapi": describe(all_operations(), examples={}), "protocol": schemas()}


def promises(contract: Json) -> set[str]:
    found = set(_of_routes(contract["openapi"]))
    for name, schema in contract["protocol"].items():
        found |= set(_of_schema(schema, schema, name, accepted="client" in name))
    return found


def broken_promises(before: Json, after: Json) -> list[str]:
    return sorted(promises(before) - promises(after))


def _of_routes(document: Json) -> Iterator[str]:
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            parameters = operation["parameters"]
            yield f"{route} is named {operation['operationId']}"
            yield f"{route} is tagged {operation['tags']}"
            yield from (f"{route} admits {list(caller)}" for caller in operation["security"] or [{}])
            yield f"{route} needs only {sorted(each['name'] for each in parameters if each['required'])}"
            for each in parameters:
                yield from _of_schema(document, each["schema"], f"{route} {each['name']}", accepted=True)
            body = operation.get("requestBody", {})
            yield f"{route} needs {'a' if body.get('required') else 'no'} body"
            for name, part in {"body": body, **operation["responses"]}.items():
                yield from (f"{route} {name} has {header}" for header in part.get("headers", ()))
                for media in part.get("content", {}).values():
                    yield from _of_schema(
                        document, media["schema"], f"{route} {name}", accepted=name == "body"
                    )


def _of_schema(root: Json, schema: Json, where: str, *, accepted: bool) -> Iterator[str]:
    """The promises of one schema.

    A schema of what we accept may gain types and optional fields. One of what we send may gain fields
    and codes.
    """
    variants = list(_variants(root, schema))
    for choice in (schema, *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        if "$ref" in choice:  # A generated client has a class of this name.
            yield f"{where} is a {choice['$ref'].rpartition('/')[2]}"
    types = sorted({str(variant.get("type", "any")) for variant in variants})
    if not accepted:
        yield f"{where} is {' or '.join(types)}"
    for variant in variants:
        fields = variant.get("properties", {})
        tags = [
            f"[{field['const']}]"
            for name, field in fields.items()
            if name in ("type", "kind") and "const" in field
        ]
        here = where + "".join(tags)
        values = variant.get("enum", [variant["const"]] if "const" in variant else [])
        yield from (f"{here} may be {value!r}" for value in values)
        if accepted:
            limits = {name: variant[name] for name in LIMITS + LIMITS_OF_FORM if name in variant}
            yield f"{here} takes {'some' if values else 'any'} {variant.get('type', 'value')} within {limits}"
            yield f"{here} needs only {sorted(variant.get('required', ()))}"
        else:
            yield from (f"{here} always has {name}" for name in variant.get("required", ()))
            yield from (f"{here} is written as {variant[name]}" for name in ["format"] if name in variant)
        parts = {f".{name}": field for name, field in fields.items()}
        parts |= {f"[{index}]": item for index, item in enumerate(variant.get("prefixItems", ()))}
        parts |= {"[]": variant.get("items"), ".*": variant.get("additionalProperties")}
        for step, part in parts.items():
            if isinstance(part, dict):
                yield from _of_schema(root, part, here + step, accepted=accepted)


def _variants(root: Json, schema: Json) -> Iterator[Json]:
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        yield from _variants(root, target)
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _variants(root, choice)
    else:
        yield schema


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--breaking", action="store_true", help="write it even if promises are withdrawn")
    breaking = parser.parse_args(arguments).breaking
    now = contract()
    if not breaking and (broken := broken_promises(json.loads(BASELINE.read_bytes()), now)):
        sys.exit("\n".join(["Clients rely on these; withdraw them only with --breaking:", *broken]))
    BASELINE.write_text(json.dumps(now, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    print(f"{BASELINE.name} holds {len(promises(now)):,} promises.")


if __name__ == "__main__":
    main(sys.argv[1:])
