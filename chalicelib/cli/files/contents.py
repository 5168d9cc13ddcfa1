"""Unpacks a file and decodes its text."""

import gzip
import io
import json
import zipfile
import zlib
from pathlib import Path

from chalicelib.cli.files.columns import BadFile

MAX_BYTES = 300_000_000
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    """Return UTF-8 with Unix line ends and no byte-order marks. A `str` could be four times as large."""
    encoding, done = encoding or json.detect_encoding(data), io.BytesIO()
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding)
        while lines := text.read(1 << 20) + text.readline():  # Joined exports have a mark each.
            done.write(lines.removeprefix("\ufeff").replace("\n\ufeff", "\n").encode())
    except UnicodeDecodeError as error:
        good = data[: text.buffer.tell() - len(error.object) + error.start].decode(encoding, "replace")
        line = 1 + good.count("\n") + good.count("\r") - good.count("\r\n")
        raise BadFile(
            f"line {line} is not {encoding} text. If only this line is wrong, retype it. If the whole file "
            "has another encoding, give --encoding, such as windows-1250 (Romanian) or windows-1251 (Russian)"
        ) from None
    except (LookupError, UnicodeError) as error:
        raise BadFile(f"cannot be read with --encoding {encoding!r}: {error}") from None
    return done.getvalue()
