"""The arguments that give the board, the start and the tail's rule, read into a `Site` and checked."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from snake_env.core.checks import brief, items, one_of, whole
from snake_env.core.compile import kernel
from snake_env.core.files import blaming, map_text
from snake_env.snake import maps
from snake_env.snake.game import Cell, cells_on_board
from snake_env.snake.rules import LEFT, RIGHT, neighbour_table

Walls = str | os.PathLike[str] | np.ndarray | Iterable[str] | Iterable[Sequence[int]]
"""A map, as text, a file or rows of 0 and 1; or the (row, col) of each wall."""

USUAL_SIDE = 10
MAX_SIDE = 2**16
MAX_CELLS = 2**22
TAILS = ("safe", "fatal")


class Site(NamedTuple):
    """Where a game is played, and all else that decides which moves win."""

    mask: np.ndarray  # bool (height, width), True at each wall
    wrap: bool
    start: int  # the head's cell
    start_length: int = 1
    has_fatal_tail: bool = False

    @property
    def body(self) -> list[int]:
        """The cells of the snake at the start, head first."""
        width = self.mask.shape[1]
        row, col = divmod(self.start, width)
        return [row * width + (col - behind) % width for behind in range(self.start_length)]

    @property
    def heading(self) -> int:
        """Right, but for a lone head whose only way out is left, unless that starts top left."""
        if self.start == 0 or self.start_length > 1:
            return RIGHT
        height, width = self.mask.shape
        beside = neighbour_table(width, height, self.wrap)[self.start]
        is_way_out = ~np.append(self.mask, True)[beside] & (beside != self.start)
        return LEFT if np.flatnonzero(is_way_out).tolist() == [LEFT] else RIGHT

    def arguments(self) -> dict[str, Any]:
        """`walls`, `start`, `start_length` and `tail` as they are stored. Each is left out where it is the default."""
        found: dict[str, Any] = {}
        if maps.has_frame(self.mask) and not self.wrap:  # It was given as cells. As a map, it would lose its frame.
            found["walls"] = np.argwhere(self.mask).tolist()
        elif self.mask.any():
            found["walls"] = maps.map_of(self.mask)
        if self.body[-1] != self.mask.argmin():
            found["start"] = list(divmod(self.start, self.mask.shape[1]))
        if self.start_length > 1:
            found["start_length"] = self.start_length
        if self.has_fatal_tail:
            found["tail"] = "fatal"
        return found


def site_of(
    walls: Walls | None,
    width: int | None,
    height: int | None,
    wrap: bool,
    start: Sequence[int] | str | None = None,
    start_length: int = 1,
    tail: str = "safe",
) -> Site:
    """A side that is None is the map's, or without a map 10."""
    if isinstance(walls, os.PathLike):
        with blaming(walls):
            return site_of(map_text(walls), width, height, wrap, start, start_length, tail)
    entries = _entries(walls)
    if is_drawn(entries):
        drawing = maps.from_lines(entries) if isinstance(entries[0], str) else maps.from_values(entries)
        mask, marked = drawing if wrap else maps.without_frame(drawing)
        _check_size(mask, width, height, mask.shape != drawing.mask.shape)
    else:
        mask, marked = _from_cells(entries, width, height), None
    length = whole("start_length", start_length, 1)
    site = Site(mask, wrap, _checked_start(mask, marked, start, length), length, is_fatal(tail))
    if length > 1:
        _check_body_fits(site, has_chosen_head=start is not None or marked is not None)
    if mask.any():
        _check_playable(site)
    return site


def is_fatal(tail: str) -> bool:
    return one_of("tail", tail, TAILS) == "fatal"


def is_drawn(walls: Any) -> bool:
    """Whether these walls are a map, which sets the size, and not a list of cells."""
    if isinstance(walls, os.PathLike):
        return True
    entries = _entries(walls)
    return not all(isinstance(entry, list) and len(entry) == 2 and all(map(_is_integer, entry)) for entry in entries)


def is_whole_blocks(mask: np.ndarray) -> bool:
    """Whether the open cells are whole 2 × 2 blocks, each of which begins at an even row and an even column."""
    height, width = mask.shape
    even = np.pad(mask, ((0, height % 2), (0, width % 2)), constant_values=True)
    corners = even[::2, ::2]
    return bool((corners.repeat(2, axis=0).repeat(2, axis=1) == even).all())


def cut_off(mask: np.ndarray, neighbours: np.ndarray, start: int = 0) -> np.ndarray:
    """The open cells to which no path leads from `start`."""
    is_closed = np.append(mask, True)  # As in a grid, one more cell stands for the outer wall.
    _close_what_is_reached(neighbours, start, is_closed, np.empty(mask.size, np.uint32))
    return np.flatnonzero(~is_closed)


def _is_integer(value: Any) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool | np.bool_)


def _entries(walls: Any) -> list[Any]:
    """All strings, or all lists."""
    if walls is None:
        return []
    if isinstance(walls, str):
        return walls.splitlines() or [""]
    entries = items("walls", walls.tolist() if isinstance(walls, np.ndarray) else walls)
    if all(isinstance(entry, str) for entry in entries):
        return entries
    return [items("each row or (row, col) of walls", entry) for entry in entries]


def _checked_sides(width: Any, height: Any) -> tuple[int, int]:
    width, height = whole("width", width, 1, MAX_SIDE), whole("height", height, 1, MAX_SIDE)
    whole(f"the cells of a {width} × {height} board", width * height, 2, MAX_CELLS)
    return width, height


def _from_cells(cells: list[Any], width: int | None, height: int | None) -> np.ndarray:
    if [0, 0] in cells and all(number in (0, 1) for cell in cells for number in cell):
        raise ValueError(
            f"walls={brief(cells)} could be the (row, col) of each wall, or a map of two columns with 1 for a wall. "
            "For the first, draw them in a map with #; for the second, give booleans"
        )
    width, height = _checked_sides(USUAL_SIDE if width is None else width, USUAL_SIDE if height is None else height)
    mask = np.zeros((height, width), np.bool_)
    for cell in cells_on_board("walls", cells, width, height):
        mask[cell] = True
    return mask


def _check_size(mask: np.ndarray, width: int | None, height: int | None, had_frame: bool) -> None:
    map_width, map_height = _checked_sides(mask.shape[1], mask.shape[0])
    for name, given, drawn in ("width", width, map_width), ("height", height, map_height):
        if given is not None and whole(name, given, 1, MAX_SIDE) != drawn:
            raise ValueError(
                f"the map of walls is {map_width} × {map_height}{' inside its frame' * had_frame}, "
                f"but the {name} is {given}; leave the size out, and the map sets it"
            )


def _checked_start(mask: np.ndarray, marked: Cell | None, given: Sequence[int] | str | None, length: int) -> int:
    """The head's cell. Where none is chosen, the tail is on the first open one."""
    height, width = mask.shape
    if length > width:
        raise ValueError(f"a snake starts as a straight row, so start_length={length} does not fit a width of {width}")
    place = marked
    if given is not None:
        if isinstance(given, str):
            one_of("a start that is a word", given, ["centre"])
            given = height // 2, width // 2
        (place,) = cells_on_board("start", [given], width, height)
        if marked not in (None, place):
            raise ValueError(f"the map marks the start at {marked}, but start is {place}; keep one of the two")
        if mask[place]:
            raise ValueError(f"the start at {place} lies on a wall")
    if place is None:
        row, col = divmod(int(mask.argmin()), width)
        place = row, (col + length - 1) % width
    return place[0] * width + place[1]


def _check_body_fits(site: Site, has_chosen_head: bool) -> None:
    length, places = site.start_length, [divmod(cell, site.mask.shape[1]) for cell in site.body]
    head, tail = places[0], places[-1]
    anchor = f"its head on {head}" if has_chosen_head else f"its tail on {tail}"
    snake = f"a snake of start_length={length}, headed right with {anchor},"
    if tail > head and not site.wrap:
        raise ValueError(f"{snake} would reach off the board; choose another start, or a shorter snake")
    if walled := [place for place in places if site.mask[place]]:
        raise ValueError(f"{snake} would lie on the wall at {walled[0]}; choose another start, or a shorter snake")
    if length == np.count_nonzero(~site.mask):
        raise ValueError(f"a snake of start_length={length} fills the board, and leaves no cell for the food")


def _check_playable(site: Site) -> None:
    height, width = site.mask.shape
    if (count := np.count_nonzero(~site.mask)) < 2:
        raise ValueError(f"the walls leave {'only one' if count else 'no'} open cell, and a game needs at least 2")
    lost = cut_off(site.mask, neighbour_table(width, height, site.wrap), site.start)
    if len(lost):
        others = f" and {len(lost) - 1:,} more" if len(lost) > 1 else ""
        raise ValueError(
            f"the walls cut off the open cell {divmod(int(lost[0]), width)}{others} from the start at "
            f"{divmod(site.start, width)}; open a way in, or fill that part with wall"
        )


@kernel
def _close_what_is_reached(neighbours: np.ndarray, start: int, is_closed: np.ndarray, waiting: np.ndarray) -> None:
    is_closed[start], waiting[0], count = True, start, 1
    while count:
        count -= 1
        for neighbour in neighbours[waiting[count]]:
            if not is_closed[neighbour]:
                is_closed[neighbour], waiting[count] = True, neighbour
                count += 1
