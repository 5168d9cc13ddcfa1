"""The one check of an email address, for the events that bring it and for the mail that goes to it."""

import re

MAX_LENGTH = 254
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[A-Za-z0-9-]{1,63}"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@{_LABEL}(?:\.{_LABEL})+")


def ascii_address(text: str) -> str | None:
    """The address as SES takes it, or None if the text is not one plain address that SES can deliver to.

    The part before the @ must be ASCII. A domain in another alphabet becomes Punycode.
    """
    local, _, domain = text.strip().rpartition("@")
    if not domain.isascii():
        # Python's own "idna" codec follows the rules of 2003, which turn straße.example into strasse.example.
        import idna

        try:
            domain = idna.encode(domain, uts46=True).decode()
        except UnicodeError:
            return None
    address = f"{local}@{domain}"
    # In a mail header, "=?" starts an encoded word, which would be decoded into another address.
    if len(address) > MAX_LENGTH or "=?" in address or not _ADDRESS.fullmatch(address):
        return None
    return address
