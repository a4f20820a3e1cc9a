"""The words that board files use for a jump and its two ends, in JSON keys and in column headers."""

from typing import Any

KINDS = {"snake": "snakes", "chute": "snakes", "ladder": "ladders"}
BEGINNINGS = ("from", "start", "begin", "source", "origin")
ENDS = ("to", "end", "destination", "dest", "target")
UPPER = {"head": "snakes", "top": "ladders"}
LOWER = {"tail": "snakes", "bottom": "ladders", "foot": "ladders", "base": "ladders"}
END_NAMES = (*BEGINNINGS, *ENDS, *UPPER, *LOWER)
UNSORTED = "jumps"
"""The key for jumps whose direction alone says which kind they are."""


def word(typed: Any) -> str:
    """A key or a value without its capitals, the spaces round it, or a full stop."""
    return str(typed).strip().removesuffix(".").lower()


def kind_named(typed: Any) -> str | None:
    """The key, "snakes" or "ladders", that a word such as "Chute" stands for."""
    return KINDS.get(word(typed).removesuffix("s"))


def oriented(ends: dict[str, Any], kind: str) -> tuple[str, list[Any]]:
    """The kind and [from, to] of a jump with two named ends. A snake leaves its upper end, a ladder its lower."""
    for first, second in list(ends), list(ends)[::-1]:
        if first in BEGINNINGS and second in ENDS:
            return kind, [ends[first], ends[second]]
        if first in UPPER and second in LOWER:
            kind = UPPER[first] if kind == UNSORTED else kind
            downwards = [ends[first], ends[second]]
            return kind, downwards if kind == "snakes" else downwards[::-1]
    raise ValueError(f"{' and '.join(ends)} do not say which way a jump goes")
