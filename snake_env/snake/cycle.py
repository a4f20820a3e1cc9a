"""A Hamiltonian cycle for each shape of board."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from snake_env.snake.cycle_search import find_cycle
from snake_env.snake.rules import DOWN, LEFT, RIGHT, UP, neighbour_table, opposite
from snake_env.snake.walls import is_whole_blocks

NO_SPARE = -1


class Cycle(NamedTuple):
    order: np.ndarray
    """Cells in the order visited. Empty where no cycle is known, as on a strip with closed edges."""
    spare: int
    """Where one colour of a chessboard has a cell over, that is left out. Else NO_SPARE."""
    twin: int
    """The cell whose place in the cycle the spare can take."""

    def following(self, cells: int) -> np.ndarray:
        """The cell after each of so many. One that is not on the cycle leads to itself."""
        following = np.arange(cells)
        following[self.order] = np.roll(self.order, -1)
        return following

    def reversed(self) -> "Cycle":
        return self._replace(order=self.order[::-1])

    def runs_along(self, body: list[int]) -> bool:
        """Whether each cell of a body, which is given head first, leads to the one before it."""
        following = dict(zip(self.order.tolist(), np.roll(self.order, -1).tolist(), strict=True))
        return all(following.get(cell) == ahead for ahead, cell in pairwise(body))


def cycle_among(walls: np.ndarray, wrap: bool) -> Cycle:
    """Through the open cells. `walls` is bool (height, width)."""
    height, width = walls.shape
    if not walls.any():
        return cycle_of(width, height, wrap)
    if not is_whole_blocks(walls):
        return _searched(walls.tobytes(), width, wrap)
    following, order = _cycle_between_blocks(walls, wrap).tolist(), [int(walls.argmin())]
    while following[order[-1]] != order[0]:
        order.append(following[order[-1]])
    return Cycle(np.array(order), NO_SPARE, NO_SPARE)


def cycle_along(walls: np.ndarray, wrap: bool, body: list[int]) -> Cycle:
    """One that runs along this straight body, which is headed right, from its tail to its head."""
    cycle = cycle_among(walls, wrap)
    if not len(cycle.order):
        return cycle
    if not (cycle.runs_along(body) or cycle.reversed().runs_along(body)):
        # The search cannot lay a body across an edge, so the board is shifted to put its tail in the first column.
        width = walls.shape[1]
        cells = np.roll(np.arange(walls.size).reshape(walls.shape), -(body[-1] % width) * wrap, axis=1).ravel()
        shifted_body = tuple(cells.argsort()[body].tolist())
        order, spare, twin = _searched(walls.ravel()[cells].tobytes(), width, wrap, shifted_body)
        stand_in = (NO_SPARE, NO_SPARE) if spare == NO_SPARE else cells[[spare, twin]].tolist()
        cycle = Cycle(cells[order], *stand_in)
    return cycle if cycle.runs_along(body) else cycle.reversed()


@lru_cache(maxsize=16)
def _searched(walls: bytes, width: int, wrap: bool, body: tuple[int, ...] = ()) -> Cycle:
    order, stand_in = find_cycle(np.frombuffer(walls, np.bool_).reshape(-1, width), wrap, body)
    return Cycle(np.array(order, np.int64), *(stand_in or (NO_SPARE, NO_SPARE)))


def cycle_of(width: int, height: int, wrap: bool) -> Cycle:
    """Along the top, to and fro down the board, and up the left side. On even sides this keeps to the streets."""
    grid = np.arange(width * height).reshape(height, width)
    if min(width, height) == 1:
        return Cycle(grid.ravel() if wrap or grid.size == 2 else grid.ravel()[:0], NO_SPARE, NO_SPARE)
    if height % 2 and not width % 2:
        grid = grid.T
    rows, last = list(grid[: len(grid) // 2 * 2]), grid[-1]
    lanes = [list(row[:0:-1] if k % 2 else row[1:]) for k, row in enumerate(rows)]
    spare = twin = NO_SPARE
    if grid.size % 2 and wrap:  # The odd row is a ring of its own, joined in at the end of the last lane.
        lanes[-1] += [*last[1:], last[0]]
    elif grid.size % 2:  # The last lane dips into the odd row two cells at a time, and misses its corner.
        above = rows[-1]
        lanes[-1] = [c for k in range(len(last) - 1, 0, -2) for c in (above[k], last[k], last[k - 1], above[k - 1])]
        spare, twin = int(last[0]), int(above[1])
    order = [0, *(cell for lane in lanes for cell in lane), *(row[0] for row in rows[:0:-1])]
    return Cycle(np.array(order), spare, twin)


def _cycle_between_blocks(walls: np.ndarray, wrap: bool) -> np.ndarray:
    """The cell after each cell on a cycle through all the open ones. A wall leads to itself.

    `walls` is bool (height, width), of whole blocks. Each open block starts as a clockwise loop. A tree is
    grown over the blocks, and each of its branches joins two loops, so the cycle keeps to the streets.
    """
    numbered = np.arange(walls.size).reshape(walls.shape)
    # An odd side ends in a line of wall. Drawn twice, that line is whole blocks too, and still parts the edges.
    cells: np.ndarray = np.pad(numbered, [(0, side % 2) for side in walls.shape], mode="edge")
    height, width = cells.shape
    corners = {UP: cells[::2, ::2], RIGHT: cells[::2, 1::2], DOWN: cells[1::2, 1::2], LEFT: cells[1::2, ::2]}
    # On each side of a block, the cell at which its loop starts along that side.
    side_starts = np.stack([corners[way].ravel() for way in range(4)], axis=1)
    following = np.empty(walls.size, np.int64)
    following[side_starts] = np.roll(side_starts, -1, axis=1)
    following = np.where(walls.ravel(), np.arange(walls.size), following)

    beside = neighbour_table(width // 2, height // 2, wrap).tolist()
    is_waiting = [*(~walls[::2, ::2]).ravel().tolist(), False]
    joined = [is_waiting.index(True)]
    is_waiting[joined[0]] = False
    for block in joined:
        for way, other in enumerate(beside[block]):
            if is_waiting[other]:
                here, there = side_starts[block, way], side_starts[other, opposite(way)]
                following[here], following[there] = following[there], following[here]
                is_waiting[other] = False
                joined.append(other)
    return following
