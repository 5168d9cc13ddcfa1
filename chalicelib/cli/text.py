"""Makes users' text safe to print in a terminal."""


def printable(text: str) -> str:
    """A name must not break its line or control the terminal. Joiners stay: Bengali and emoji need them."""
    return "".join(char if char.isprintable() or char in "\u200c\u200d" else " " for char in text)


def quoted(value: object) -> str:
    """The value in quotes for a message, with control characters escaped, and cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")
