"""Maps as people draw them: in signs, or in 0 and 1 as a spreadsheet saves them."""

import re
from typing import Any, NamedTuple

import numpy as np

from snake_env.core.checks import brief
from snake_env.snake.game import Cell

WALL_MARK, OPEN_MARK = "#", "."
OPEN_MARKS, START_MARKS = ".-", "S@&"
EXAMPLE = (
    "Write a line for each row, with # for a wall, . for an open cell and, if you like, S for the start. "
    "These three lines are a map: '....', '.#S.' and '....'"
)

_BEGINS_WITH_NUMBERS = re.compile(rf'[\s",;{START_MARKS}]*[01]')
_SEPARATOR = re.compile(r" *[,;\t] *| +")
_ZERO_OR_ONE = re.compile(r"([01])(\.0*)?([eE]\+00)?")
_COMMA_IN_DIGITS = re.compile(r"(?<=\d),(?=\d)")
_PARTED_BY_MORE_THAN_COMMAS = re.compile(rf'[;\t]|[\d{START_MARKS}"] +[\d{START_MARKS}"]')
_QUOTED_DECIMAL = re.compile(r'"(\d),(\d[^",]*)"')
_PAIRS_OR_DECIMALS = re.compile(r"[01],0(, +[01],0)+|[01],0;+")


class Drawing(NamedTuple):
    mask: np.ndarray  # bool (height, width), True at each wall
    start: Cell | None


def map_of(mask: np.ndarray) -> list[str]:
    return ["".join(row) for row in np.where(mask, WALL_MARK, OPEN_MARK).tolist()]


def has_frame(mask: np.ndarray) -> bool:
    return bool(min(mask.shape) > 2 and mask[[0, -1]].all() and mask[:, [0, -1]].all())


def without_frame(drawing: Drawing) -> Drawing:
    mask, start = drawing
    while has_frame(mask):
        mask, start = mask[1:-1, 1:-1], start and (start[0] - 1, start[1] - 1)
    return Drawing(mask, start)


def from_values(rows: list[list[Any]]) -> Drawing:
    """Of booleans, or of 0 and 1."""
    _check_same_lengths(rows)
    for number, row in enumerate(rows):
        for col, value in enumerate(row):
            if value not in (0, 1):
                raise ValueError(
                    f"walls has {brief(value)} at {number, col}; give rows of 0 and 1 or of booleans, "
                    "or the (row, col) of each wall as whole numbers"
                )
    return Drawing(np.array(rows, np.bool_), None)


def from_lines(lines: list[str]) -> Drawing:
    lines = [line.rstrip("\r\n").removeprefix("\ufeff") for line in lines]
    text = "\n".join(lines)
    if not text.strip():
        raise ValueError(f"the map of walls is blank. {EXAMPLE}")
    if WALL_MARK not in text and _BEGINS_WITH_NUMBERS.match(text):
        rows = _rows_of_numbers(lines)
    else:
        _check_signs(lines)
        rows = _rows_of_signs(lines)
    _check_same_lengths(rows)
    width, signs = len(rows[0]), "".join(rows)
    starts = [divmod(found.start(), width) for found in re.finditer(f"[{START_MARKS}]", signs)]
    if len(starts) > 1:
        raise ValueError(f"the map of walls marks a start at {starts[0]} and another at {starts[1]}; keep one")
    mask = np.frombuffer(signs.encode(), np.uint8).reshape(len(rows), width) == ord(WALL_MARK)
    return Drawing(mask, starts[0] if starts else None)


def _check_signs(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if unknown := re.search(f"[^{re.escape(WALL_MARK + OPEN_MARKS + START_MARKS)} ]", line.strip()):
            raise _not_a_map(lines, number, unknown[0])


def _not_a_map(lines: list[str], number: int, found: str) -> ValueError:
    if "".join(lines).lstrip().startswith(("{", "[")):
        return ValueError(f"the map of walls is in JSON, as another game's levels are. {EXAMPLE}")
    advice = " To read a file, give a pathlib.Path." if len(lines) == 1 and re.search(r"\.\w+$", lines[0]) else ""
    what = brief(found) if found else "an empty cell"
    return ValueError(f"the map of walls has {what} in line {number}, {brief(lines[number - 1])}.{advice} {EXAMPLE}")


def _rows_of_numbers(lines: list[str]) -> list[str]:
    """A spreadsheet may add quotes, blank lines, and empty cells to the right of the map and below it."""
    trimmed = [line.replace('"', "").strip(" ").rstrip(",;\t ") for line in _with_decimal_points(lines)]
    has_separators = any(_SEPARATOR.search(line) for line in trimmed)
    rows = []
    for number, line in enumerate(trimmed, 1):
        if not lines[number - 1].strip(" "):
            continue
        signs = []
        for cell in _SEPARATOR.split(line) if has_separators and line else line:
            if digit := _ZERO_OR_ONE.fullmatch(cell):
                signs.append(WALL_MARK if digit[1] == "1" else OPEN_MARK)
            elif cell in tuple(START_MARKS):
                signs.append(cell)
            else:
                raise _not_a_map(lines, number, cell)
        rows.append("".join(signs))
    return _without_empty_ends(rows)


def _with_decimal_points(lines: list[str]) -> list[str]:
    has_commas_beside_quotes = any(re.search('",|,"', line.rstrip(",;\t ")) for line in lines)
    if has_commas_beside_quotes:
        return [_QUOTED_DECIMAL.sub(r"\1.\2", line) for line in lines]
    return [_COMMA_IN_DIGITS.sub(".", line) for line in lines] if _has_decimal_commas(lines) else lines


def _has_decimal_commas(lines: list[str]) -> bool:
    """Where something else parts the cells, a comma between digits is a decimal one."""
    filled = [line.strip() for line in lines if line.strip(",;\t ")]
    if not any(_COMMA_IN_DIGITS.search(line) for line in filled):
        return False
    is_parted = any(_PARTED_BY_MORE_THAN_COMMAS.search(line.rstrip(",;\t ")) for line in filled)
    may_be_rows_in_one_line = is_parted and len(filled) == 1
    if may_be_rows_in_one_line or all(_PAIRS_OR_DECIMALS.fullmatch(line) for line in filled):
        raise ValueError(
            f"in the map of walls, the commas of {brief(filled[0])} may part cells or be decimal ones; "
            "write each cell as 0 or 1, and each row on a line of its own"
        )
    return is_parted


def _rows_of_signs(lines: list[str]) -> list[str]:
    """Dots or a frame show where each row begins and ends, and then white space round the map means nothing."""
    rows = _without_empty_ends([line.strip() for line in lines])
    if any(mark in row for row in rows for mark in OPEN_MARKS):
        if len(rows[0]) > 1 and not any(row[1::2].strip() for row in rows):
            raise ValueError("the map of walls has a space between its cells; write one character for each cell")
        return rows
    outline = {*rows[0], *rows[-1], *(row[:1] for row in rows), *(row[-1:] for row in rows)}
    edges = {(line.find(WALL_MARK), line.rfind(WALL_MARK)) for line in lines if line.strip()}
    if outline == {WALL_MARK} and len(edges) == 1 and any(row.strip(WALL_MARK) for row in rows):
        return rows
    return _rows_of_spaces(lines)


def _rows_of_spaces(lines: list[str]) -> list[str]:
    """Every space is a cell. An empty line may be an open row that an editor stripped, unless others kept theirs."""
    for number, line in enumerate(lines, 1):
        if other_space := re.search(r"[^\S ]", line):
            raise _not_a_map(lines, number, other_space[0])
    kept_its_spaces = any(line.endswith(" ") for line in lines)
    rows = _without_empty_ends(lines) if kept_its_spaces else lines
    _check_same_lengths(rows, f"; write open cells as {OPEN_MARK}, since editors add and strip spaces")
    return rows


def _without_empty_ends(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1]


def _check_same_lengths(rows: list[Any], advice: str = "") -> None:
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"the map of walls is ragged: row 0 has {len(rows[0])} cells, and row {number} has {len(row)}{advice}"
            )
