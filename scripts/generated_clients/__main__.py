"""Generate Kotlin and C# clients, compile them, and pass real replies through their models.

Run `python -m scripts.generated_clients`. docs/development.md says what to install first.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from uv import find_uv_bin

from chalicelib.api.openapi.document import Json
from chalicelib.api.openapi.simple_schemas import KNOWN_VALUES, REFERENCE
from chalicelib.core.log import log
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.runtime import Runtime
from scripts.api_examples import SUNDAY_NIGHT, tour

HERE = Path(__file__).parent
GENERATOR = "openapi-generator-cli==7.26.0"
ENVIRONMENT = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "true",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
    "JAVA_OPTS": "-Xmx2g",  # The Kotlin compiler's memory.
}
NEW_FIELD = "a_field_of_a_later_release"


class Case(NamedTuple):
    name: str
    model: str
    value: Json


def run(*command: str | Path, folder: Path, text: str = "") -> str:
    done = subprocess.run(
        command, cwd=folder, env=os.environ | ENVIRONMENT, input=text, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{Path(command[0]).name} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def generate(folder: Path, language: str, options: str) -> None:
    """Writes the client of the folder's openapi.json into the folder."""
    arguments = ("generate", "-i", "openapi.json", "-g", language, "--additional-properties", options)
    run(find_uv_bin(), "tool", "run", GENERATOR, *arguments, folder=folder)


def build_kotlin(folder: Path, gson: Path) -> list[str]:
    """Compiles the models and their serializer. The HTTP classes need OkHttp, and are left out."""
    generate(folder, "kotlin", "serializationLibrary=gson")
    client = folder / "src/main/kotlin/org/openapitools/client"
    sources = [client / "models", client / "infrastructure/Serializer.kt", *client.rglob("*Adapter.kt")]
    options = ("-classpath", str(gson), "-include-runtime", "-d", "client.jar")
    run("kotlinc", *sources, HERE / "RoundTrip.kt", *options, folder=folder)
    return ["java", "-Dstdout.encoding=UTF-8", "-classpath", f"client.jar{os.pathsep}{gson}", "RoundTripKt"]


def build_csharp(folder: Path) -> list[str]:
    """Compiles the whole client."""
    generate(folder, "csharp", "library=httpclient,supportsRetry=false")
    for name in ("RoundTrip.cs", "RoundTrip.csproj"):
        shutil.copy(HERE / name, folder)
    options = ("--output", "built", "--disable-build-servers", "-consoleLoggerParameters:ErrorsOnly")
    run("dotnet", "build", "RoundTrip.csproj", *options, folder=folder)
    return ["dotnet", "built/RoundTrip.dll"]


def cases_of(document: Json, examples: Json) -> Iterator[Case]:
    """Each request body, each reply, and each reply as a later release might send it."""
    for route, shown in examples.items():
        method, path = route.split()
        operation = document["paths"][path][method.lower()]
        for name, body in shown["bodies"].items():
            yield Case(f"{route} {name} body", model_of(operation["requestBody"]), body)
        model = model_of(operation["responses"]["200"])
        for name, reply in shown["replies"].items():
            yield Case(f"{route} {name}", model, reply)
            later = grown(reply, {"$ref": REFERENCE + model}, document["components"]["schemas"])
            yield Case(f"{route} {name}, grown", model, later)


def model_of(part: Json) -> str:
    return str(part["content"]["application/json"]["schema"]["$ref"]).removeprefix(REFERENCE)


def grown(value: Any, schema: Json, schemas: Json) -> Any:
    """The value with a new field in every object, a new value for every code, and numbers past 32 bits."""
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema:
        schema = schemas[schema["$ref"].removeprefix(REFERENCE)]
    if isinstance(value, dict) and (fields := schema.get("properties")):
        return {key: grown(part, fields[key], schemas) for key, part in value.items()} | {NEW_FIELD: 1}
    if isinstance(value, list):
        return [grown(item, schema["items"], schemas) for item in value]
    if isinstance(value, str) and KNOWN_VALUES in schema:
        return "a_code_of_a_later_release"
    if isinstance(value, int) and schema.get("type") == "integer":
        return value + 10**12
    return value


def meaning(value: Any) -> Any:
    """A client may drop unknown fields, write null for an absent one, and give a time in another zone."""
    if isinstance(value, dict):
        return {key: meaning(part) for key, part in value.items() if part is not None and key != NEW_FIELD}
    if isinstance(value, list):
        return [meaning(item) for item in value]
    if isinstance(value, str) and "T" in value:
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    return value


def fault_in(case: Case, encoded: str, runtime: Runtime) -> str | None:
    if encoded.startswith("FAILED"):
        return encoded
    before, after = meaning(case.value), meaning(json.loads(encoded))
    if changed := [key for key in before | after if before.get(key) != after.get(key)]:
        return f"these fields came back changed: {', '.join(changed)}"
    if case.model == "EventBatch":
        reply = runtime.request("POST", "/v1/events", json.loads(encoded), host=True).json
        if {result["status"] for result in reply["results"]} != {"duplicate"}:
            return f"the API did not recognise the events that it already has: {reply}"
    return None


def check(language: str, folder: Path, command: list[str], cases: list[Case], runtime: Runtime) -> bool:
    lines = "".join(f"{case.model}\t{json.dumps(case.value)}\n" for case in cases)
    encoded = run(*command, folder=folder, text=lines).removesuffix("\n").split("\n")
    faults = {case.name: fault_in(case, line, runtime) for case, line in zip(cases, encoded, strict=True)}
    failed = [f"  {name}: {fault}" for name, fault in faults.items() if fault]
    print(
        f"{language}: {len(cases) - len(failed)} of {len(cases)} messages came back whole.", *failed, sep="\n"
    )
    return not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gson", type=Path, default="/usr/share/java/gson.jar", help="the jar of Gson")
    gson = parser.parse_args().gson.resolve()
    missing = [program for program in ("java", "kotlinc", "dotnet") if not shutil.which(program)]
    if not gson.is_file():
        missing.append(str(gson))
    if missing:
        sys.exit(f"Not found: {', '.join(missing)}. docs/development.md says what to install.")
    log.setLevel("ERROR")
    with (
        closing(Account(Clock(SUNDAY_NIGHT))) as account,
        closing(Runtime(account)) as runtime,
        TemporaryDirectory() as temporary,
    ):
        document = runtime.request("GET", "/openapi.json").json
        examples = tour(runtime)
        del examples["GET /openapi.json"], examples["GET /v1/calendar.ics"]
        error = Case("an error", "ErrorReply", runtime.request("GET", "/v1/me").json)
        cases = [*cases_of(document, examples), error]
        kotlin, csharp = Path(temporary, "kotlin"), Path(temporary, "csharp")
        for folder in (kotlin, csharp):
            folder.mkdir()
            (folder / "openapi.json").write_text(json.dumps(document))
        passed = [
            check("Kotlin", kotlin, build_kotlin(kotlin, gson), cases, runtime),
            check("C#", csharp, build_csharp(csharp), cases, runtime),
        ]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
