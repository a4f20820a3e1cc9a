"""What the built-in players must know of the walls inside a board."""

import numpy as np

from snake_agents.players.player import FIRST
from snake_env.snake import DOWN, LEFT, RIGHT, UP, MazeBatch, SnakeBatch, is_whole_blocks, neighbour_table, opposite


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


def cycle_between(walls: np.ndarray, wrap: bool) -> np.ndarray:
    """The cell after each cell on a cycle through all the open ones. A wall leads to itself.

    `walls` is bool (height, width), of whole blocks. Each open block starts as a clockwise loop. A tree is
    grown over the blocks, and each of its branches joins two loops, so the cycle keeps to the streets.
    """
    height, width = walls.shape
    cells = np.arange(walls.size).reshape(height, width)
    corners = {UP: cells[::2, ::2], RIGHT: cells[::2, 1::2], DOWN: cells[1::2, 1::2], LEFT: cells[1::2, ::2]}
    # On each side of a block, the cell at which its loop starts along that side.
    side_starts = np.stack([corners[way].ravel() for way in range(4)], axis=1)
    following = np.empty(walls.size, np.int64)
    following[side_starts] = np.roll(side_starts, -1, axis=1)
    following = np.where(walls.ravel(), cells.ravel(), following)

    beside = neighbour_table(width // 2, height // 2, wrap).tolist()
    is_waiting = [*(~walls[::2, ::2]).ravel().tolist(), False]
    is_waiting[0], joined = False, [0]
    for block in joined:
        for way, other in enumerate(beside[block]):
            if is_waiting[other]:
                here, there = side_starts[block, way], side_starts[other, opposite(way)]
                following[here], following[there] = following[there], following[here]
                is_waiting[other] = False
                joined.append(other)
    return following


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
