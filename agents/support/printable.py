"""Users' text in a terminal."""

from typing import Any


def printable(text: Any) -> str:
    """`text` with its control characters spelt out, so that they cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text))


class NeedsCode(ValueError):
    """A refusal with a few lines of code to copy, which the shell prints below its one line."""

    def __init__(self, cause: str, example: str) -> None:
        super().__init__(cause, example)
        self.cause, self.example = cause, example

    def __str__(self) -> str:
        return f"{self.cause}\n\n{self.example}"
