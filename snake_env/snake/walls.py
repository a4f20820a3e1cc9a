"""The `walls` argument: cells or a typed map, read into a mask and checked."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from snake_env.core.checks import items, whole
from snake_env.core.compile import kernel
from snake_env.snake.game import cells_on_board
from snake_env.snake.rules import neighbour_table

Walls = str | Iterable[str] | Iterable[Sequence[int]]
"""A map, as one string or a string for each row; or the (row, col) of each wall."""

WALL_MARK, OPEN_MARK = "#", "."
USUAL_SIDE = 10
MAX_SIDE = 2**16
MAX_CELLS = 2**22


def wall_mask(walls: Walls | None, width: int | None, height: int | None, wrap: bool) -> np.ndarray:
    """bool (height, width), True at each wall. A side that is None is the map's, or without a map 10."""
    entries = _entries(walls)
    if entries and all(isinstance(entry, str) for entry in entries):
        mask = _from_map(entries, width, height)
    else:
        mask = _from_cells(entries, width, height)
    if mask.any():
        _check_playable(mask, wrap)
    return mask


def map_of(mask: np.ndarray) -> list[str]:
    """The form in which walls are stored."""
    return ["".join(row) for row in np.where(mask, WALL_MARK, OPEN_MARK).tolist()]


def is_whole_blocks(mask: np.ndarray) -> bool:
    """Whether the open cells are whole 2 × 2 blocks, each of which begins at an even row and an even column."""
    height, width = mask.shape
    even = np.pad(mask, ((0, height % 2), (0, width % 2)), constant_values=True)
    corners = even[::2, ::2]
    return bool((corners.repeat(2, axis=0).repeat(2, axis=1) == even).all())


def cut_off(mask: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The open cells to which no path leads from cell 0."""
    is_closed = np.append(mask, True)  # As in a grid, one more cell stands for the outer wall.
    _close_what_is_reached(neighbours, is_closed, np.empty(mask.size, np.uint32))
    return np.flatnonzero(~is_closed)


def _entries(walls: Any) -> list[Any]:
    if walls is None:
        return []
    if isinstance(walls, str):
        return walls.splitlines() or [""]
    return items("walls", walls)


def _checked_sides(width: Any, height: Any) -> tuple[int, int]:
    width, height = whole("width", width, 1, MAX_SIDE), whole("height", height, 1, MAX_SIDE)
    whole(f"the cells of a {width} × {height} board", width * height, 2, MAX_CELLS)
    return width, height


def _from_cells(cells: list[Any], width: int | None, height: int | None) -> np.ndarray:
    width, height = _checked_sides(USUAL_SIDE if width is None else width, USUAL_SIDE if height is None else height)
    mask = np.zeros((height, width), np.bool_)
    for cell in cells_on_board("walls", cells, width, height):
        mask[cell] = True
    return mask


def _from_map(lines: list[str], width: int | None, height: int | None) -> np.ndarray:
    lines = [line.rstrip("\r\n") for line in lines]
    if not any(line.strip() for line in lines):
        raise ValueError(f"the map of walls is blank; write a line for each row, with {WALL_MARK} and {OPEN_MARK}")
    has_dots = any(OPEN_MARK in line for line in lines)
    rows = _rows_of_dots(lines) if has_dots else _rows_of_spaces(lines)
    _check_rows(rows, has_dots)
    map_width, map_height = _checked_sides(len(rows[0]), len(rows))
    for name, given, drawn in ("width", width, map_width), ("height", height, map_height):
        if given is not None and whole(name, given, 1, MAX_SIDE) != drawn:
            raise ValueError(
                f"the map of walls is {map_width} × {map_height}, but the {name} is {given}; "
                "leave the size out, and the map sets it"
            )
    marks = np.frombuffer("".join(rows).encode(), np.uint8)
    return marks.reshape(map_height, map_width) == ord(WALL_MARK)


def _rows_of_dots(lines: list[str]) -> list[str]:
    """Dots show where each row begins and ends, so white space round the map means nothing."""
    rows = _without_empty_ends([line.strip() for line in lines])
    if len(rows[0]) > 1 and not any(row[1::2].strip() for row in rows):
        raise ValueError("the map of walls has a space between its cells; write one character for each cell")
    return rows


def _rows_of_spaces(lines: list[str]) -> list[str]:
    """Every space is a cell. An empty line may be an open row that an editor stripped, unless others kept theirs."""
    kept_its_spaces = any(line.endswith(" ") for line in lines)
    return _without_empty_ends(lines) if kept_its_spaces else lines


def _without_empty_ends(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1]


def _check_rows(rows: list[str], has_dots: bool) -> None:
    for number, row in enumerate(rows):
        if unknown := re.search(f"[^{WALL_MARK}{OPEN_MARK} ]", row):
            raise ValueError(
                f"the map of walls has {unknown[0]!r} at {number, unknown.start()}; "
                f"write {WALL_MARK} for a wall and {OPEN_MARK} for an open cell"
            )
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            advice = "" if has_dots else f"; write open cells as {OPEN_MARK}, since editors add and strip spaces"
            raise ValueError(
                f"the map of walls is ragged: row 0 has {len(rows[0])} cells, and row {number} has {len(row)}{advice}"
            )


def _check_playable(mask: np.ndarray, wrap: bool) -> None:
    height, width = mask.shape
    if mask[0, 0]:
        is_framed = mask[[0, -1]].all() and mask[:, [0, -1]].all()
        advice = "leave out the frame, as the board has its own" if is_framed else "leave it open"
        raise ValueError(f"there is a wall at (0, 0), where the snake starts; {advice}")
    if np.count_nonzero(~mask) < 2:
        raise ValueError("the walls leave only one open cell, and a game needs at least 2")
    lost = cut_off(mask, neighbour_table(width, height, wrap))
    if len(lost):
        others = f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
        raise ValueError(
            f"the walls cut off the open cell {divmod(int(lost[0]), width)}{others} from the start at (0, 0); "
            "open a way in, or fill that part with wall"
        )


@kernel
def _close_what_is_reached(neighbours: np.ndarray, is_closed: np.ndarray, waiting: np.ndarray) -> None:
    is_closed[0], waiting[0], count = True, 0, 1
    while count:
        count -= 1
        for neighbour in neighbours[waiting[count]]:
            if not is_closed[neighbour]:
                is_closed[neighbour], waiting[count] = True, neighbour
                count += 1
