"""The function that CloudFront runs before its cache, as the template has it, on Node."""

import json
import subprocess
from itertools import product

import pytest

from chalicelib.core.i18n.languages import LANGUAGES, choose_language

HEADERS = [
    *(
        None,
        "",
        "*",
        "de",
        "ro",
        "RO-md",
        "ru_RU.UTF-8",
        "bn-BD,bn;q=0.9,en-US;q=0.8",
        "de,ru;q=0.2,ro;q=0.7",
    ),
    *("ro;q=0,ru;q=0.001", "ru;q=0.5, ro ; q = 0.5", "ro;q=7,bn", "romansh", ",,;", "de," * 32 + "ro"),
]


@pytest.fixture
def at_the_edge(stack):
    def run(*requests):
        handling = f"console.log(JSON.stringify({json.dumps(requests)}.map(request => handler({{request}}))))"
        program = stack.one("CloudFront::Function")["FunctionCode"] + handling
        return json.loads(subprocess.run(["node", "-e", program], capture_output=True, check=True).stdout)

    return run


def request(uri, headers, **query):
    def fields(given):
        return {name: {"value": value} for name, value in given.items() if value is not None}

    return {"uri": uri, "headers": fields(headers), "querystring": fields(query)}


def test_every_way_to_ask_for_a_language_becomes_the_same_request(at_the_edge):
    wishes = list(product((None, "ru", "bn-BD"), HEADERS))
    asked = (request("/v1/home", {"accept-language": header}, lang=lang, tz="UTC") for lang, header in wishes)
    chosen = [choose_language(*wish) for wish in wishes]
    assert at_the_edge(*asked) == [request("/v1/home", {"accept-language": each}) for each in chosen]
    assert set(chosen) == set(LANGUAGES)


def test_what_the_api_must_judge_itself_reaches_it(at_the_edge):
    own = request("/v1/home", {"authorization": "Bearer x", "accept-language": "ro-RO"}, lang="ru", tz="UTC")
    odd = request("/v1/players", {"accept-language": "ro"}, ids="a,b", lang="ru%2DRU")
    assert at_the_edge(own, odd) == [own, odd]
