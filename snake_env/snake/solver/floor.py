"""A board's open cells. The solvers work on these alone, so a wall costs them nothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from snake_env.snake.batch import SnakeBatch
from snake_env.snake.game import cells_on_board
from snake_env.snake.rules import neighbour_table
from snake_env.snake.walls import Walls, map_of, wall_mask


@dataclass(frozen=True)
class Floor:
    """The open cells of a board. Each has a *number*, from 0 at the start, in the order of the cells.

    Every wall has the number after the last. With no walls inside, a cell's number is the cell itself.
    """

    width: int
    height: int
    wrap: bool
    walls: tuple[str, ...] = ()
    """The rows of the map, as in a batch's `kwargs`. Empty if no cell is a wall."""

    @classmethod
    def checked(cls, width: int, height: int, wrap: bool, walls: Walls | None) -> "Floor":
        """From walls in any form that Snake takes."""
        if walls is None:
            return cls(width, height, wrap)
        mask = wall_mask(walls, width, height, wrap)
        return cls(width, height, wrap, tuple(map_of(mask)) if mask.any() else ())

    @classmethod
    def of(cls, batch: SnakeBatch) -> "Floor":
        """Of games whose walls never change."""
        return cls(batch.width, batch.height, batch.wrap, tuple(batch.kwargs.get("walls", ())))

    @cached_property
    def is_open(self) -> np.ndarray:
        """bool (height, width)."""
        if not self.walls:
            return np.ones((self.height, self.width), np.bool_)
        return ~wall_mask(self.walls, self.width, self.height, self.wrap)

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
        return Floor(len(cols), len(rows), self.wrap, tuple(map_of(~self.is_open[np.ix_(rows, cols)])))


def _rows_to_keep(is_open: np.ndarray) -> np.ndarray:
    """The rows of solid wall lie together, since the open cells are connected.

    One of them stays, to part the two sides of a wrapped board. The others go in pairs, so the streets keep their ways.
    """
    spare = np.flatnonzero(~is_open.any(axis=1))[1:]
    in_pairs = spare[len(spare) % 2 :]
    return np.delete(np.arange(len(is_open)), in_pairs)
