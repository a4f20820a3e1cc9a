"""Turns the JSON of a board file into `Board`'s arguments. `Board` checks what they mean."""

import difflib
import re
from typing import Any

from snake_env._core.checks import brief, items
from snake_env._core.files import check_format

FORMAT = 1
KEYS = ("size", "snakes", "ladders", "start", "finish", "format")


def parse(value: Any) -> dict[str, Any] | list[list[Any]]:
    """Keyword arguments for `Board`, or the rows of a matrix."""
    if isinstance(value, list):
        return [[_number(entry) for entry in items("each row of the matrix", row)] for row in value]
    if not isinstance(value, dict) or not value:
        raise ValueError(f"a board is a matrix or an object with snakes and ladders, not {brief(value)}")
    check_format(_number(value.get("format", FORMAT)), FORMAT)
    for key in value:
        if key not in KEYS:
            near = difflib.get_close_matches(str(key)[:20].lower(), KEYS, 1)
            advice = f'did you mean "{near[0]}"?' if near else f"the keys are {', '.join(KEYS)}"
            raise ValueError(f"unknown key {brief(key)}; {advice}")
    return {
        key: _pairs(key, entry) if key in ("snakes", "ladders") else _number(entry)
        for key, entry in value.items()
        if key != "format"
    }


def _pairs(name: str, jumps: Any) -> list[list[Any]]:
    pairs = jumps.items() if isinstance(jumps, dict) else items(name, jumps)
    return [[_number(square) for square in items(f"each of the {name}", pair, 2)] for pair in pairs]


def _number(value: Any) -> Any:
    """22.0 and "22" as 22; anything else as it is. "1.000" is left alone, as it may mean a thousand."""
    if isinstance(value, str) and (match := re.fullmatch(r"\s*([-+]?\d{1,18})(\.00?)?\s*", value)):
        return int(match[1])
    return int(value) if isinstance(value, float) and value.is_integer() else value
