"""A file's bytes, unpacked, and the encoding of their text."""

import gzip
import io
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from itertools import chain, filterfalse, islice
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from chalicelib.cli.files.columns import BadFile, Note

MAX_BYTES = 300_000_000
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
CODE_PAGES = {"cp1250": "windows-1250", "cp1251": "windows-1251", "cp1252": "windows-1252"}
_ADVICE = "Save the file as UTF-8, or name its --encoding"
_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z ])[A-Za-z ]*+[\x80-\xff][A-Za-z \x80-\xff]*")


def unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = (gzip.open(file) if file.peek().startswith(b"\x1f\x8b") else file).read(MAX_BYTES + 1)  # noqa: SIM115
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(WORKBOOKS[0]) else []
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise BadFile(f"this is a workbook or an archive that is damaged or cut short ({error})") from None
    except OSError as error:
        raise BadFile(f"cannot be read: {error.strerror}") from None
    if max(len(data), sum(part.file_size for part in parts)) > MAX_BYTES:
        raise BadFile(f"it holds over {MAX_BYTES // 10**6} MB. Export one season at a time")
    if not data or data.isspace():
        raise BadFile("the file is empty")
    return data


def as_utf8(data: bytes, encoding: str | None, note: Note) -> bytes:
    """A piece at a time, since as one string the text could take four times the room."""
    encoding, done = encoding or _encoding_of(data, note), io.BytesIO()
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        while piece := text.read(1 << 20):
            done.write(piece.encode())
    except LookupError:
        raise BadFile(f"there is no text encoding named {encoding!r}") from None
    except UnicodeError:
        line = data.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
        raise BadFile(f"line {line} is not {encoding} text. {_ADVICE}") from None
    return done.getvalue().removeprefix(BOM_UTF8)


def _encoding_of(data: bytes, note: Note) -> str:
    if b"\0" in data[:1000]:
        sample, candidates = data, UNICODE
    else:
        # The library would miss a few names among a million ids, and judges no language by a few letters.
        words = chain.from_iterable(map(_BEYOND_ASCII.findall, filterfalse(bytes.isascii, io.BytesIO(data))))
        sample, candidates = (b"\n".join(islice(words, 500)) + b"\n") * 20, ["utf_8", *CODE_PAGES]
    # No text is too odd for a nickname, so valid UTF-8 is UTF-8. The rest come best first.
    fits = from_bytes(sample, cp_isolation=candidates, threshold=inf, preemptive_behaviour=False)
    best = min(fits, key=lambda fit: fit.encoding != "utf_8" and candidates is not UNICODE, default=None)
    if best is None:
        raise BadFile(f"this is not text in an encoding that we know. {_ADVICE}")
    if page := CODE_PAGES.get(best.encoding):
        name = str(best).partition("\n")[0][:60]
        note(f"not UTF-8, so read as {page}, which gives {name!r}. If that is wrong, give --encoding")
    return page or best.encoding.replace("_", "-")
