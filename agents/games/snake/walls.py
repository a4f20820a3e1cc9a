"""What the built-in players must know of the walls inside a board."""

import numpy as np

from snake_agents.games.player import FIRST
from snake_env.snake import MazeBatch, SnakeBatch, is_whole_blocks

BOARD = ("width", "height", "wrap", "walls", "wall_share")
"""The arguments that shape the board."""


def has_loose_walls(batch: SnakeBatch) -> bool:
    """Whether there are walls that are not whole blocks, so that no cycle through the open cells is known."""
    if not batch.has_walls or isinstance(batch, MazeBatch):
        return False
    has_even_sides = batch.width % 2 == 0 and batch.height % 2 == 0
    return not (has_even_sides and is_whole_blocks(batch.walls_of(FIRST).reshape(batch.height, batch.width)))


def check_whole_blocks(player: str, batch: SnakeBatch) -> None:
    if has_loose_walls(batch):
        raise ValueError(
            f"{player} needs even sides, and walls that are whole 2 x 2 blocks, each starting on an even row "
            "and column; bfs and random play with any walls"
        )


def any_walls(batch: SnakeBatch, slots: np.ndarray) -> np.ndarray | None:
    return batch.walls_of(slots) if batch.has_walls else None


class WallsSeen:
    """The walls that each slot had when it was last asked about. In a maze they change with every game."""

    def __init__(self, count: int, cells: int) -> None:
        self._walls = np.ones((count, cells), np.bool_)  # No board is all wall.

    def changed(self, slots: np.ndarray, walls: np.ndarray) -> np.ndarray:
        """Note these, and return the rows of those that are new."""
        rows = np.flatnonzero((self._walls[slots] != walls).any(axis=1))
        self._walls[slots[rows]] = walls[rows]
        return rows


def has_streets(batch: SnakeBatch) -> bool:
    """Whether the streets pass through every open cell."""
    return batch.width % 2 == 0 and batch.height % 2 == 0 and not has_loose_walls(batch)
