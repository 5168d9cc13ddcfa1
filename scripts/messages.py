"""Bring the catalogues into line with the code's messages: `python -m scripts.messages`.

A new message is added with no translation, and one that the code no longer says is dropped.
"""

from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

import chalicelib
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.i18n.wording import LOCALES

CATALOGUES = [LOCALES / f"{language}.po" for language in LANGUAGES[1:]]


def source_messages() -> Catalog:
    messages = Catalog()
    for _, _, message, *_ in extract_from_dir(Path(chalicelib.__file__).parent):
        messages.add(message if isinstance(message, str) else message[:2])
    return messages


def updated(path: Path, messages: Catalog) -> bytes:
    stored = path.read_bytes()
    catalogue = read_po(BytesIO(stored))
    catalogue.update(messages, no_fuzzy_matching=True)
    body = BytesIO()
    write_po(body, catalogue, width=0, omit_header=True, ignore_obsolete=True)
    # Babel's own header would stamp each run with its date.
    return stored.partition(b"\n\n")[0] + b"\n\n" + body.getvalue().rstrip() + b"\n"


def main() -> None:
    messages = source_messages()
    for path in CATALOGUES:
        path.write_bytes(updated(path, messages))
        strings = [each.string or "" for each in read_po(BytesIO(path.read_bytes())) if each.id]
        missing = sum(not all(string or [""]) for string in strings)
        print(f"{path.name}: {len(strings)} messages, {missing} to translate")


if __name__ == "__main__":
    main()
