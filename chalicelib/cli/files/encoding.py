"""Which encoding a file's bytes are in."""

import codecs
import re
from collections.abc import Callable

from chalicelib.core.errors import BadInput

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF document",
}
# A code page fits when every word beyond ASCII reads as a word of its languages. General detectors
# cannot tell these apart by a few names in a file of ids and numbers.
_PUNCTUATION = "\xa0‘’“”„«»–—…€№"
CODE_PAGES = {
    "windows-1250": re.compile(f"(?![^a-z]{{3,}}$)[a-zăâîşţáéíóöőúüű{_PUNCTUATION}]+", re.I),
    "windows-1251": re.compile(f"[а-яёіїєґў{_PUNCTUATION}]+", re.I),
    "windows-1252": re.compile(f"(?![^a-z]{{3,}}$)[a-zß-öø-ýœ{_PUNCTUATION}]+", re.I),
}
_WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*")
_CHUNK = 1 << 20


def encoding_of(data: bytes, given: str | None, note: Callable[[str], None]) -> str:
    """An encoding that decodes all of `data`."""
    for start, kind in NOT_TEXT.items():
        if data.startswith(start):
            raise BadInput("bad_file", f"this is {kind}. Save its events as CSV or JSON.")
    declared = next((name for mark, name in MARKS.items() if data.startswith(mark)), given) or _wide(data)
    encoding = declared or "utf-8"
    line = _first_bad_line(data, encoding)
    if line is None:
        return encoding
    if not declared and (page := _code_page(data)):
        note(
            f"line {line} is not UTF-8, so the file was read as {page}. If names look wrong, give --encoding."
        )
        return page
    raise BadInput(
        "bad_file", f"line {line} is not {encoding} text. Save the file as UTF-8, or name its --encoding."
    )


def _wide(data: bytes) -> str | None:
    """UTF-16 with no mark shows in the zero half of its first, ASCII, characters."""
    if data[1:4:2] == b"\0\0":
        return "utf-16-le"
    return "utf-16-be" if data[0:4:2] == b"\0\0" else None


def _first_bad_line(data: bytes, encoding: str) -> int | None:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise BadInput("bad_file", f"there is no text encoding named {encoding!r}.") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    for start in range(0, len(data), _CHUNK):
        try:
            decoder.decode(data[start : start + _CHUNK], final=start + _CHUNK >= len(data))
        except UnicodeDecodeError as error:
            return data.count(b"\n", 0, start + error.start) + 1
        except UnicodeError:
            return 1
    return None


def _code_page(data: bytes) -> str | None:
    words = {match[0] for match in _WORD_BEYOND_ASCII.finditer(data)}
    for page, word in CODE_PAGES.items():
        if all(word.fullmatch(found.decode(page, "replace")) for found in words):
            return page
    return None
