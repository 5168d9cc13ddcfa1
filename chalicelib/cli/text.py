"""Users' text in a terminal."""


def printable(text: str) -> str:
    """A name must not break its line or steer the terminal. Joiners stay, for Bengali and emoji."""
    return "".join(char if char.isprintable() or char in "\u200c\u200d" else " " for char in text)
