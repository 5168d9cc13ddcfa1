"""The manual points only at things that exist."""

import ast
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"""\]\(([^\s)]+)|\b(?:src|href)="([^"]+)"|^\[[^\]]+\]: +(\S+)""", re.MULTILINE)
TEST = re.compile(r"(?<![\w/])(tests/[\w/.-]*\w)(?:::(\w+))?")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from headings: a repeat gets -1, -2 and so on."""
    headings = re.findall(r"^#+ +(.+?) *$", prose_of(page), re.MULTILINE)
    slugs = Counter(
        re.sub(r"[^\w -]|(?<=\])\(.*?\)", "", each.lower()).replace(" ", "-") for each in headings
    )
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    for link in map("".join, LINK.findall(re.sub(r"`[^`\n]*`", "", prose_of(page)))):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        names_a_heading = url.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and unquote(url.fragment) not in anchors_of(target)):
            yield link


def names_in(module):
    for node in ast.parse(module.read_bytes()).body:
        if isinstance(node, ast.Assign):  # Hypothesis makes a state machine's test by assignment.
            yield from map(ast.unparse, node.targets)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name


def missing_tests(page):
    for path, name in TEST.findall(page.read_text(encoding="utf-8")):
        if not (ROOT / path).exists():
            yield path
        elif name and name not in names_in(ROOT / path):
            yield f"{path}::{name}"


@each_page
def test_every_relative_link_and_anchor_leads_somewhere(page):
    assert list(broken_links(page)) == []


@each_page
def test_every_test_that_is_named_exists(page):
    assert list(missing_tests(page)) == []


def test_the_checks_tell_what_is_gone_from_what_is_there(tmp_path):
    page, here = tmp_path / "page.md", "tests/test_docs.py"
    page.write_text(
        "# SES's `sandbox`\n```sh\n# comment\n```\n"
        "[a](#sess-sandbox) [b](page.md#comment) [`c`](gone.md) [d](https://example.com/gone)\n"
        f'<img src="gone.png"> `{here}::names_in` `{here}::test_gone`, and tests/gone.py.\n',
        encoding="utf-8",
    )
    assert list(broken_links(page)) == ["page.md#comment", "gone.md", "gone.png"]
    assert list(missing_tests(page)) == [f"{here}::test_gone", "tests/gone.py"]
