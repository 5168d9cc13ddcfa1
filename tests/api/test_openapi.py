"""The published document describes exactly the routes that are served."""

import re
from pathlib import Path

import pytest
import schemathesis
from chalice import Chalice
from jsonschema import Draft202012Validator

import app
import chalicelib
from chalicelib.api.routes.index import ALL_ROUTES, all_operations, get_openapi
from chalicelib.api.routing import errors_of

SOURCE = Path(chalicelib.__file__).parent


@pytest.fixture(scope="module")
def document():
    return get_openapi(None).model_dump()


def operations_of(document):
    return {
        f"{method.upper()} {path}": operation
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def drift(application, document):
    served = {f"{method} {path}" for path, methods in application.routes.items() for method in methods}
    return served ^ operations_of(document).keys()


def test_the_deployed_app_serves_exactly_the_documented_routes(document):
    assert drift(app.app, document) == set()


def test_a_route_added_or_dropped_behind_the_document_s_back_is_drift(document):
    other = Chalice("other", configure_logs=False)
    for routes in ALL_ROUTES[:-1]:
        other.register_blueprint(routes)
    other.route("/v1/secret")(lambda: None)
    assert drift(other, document) == {"GET /v1/secret", "GET /openapi.json"}


def test_it_is_served_and_is_valid_openapi_3_1(api, document):
    served = api("GET", "/openapi.json").json
    assert served == document
    assert served["openapi"].startswith("3.1")
    schemathesis.openapi.from_dict(served).validate()


def test_a_generated_client_gets_plain_names_of_their_own(document):
    names = [operation["operationId"] for operation in operations_of(document).values()]
    assert len(set(names)) == len(names)
    assert [name for name in document["components"]["schemas"] if not name.isalnum()] == []


def test_every_operation_has_a_summary_and_examples_that_fit_their_schemas(document):
    for route, operation in operations_of(document).items():
        assert operation["summary"], route
        for part in (operation.get("requestBody", {}), *operation["responses"].values()):
            for media in part.get("content", {}).values():
                validator = Draft202012Validator({**media["schema"], "components": document["components"]})
                assert media["examples"], f"{route}: run `python -m scripts.api_examples`"
                for example in media["examples"].values():
                    assert [error.message for error in validator.iter_errors(example["value"])] == [], route


def test_each_documented_error_is_declared_once_and_raised():
    deployed = set(SOURCE.rglob("*.py")) - set(SOURCE.glob("local/*.py"))
    source = "".join(file.read_text("utf-8") for file in deployed)
    declared = re.findall(r'^(\w+) = Error\(\s*\w+,\s*"(\w+)"', source, re.MULTILINE)
    listed = {error for each in all_operations() for alike in errors_of(each).values() for error in alike}
    assert sorted(code for _, code in declared) == sorted(error.code for error in listed)
    assert [name for name, _ in declared if f"raise {name}(" not in source] == ["UNAVAILABLE"]
