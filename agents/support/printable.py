"""Users' text in a terminal."""

from typing import Any


def printable(text: Any) -> str:
    """`text` with its control characters spelt out, so that they cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))
