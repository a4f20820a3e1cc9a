"""Turns the JSON of a board file into `Board`'s arguments. `Board` checks what they mean."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

from snake_env.core.checks import brief, items, whole
from snake_env.core.files import check_format
from snake_env.ladders.jumpnames import END_NAMES, UNSORTED, kind_named, oriented, word

FORMAT = 1
DEFAULT_SIZE = 100
EXAMPLE = '{"size": 40, "snakes": {"33": 4}, "ladders": {"5": 29}}'
JUMP_KEYS = ("snakes", "ladders", UNSORTED)
KEYS = ("size", *JUMP_KEYS, "start", "finish", "format")
SIZE_KEYS = ("boardsize", "board_size")
KIND_KEYS = ("type", "kind")
DECORATIONS = ("id", "name", "color", "colour")
PLAIN = -1


def parse(value: Any) -> dict[str, Any] | list[list[Any]]:
    """Keyword arguments for `Board`, or the rows of a matrix."""
    if isinstance(value, list):
        if value and all(isinstance(number(entry), int) for entry in value):
            raise ValueError("a flat list of numbers does not say whether its squares count from 0 or from 1")
        if _is_matrix(value):
            return [[number(entry) for entry in items("each row of the matrix", row)] for row in value]
        return _arguments({UNSORTED: value})
    if not isinstance(value, dict) or not value:
        raise ValueError(f"a board is a matrix or an object with snakes and ladders, not {brief(value)}")
    if all(isinstance(number(key), int) for key in value):
        return _arguments({UNSORTED: value})
    return _arguments(_fields(value))


def number(value: Any) -> Any:
    """22.0 and "22" as 22; anything else as it is. "1.000" is left alone, as it may mean a thousand."""
    if isinstance(value, str) and (match := re.fullmatch(r"\s*([-+]?\d{1,18})(\.00?)?\s*", value)):
        return int(match[1])
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_matrix(rows: list[Any]) -> bool:
    """Whether a list is meant as a matrix, not as jumps. Two pairs that make a valid matrix are one."""
    if any(isinstance(row, dict) for row in rows):
        return False
    if not rows or not hasattr(rows[0], "__len__") or len(rows[0]) != 2:
        return True
    entries = [number(entry) for row in rows for entry in items("each pair or row", row)]
    return PLAIN in entries or (len(rows) == 2 and all(entry in (1, 2, 3, 4) for entry in entries))


def _lowered(value: dict[Any, Any]) -> dict[str, Any]:
    lowered = {}
    for key, entry in value.items():
        name = word(key)
        if name in lowered:
            raise ValueError(f"{brief(name)} is given twice")
        lowered[name] = entry
    return lowered


def _fields(value: dict[Any, Any]) -> dict[str, Any]:
    """The object's entries under their names in KEYS, without the format."""
    value = _lowered(value)
    check_format(number(value.pop("format", FORMAT)), FORMAT)
    fields = {}
    for key, entry in value.items():
        name = "size" if key in SIZE_KEYS else kind_named(key) or key
        if name not in KEYS:
            near = difflib.get_close_matches(key[:20], KEYS, 1)
            advice = f'did you mean "{near[0]}"?' if near else f"the keys are {', '.join(KEYS)}"
            raise ValueError(f"unknown key {brief(key)} ({advice})")
        if name in fields:
            raise ValueError(f"{brief(name)} is given twice")
        fields[name] = entry
    return fields


def _arguments(fields: dict[str, Any]) -> dict[str, Any]:
    jumps: dict[str, list[list[int]]] = {"snakes": [], "ladders": []}
    for key in JUMP_KEYS:
        for kind, pair in _jumps(key, fields.get(key, [])):
            begin = whole(f"each square of the {kind}", number(pair[0]), 1)
            end = whole(f"each square of the {kind}", number(pair[1]), 0)
            if kind == UNSORTED:
                kind = "snakes" if end < begin else "ladders"
            jumps[kind].append([begin, end])
    settings = {key: number(entry) for key, entry in fields.items() if key not in JUMP_KEYS}
    if isinstance(settings.get("finish"), str):
        settings["finish"] = word(settings["finish"])
    if UNSORTED in fields and "size" not in settings:
        _refuse_every_square(jumps["snakes"] + jumps["ladders"])
    return {**settings, **jumps}


def _refuse_every_square(pairs: list[list[int]]) -> None:
    """A list of where every square leads is of a board that ends where it does, whatever the default size."""
    last = len(pairs)
    if last != DEFAULT_SIZE and [last, last] in pairs and {begin for begin, _ in pairs} == set(range(1, last + 1)):
        raise ValueError(f"every square from 1 to {last} is listed, but no size is given")


def _jumps(kind: str, given: Any) -> Iterator[tuple[str, list[Any]]]:
    """Each jump's kind, as far as the file says it, and its [from, to]."""
    for jump in given.items() if isinstance(given, dict) else items(kind, given):
        if isinstance(jump, dict):
            yield _from_object(kind, _lowered(jump))
        else:
            yield kind, items(f"each of the {kind}", jump, 2)


def _from_object(kind: str, jump: dict[str, Any]) -> tuple[str, list[Any]]:
    ends = {}
    for key, entry in jump.items():
        if key in END_NAMES:
            ends[key] = entry
        elif key in KIND_KEYS:
            named = kind_named(entry)
            if named is None or kind not in (named, UNSORTED):
                raise ValueError(f"{brief(entry)} is not a {key} that can be among the {kind}")
            kind = named
        elif key not in DECORATIONS:
            raise ValueError(f"unknown key {brief(key)} in the jump {brief(jump)}")
    if len(ends) != 2:
        raise ValueError(f"the jump {brief(jump)} needs from and to, start and end, head and tail, or bottom and top")
    return oriented(ends, kind)
