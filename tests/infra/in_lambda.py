"""Runs with nothing on its path but the standard library and the package, as in Lambda."""

import ast
import importlib
import json
import os
import pkgutil
import sys
from pathlib import Path

sys.path[0] = folder = sys.argv[1]
compiled = []
sys.addaudithook(lambda event, details: compiled.append(str(details[1])) if event == "compile" else None)
app = importlib.import_module("app")
seen = {"loaded_at_start": list(sys.modules), "compiled_at_start": [f for f in compiled if folder in f]}


def call(method, route, body=None, query=None, **path):
    event = {
        "requestContext": {"resourcePath": route, "httpMethod": method, "requestId": "probe"},
        "headers": {"Authorization": f"Bearer {os.environ['TOKEN']}"} if body else {},
        "multiValueQueryStringParameters": query,
        "pathParameters": path or None,
        "stageVariables": None,
        "body": body and json.dumps(body),
    }
    reply = app.app(event, None)
    assert reply["statusCode"] == 200, (route, reply)
    return reply["body"]


player = {"type": "player", "at": "2026-03-02T00:00:00Z", "name": "Ștefan", "time_zone": "Asia/Dhaka"}
events = {"events": [{"id": "e1", "player_id": "p 1", **player}]}
seen["results"] = json.loads(call("POST", "/v1/events", events))["results"]
seen["name"] = json.loads(call("GET", "/v1/players/{id}", id="p%201"))["name"]
seen["prizes"] = {
    each: call("GET", "/v1/prizes", query={"lang": [each]}) for each in ("en", "ro", "ru", "bn")
}
call("GET", "/openapi.json")

# What the other handlers import on first use, and every client that they could ask for.
for module in pkgutil.walk_packages([f"{folder}/chalicelib"], "chalicelib."):
    importlib.import_module(module.name)
    source = ast.parse(Path(sys.modules[module.name].__file__).read_bytes())
    for node in ast.walk(source):  # This finds the imports inside functions too.
        if isinstance(node, ast.Import | ast.ImportFrom):
            exec(ast.unparse(node), {})
seen["loaded_in_the_end"] = list(sys.modules)
system = importlib.import_module("chalicelib.core.system").current()
for service in Path(folder, "botocore/data").glob("*/"):
    system.client(service.name)
print(json.dumps(seen))
