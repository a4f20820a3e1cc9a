"""A board's open cells. The solvers work on these alone, so a wall costs them nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from snake_env.snake.game import cells_on_board
from snake_env.snake.maps import from_lines, map_of
from snake_env.snake.rules import neighbour_table
from snake_env.snake.walls import Site


@dataclass(frozen=True)
class Floor:
    """The open cells of a board. Each has a *number*, from 0, in the order of the cells.

    Every wall has the number after the last. With no walls inside, a cell's number is the cell itself.
    """

    width: int
    height: int
    wrap: bool
    walls: tuple[str, ...] = ()
    """The rows of the map. Empty if no cell is a wall."""
    start: int = 0
    """The number of the cell on which the head starts."""
    start_length: int = 1
    has_fatal_tail: bool = False

    @classmethod
    def at(cls, site: Site) -> "Floor":
        height, width = site.mask.shape
        start = int(np.count_nonzero(~site.mask.ravel()[: site.start]))
        walls = tuple(map_of(site.mask)) if site.mask.any() else ()
        return cls(width, height, site.wrap, walls, start, site.start_length, site.has_fatal_tail)

    @cached_property
    def site(self) -> Site:
        return Site(~self.is_open, self.wrap, int(self.cells[self.start]), self.start_length, self.has_fatal_tail)

    @property
    def start_body(self) -> np.ndarray:
        """The numbers of the snake's cells at the start, head first."""
        return self.numbers(np.array(self.site.body))

    @cached_property
    def is_open(self) -> np.ndarray:
        """bool (height, width)."""
        if not self.walls:
            return np.ones((self.height, self.width), np.bool_)
        return ~from_lines(list(self.walls)).mask

    @cached_property
    def cells(self) -> np.ndarray:
        """The cell that has each number."""
        return np.flatnonzero(self.is_open)

    @property
    def size(self) -> int:
        """How many cells are open."""
        return len(self.cells) if self.walls else self.width * self.height

    @cached_property
    def neighbours(self) -> np.ndarray:
        """uint32 (size, 4): the number that lies in each direction from each number."""
        beside = neighbour_table(self.width, self.height, self.wrap)[self.cells]
        return self.numbers_or_walls(beside).astype(np.uint32)

    def numbers(self, open_cells: np.ndarray) -> np.ndarray:
        if not self.walls:
            return open_cells
        return np.searchsorted(self.cells, open_cells).astype(open_cells.dtype)

    def numbers_or_walls(self, cells: np.ndarray) -> np.ndarray:
        return np.where(np.isin(cells, self.cells), self.numbers(cells), self.size)

    def checked_numbers(self, name: str, places: Any) -> list[int]:
        """The numbers of a user's (row, col) pairs."""
        cells = []
        for row, col in cells_on_board(name, places, self.width, self.height):
            if not self.is_open[row, col]:
                raise ValueError(f"the {name} lies on a wall at {row, col}")
            cells.append(row * self.width + col)
        return self.numbers(np.array(cells, np.int64)).tolist()

    def places(self, numbers: Iterable[int]) -> list[tuple[int, int]]:
        """The (row, col) of each number."""
        return [divmod(int(self.cells[number]), self.width) for number in numbers]

    def trimmed(self) -> "Floor":
        """The same game, with the same numbers, on a board that has lost most of its rows and columns of solid wall."""
        if not self.walls:
            return self
        rows, cols = _rows_to_keep(self.is_open), _rows_to_keep(self.is_open.T)
        return replace(self, width=len(cols), height=len(rows), walls=tuple(map_of(~self.is_open[np.ix_(rows, cols)])))


def _rows_to_keep(is_open: np.ndarray) -> np.ndarray:
    """Of each run of solid rows, one stays, to part the two sides of a wrapped board.

    The others go in pairs, so the streets keep their ways.
    """
    kept = []
    for has_room, run in groupby(range(len(is_open)), key=lambda row: is_open[row].any()):
        rows = list(run)
        kept += rows if has_room else rows[: 2 - len(rows) % 2]
    return np.array(kept)
