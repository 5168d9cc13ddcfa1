"""What must hold of the client's files, with no browser."""

import json
import re
from pathlib import Path

import pytest
from babel import Locale

import chalicelib
from chalicelib.core.i18n.languages import LANGUAGES

WEB = Path(chalicelib.__file__).parent / "web"
SCRIPTS = "\n".join(path.read_text(encoding="utf-8") for path in WEB.rglob("*.js"))


def catalogue(language):
    return json.loads((WEB / "locales" / f"{language}.json").read_text(encoding="utf-8"))


def blanks(entry):
    forms = entry.values() if isinstance(entry, dict) else [entry]
    return {frozenset(re.findall(r"\{(\w+)\}", form)) for form in forms}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_message_with_its_blanks_and_plurals(language):
    english, words = catalogue("en"), catalogue(language)
    assert {key: blanks(entry) for key, entry in words.items()} == {
        key: blanks(entry) for key, entry in english.items()
    }
    plurals = {frozenset(words[key]) for key, entry in english.items() if isinstance(entry, dict)}
    assert plurals == {Locale(language).plural_form.tags | {"other"}}


def test_the_scripts_and_the_catalogue_name_the_same_messages():
    keys = set(catalogue("en"))
    assert set(re.findall(r'\bt\("([^"]+)"', SCRIPTS)) <= keys
    families = tuple(re.findall(r"\bt\(`([^$`]+)\$", SCRIPTS))
    assert [key for key in keys if f'"{key}"' not in SCRIPTS and not key.startswith(families)] == []


def test_no_file_names_another_host():
    texts = [path.read_text(encoding="utf-8") for path in WEB.rglob("*.*") if path.suffix != ".jpg"]
    assert {host for text in texts for host in re.findall(r"\w+://([\w.-]+)", text)} == {
        "www.w3.org",  # The name of SVG's namespace.
        "127.0.0.1",
    }
