"""The positions of a vector environment of Snake, with a row for each sub-environment."""

from collections.abc import Callable
from typing import Any

import numpy as np

from snake_env.core.compile import kernel, uint32
from snake_env.snake.bare_batch import Position
from snake_env.snake.rules import NO_FOOD, World, length_of, row_and_col, towards_head

NOWHERE = -1


class HasPositions:
    """What the vector environments of Snake share. Each array is a new one, of int32."""

    num_envs: int
    _running: Callable[[], Any]

    @property
    def position(self) -> tuple[Position, ...]:
        """The position of each sub-environment. The arrays, such as `heads`, are far quicker to read."""
        return tuple(self._running().position(i) for i in range(self.num_envs))

    @property
    def heads(self) -> np.ndarray:
        """(num_envs, 2): the row and the column of each head."""
        return self._places("head")

    @property
    def foods(self) -> np.ndarray:
        """(num_envs, 2): the row and the column of each food, or -1 twice once the game is won."""
        return self._places("food")

    @property
    def headings(self) -> np.ndarray:
        """(num_envs,): the direction of each last move: 0 up, 1 right, 2 down, 3 left."""
        return self._running().records["heading"].astype(np.int32)

    @property
    def lengths(self) -> np.ndarray:
        """(num_envs,): the length of each snake."""
        batch = self._running()
        return batch.lengths(batch.records).astype(np.int32)

    @property
    def bodies(self) -> np.ndarray:
        """(num_envs, the longest snake's length, 2): each cell's row and column, head first, and then -1."""
        bodies = np.full((self.num_envs, self.lengths.max(), 2), NOWHERE, np.int32)
        _read_bodies(self._running().world, bodies)
        return bodies

    def _places(self, field: str) -> np.ndarray:
        batch, places = self._running(), np.empty((self.num_envs, 2), np.int32)
        _read_places(batch.world, batch.records[field].astype(np.int32), places)
        return places


@kernel
def _read_places(world: World, cells: np.ndarray, places: np.ndarray) -> None:
    for i, cell in enumerate(cells):
        places[i, 0], places[i, 1] = (NOWHERE, NOWHERE) if cell == NO_FOOD else row_and_col(world, cell)


@kernel
def _read_bodies(world: World, bodies: np.ndarray) -> None:
    """`snakes` makes the same walk, but turning its cells into rows and columns would take a second pass."""
    for number in range(len(bodies)):
        i = uint32(number)
        cell = world.games[i].tail
        for k in range(length_of(world, i) - 1, -1, -1):
            bodies[i, uint32(k), 0], bodies[i, uint32(k), 1] = row_and_col(world, cell)
            cell = towards_head(world, i, cell)
