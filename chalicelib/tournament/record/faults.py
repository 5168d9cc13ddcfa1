"""How a verification says what is wrong, and where."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_core import to_jsonable_python

from chalicelib.core.errors import BadInput

_brief = reprlib.Repr()
_brief.maxstring, _brief.maxlist, _brief.maxdict = 80, 18, 8


def show(value: object) -> str:
    """Show a value from the file as one short line, whatever characters it holds."""
    return _brief.repr(to_jsonable_python(value))


def require(holds: object, fault: str) -> None:
    if not holds:
        raise BadInput("wrong_record", fault)


def same(what: str, recorded: object, right: object) -> None:
    if recorded != right:
        raise BadInput("wrong_record", f"{what} should be {show(right)}, not {show(recorded)}.")


@contextmanager
def within(where: str) -> Iterator[None]:
    try:
        yield
    except BadInput as fault:
        raise BadInput("wrong_record", f"{where}: {fault.message}") from None
