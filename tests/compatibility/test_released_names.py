"""Every module of a release still imports, and gives the same objects under the same names."""

import ast
import inspect
import json
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from chalicelib.core.moved_modules import new_paths

ROOT = Path(__file__).parents[2]
RELEASED = json.loads(Path(__file__).with_name("names-release-1.json").read_bytes())
"""By module: each public name, with its parameters if it is a function."""


def takes(function, released):
    """A call that the released function took still binds, by position and by name."""
    positional, _, named = (part.split() for part in released.partition("*"))
    signature = inspect.signature(function)
    nameless = [
        name
        for name, each in signature.parameters.items()
        if name == "self" or each.kind is each.POSITIONAL_ONLY
    ]
    signature.bind(*nameless, *positional, **dict.fromkeys(named))
    return [name for name in signature.parameters if name in positional] == positional


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_module_gives_what_it_gave(path):
    module = import_module(path)
    homes = [vars(import_module(new)) for new in new_paths(path) or [path]]
    for entry in RELEASED[path]:
        name, _, parameters = entry.partition("(")
        top, *members = name.split(".")
        assert any(home.get(top, ...) is getattr(module, top) for home in homes), entry
        found = reduce(getattr, members, getattr(module, top))
        assert not parameters or takes(found, parameters[:-1]), entry


def test_a_program_written_against_the_release_runs():
    program = """
from chalicelib import api, intake
from chalicelib.api import Routes
from chalicelib.finals import stages
from chalicelib.words.wording import Words
import chalicelib.bracket.definition
print(api.Routes is Routes, intake.routes.tag, stages.GRAND_FINAL, Words("ru", "mail").gettext("Live"))
print(chalicelib.bracket.definition.AWARD)
"""
    done = subprocess.run([sys.executable, "-Xutf8", "-c", program], cwd=ROOT, capture_output=True)
    assert done.stdout.decode().splitlines() == ["True intake 5 Идёт", "Award the prizes"], done.stderr


def test_a_path_that_never_was_is_still_an_import_error():
    for path in ("chalicelib.bracket.nothing", "chalicelib.api.nothing", "chalicelib.nothing"):
        with pytest.raises(ModuleNotFoundError, match=path):
            import_module(path)


def test_our_own_code_imports_no_old_path():
    folders = ("chalicelib", "infra", "scripts", "benchmarks", "examples", "tests")
    old = {path for path in RELEASED if new_paths(path)}
    for file in [ROOT / "app.py", *(file for folder in folders for file in (ROOT / folder).rglob("*.py"))]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                named = {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
            else:
                named = {each.name for each in node.names} if isinstance(node, ast.Import) else set()
            assert not named & old - {"chalicelib.api"}, file
